"""What a move does, and why a card is barred. All of it follows from the position of the seat to move."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from cardtable.engine.events import ExitCause


@dataclass(frozen=True, slots=True)
class Burn:
    cause: ExitCause
    total: int
    later: bool = False
    """It comes when the deal ends, unless something changes first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Effect:
    text: str
    """All of this in a few English words."""
    total: int
    """The side's, afterwards. If the move ends the deal, this is after the deal has been scored."""
    points: int = 0
    """What the move itself gains for the side: a capture with its tabla, a meld, or a trick that it completes."""
    points_given: int = 0
    """Those of a trick that it completes for a rival."""
    cards_taken: int = 0
    """By a capture, with the card played."""
    wins_match: bool = False
    loses_match: bool = False
    tabla: bool = False
    cancels_tabla: bool = False
    """The tabla scores nothing, and takes one from a rival."""
    declines_capture: bool = False
    burn: Burn | None = None
    beats_trick: bool = False
    """The card beats those played so far."""
    wins_trick: bool = False
    """It does, and nobody is left to play."""
    melds_broken: tuple[str, ...] = ()
    """The hand has these ready to declare, and without the card it does not."""
    melds_forgone: tuple[str, ...] = ()
    """These could be declared now, and after this move they cannot be."""
    melds_ready: tuple[str, ...] = ()
    """The hand still has these afterwards, to be declared when the seat wins a trick."""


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


def and_list(names: Iterable[str]) -> str:
    return " and ".join(", ".join(names).rsplit(", ", 1))


def counted(count: float, noun: str) -> str:
    return f"{count:g} {noun}{'s' * (count != 1)}"
