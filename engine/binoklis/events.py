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
    """`laid` are those of `cards` that have gone from the concealed hand to lie face up."""

    seat: int
    meld: str
    cards: Cards
    laid: Cards
    points: int


@dataclass(frozen=True, slots=True)
class NineExchanged(Event):
    """The `nine` just shown has become the turned card, and the seat has `taken` the old one into its hand."""

    seat: int
    nine: str
    taken: str


@dataclass(frozen=True, slots=True)
class MeldsPickedUp(Event):
    """Melding is over, and a seat has taken its face-up cards back into its hand."""

    seat: int
    cards: Cards
