"""The moves that only Binoklis has."""

from dataclasses import dataclass

from cardtable.engine.binoklis.rules import MELDS
from cardtable.engine.cards import tidy
from cardtable.engine.moves import Move


@dataclass(frozen=True, slots=True, init=False)
class Declare(Move):
    """Declare a meld, named as in the rule book: `marriage:H`, `run`."""

    words = tuple(meld.partition(":")[0] for meld in MELDS)
    meld: str

    def __init__(self, meld: str) -> None:
        name, colon, which = tidy(meld).partition(":")
        object.__setattr__(self, "meld", name.lower() + colon + which)

    def __str__(self) -> str:
        return self.meld

    @classmethod
    def read(cls, word: str, rest: str) -> Move:
        return cls(f"{word}:{rest}" if rest else word)


@dataclass(frozen=True, slots=True)
class Claim(Move):
    """Announce that the side has reached the target."""

    words = ("claim",)


@dataclass(frozen=True, slots=True)
class Draw(Move):
    """Declare nothing more, and start the draw, where declaring comes first."""

    words = ("draw",)
