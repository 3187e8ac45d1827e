"""The event of every game of tricks."""

from dataclasses import dataclass

from cardtable.engine.cards import Cards
from cardtable.engine.events import Event


@dataclass(frozen=True, slots=True)
class TrickWon(Event):
    """`cards` are in the order played. `points` include those for the last trick."""

    seat: int
    cards: Cards
    points: int
