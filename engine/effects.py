"""What a move does, and why a card is barred. All of it follows from the position of the seat to move."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from cardtable.engine.cards import Cards, listed

_DEFAULTS: dict[str, object] = {}


@dataclass(frozen=True, slots=True, kw_only=True)
class Effect:
    """Each game adds fields of its own. As in the contract, those of another game read as their defaults."""

    text: str
    """All of this in a few English words."""
    total: int
    """The side's, afterwards. If the move ends the deal, this is after the deal has been scored."""
    points: int = 0
    """What the move itself gains for the side: a capture with its tabla, a meld, or a trick that it completes."""
    wins_match: bool = False
    loses_match: bool = False

    def __init_subclass__(cls) -> None:
        for name in cls.__annotations__:
            _DEFAULTS.setdefault(name, getattr(cls, name))

    def __getattr__(self, name: str) -> Any:
        if name not in _DEFAULTS:
            raise AttributeError(f"an effect has no field {name!r}")
        return _DEFAULTS[name]


class Objection(NamedTuple):
    """Why a move is not legal. `rule` is a code that no release changes."""

    rule: str
    text: str


@dataclass(frozen=True, slots=True)
class Blocked:
    """A card that the seat to move holds, and may not play."""

    card: str
    rule: str
    text: str


def not_held(card: str, hand: Cards) -> Objection:
    return Objection("not_held", f"you do not hold {card}: you hold {listed(hand)}")


def and_list(names: Iterable[str]) -> str:
    return " and ".join(", ".join(names).rsplit(", ", 1))


def counted(count: float, noun: str) -> str:
    return f"{count:g} {noun}{'s' * (count != 1)}"
