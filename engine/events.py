"""What happens in a match, in enough detail to animate it. Each game adds events of its own."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from cardtable.engine.cards import Cards
from cardtable.engine.moves import Move


class Ending(StrEnum):
    """Why a match ended."""

    CLAIMED = "claimed"
    HIGHEST_SCORE = "highest_score"
    EXACT_TARGET = "exact_target"
    LAST_SIDE_LEFT = "last_side_left"
    DRAWN = "drawn"
    BID_OUT = "bid_out"


class ExitCause(StrEnum):
    """Why a side is out. The first three are ways to burn."""

    CAPTURE = "capture"
    LEFTOVERS = "leftovers"
    MOST_CARDS = "most_cards"
    RESIGNED = "resigned"
    TIMED_OUT = "timed_out"
    UNSPECIFIED = "unspecified"
    """Format 1 did not keep the cause."""


@dataclass(frozen=True, slots=True)
class Exit:
    side: int
    cause: ExitCause
    total: int
    """At the moment that it went out."""


@dataclass(frozen=True, slots=True)
class Result:
    """`winners` are seats. A drawn match has none. Results are equal whatever their `exits`."""

    winners: tuple[int, ...]
    reason: Ending
    exits: tuple[Exit, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class Event:
    """Events hold hidden cards: pass each through `seen_by` before showing it to anyone."""

    def seen_by(self, seat: int | None) -> Self:
        """This event as `seat` sees it, or as a spectator does if `seat` is None."""
        return self


@dataclass(frozen=True, slots=True)
class Moved(Event):
    seat: int
    move: Move

    def seen_by(self, seat: int | None) -> Self:
        seen = self.move.seen_by(self.seat, seat)
        return self if seen is self.move else type(self)(self.seat, seen)


@dataclass(frozen=True, slots=True)
class DealStarted(Event):
    deal_number: int
    dealer: int


@dataclass(frozen=True, slots=True)
class CardsDealt(Event):
    """`count` cards went from the stock into a hand, dealt or drawn.

    `shown` are those that everyone has seen. `cards` are all of them, for the hand's owner alone.
    """

    seat: int
    count: int
    cards: Cards
    shown: Cards

    def seen_by(self, seat: int | None) -> Self:
        return self if seat == self.seat else type(self)(self.seat, self.count, (), self.shown)


@dataclass(frozen=True, slots=True)
class Conceded(Event):
    side: int


@dataclass(frozen=True, slots=True)
class ScoreItem:
    kind: str
    points: int


@dataclass(frozen=True, slots=True)
class SideScore:
    """`items` add up to what the side gained in the deal, and `total` is where that leaves it."""

    items: tuple[ScoreItem, ...]
    total: int


@dataclass(frozen=True, slots=True)
class DealScored(Event):
    """A deal was played out, or was cut short by the end of the match."""

    deal_number: int
    sides: tuple[SideScore, ...]


@dataclass(frozen=True, slots=True)
class MatchEnded(Event):
    result: Result
