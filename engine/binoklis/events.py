"""The events that only Binoklis has."""

from dataclasses import dataclass

from cardtable.engine.cards import Cards
from cardtable.engine.events import Event


@dataclass(frozen=True, slots=True)
class TrumpTurned(Event):
    """`points` go to the dealer, for a nine."""

    card: str
    points: int


@dataclass(frozen=True, slots=True)
class Melded(Event):
    """`laid` are those of `cards` that came from the concealed hand; the rest were face up already."""

    seat: int
    meld: str
    cards: Cards
    laid: Cards
    points: int


@dataclass(frozen=True, slots=True)
class TrickWon(Event):
    """`cards` are in the order played. `points` include the 10 for the last trick."""

    seat: int
    cards: Cards
    points: int


@dataclass(frozen=True, slots=True)
class MeldsPickedUp(Event):
    """Melding is over, and a seat has taken its face-up cards back into its hand."""

    seat: int
    cards: Cards
