"""The moves that only the auction games have."""

from dataclasses import dataclass
from typing import Self

from cardtable.engine.cards import SUIT_NAMES, parse_card, tidy
from cardtable.engine.errors import NotationError, quote
from cardtable.engine.moves import Move

_LARGEST_BID = 99_999


@dataclass(frozen=True, slots=True)
class Bid(Move):
    """Undertake to score so many points in melds and tricks."""

    words = ("bid",)
    points: int

    def __post_init__(self) -> None:
        if type(self.points) is not int or not 1 <= self.points <= _LARGEST_BID:
            raise NotationError(f"a bid is a number from 1 to {_LARGEST_BID}, as in bid:250, not {quote(self.points)}")

    def __str__(self) -> str:
        return f"bid:{self.points}"

    @classmethod
    def read(cls, word: str, rest: str) -> Move:
        digits = rest.strip()
        if not (digits.isascii() and digits.isdigit()):
            raise NotationError(f"a bid is a number, as in bid:250, not {quote(digits)}")
        return cls(int(digits))


@dataclass(frozen=True, slots=True)
class Pass(Move):
    """Leave the auction for good."""

    words = ("pass",)


@dataclass(frozen=True, slots=True, init=False)
class NameTrump(Move):
    words = ("trump",)
    suit: str

    def __init__(self, suit: str) -> None:
        if (letter := tidy(suit)) not in SUIT_NAMES:
            raise NotationError(f"trump is one of C, D, H and S, as in trump:H, not {quote(suit)}")
        object.__setattr__(self, "suit", letter)

    def __str__(self) -> str:
        return f"trump:{self.suit}"

    @classmethod
    def read(cls, word: str, rest: str) -> Move:
        return cls(rest)


@dataclass(frozen=True, slots=True, init=False)
class _FaceDown(Move):
    card: str
    """Empty for a seat that may not see it."""

    def __init__(self, card: str = "") -> None:
        object.__setattr__(self, "card", "" if card == "" else parse_card(card))

    def __str__(self) -> str:
        return f"{self.words[0]}:{self.card}" if self.card else self.words[0]

    @classmethod
    def read(cls, word: str, rest: str) -> Move:
        return cls(rest)


@dataclass(frozen=True, slots=True, init=False)
class Give(_FaceDown):
    """Pass one card to a partner, who sits opposite."""

    words = ("give",)

    def seen_by(self, mover: int, seat: int | None) -> Self:
        return self if seat is not None and seat % 2 == mover % 2 else type(self)()


@dataclass(frozen=True, slots=True, init=False)
class Bury(_FaceDown):
    """Lay one card away, after taking the kitty."""

    words = ("bury",)

    def seen_by(self, mover: int, seat: int | None) -> Self:
        return self if seat == mover else type(self)()


@dataclass(frozen=True, slots=True)
class ThrowIn(Move):
    """Give up the bid without playing."""

    words = ("throw-in",)


@dataclass(frozen=True, slots=True)
class Durch(Move):
    """Undertake to win every trick, with no trump and no melds."""

    words = ("durch",)
    open: bool = False
    """With the hand face up."""

    def __str__(self) -> str:
        return "durch:open" if self.open else "durch"

    @classmethod
    def read(cls, word: str, rest: str) -> Move:
        if tidy(rest) not in ("", "OPEN"):
            raise NotationError(f"write durch or durch:open, not {quote(f'{word}:{rest}')}")
        return cls(bool(rest))


@dataclass(frozen=True, slots=True)
class Bettel(Move):
    """Undertake to win no trick, with no trump and no melds."""

    words = ("bettel",)


@dataclass(frozen=True, slots=True)
class Misdeal(Move):
    """Show a poor hand, which ends the deal with no score."""

    words = ("misdeal",)
