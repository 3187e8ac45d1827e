"""Tabinet's options and card values."""

from dataclasses import dataclass
from typing import ClassVar

from cardtable.engine.cards import ALL_CARDS, RANKS
from cardtable.engine.rules import Rules, check_flags, check_range

PACK = ALL_CARDS
HAND_SIZE = 6
TABLE_SIZE = 4
PLAYED_VALUES = dict(zip(RANKS, (11, *range(2, 11), 12, 13, 14), strict=True))


@dataclass(frozen=True, slots=True, kw_only=True)
class TabinetRules(Rules):
    game: ClassVar[str] = "tabinet"

    target: int = 51

    def __post_init__(self) -> None:
        check_range(self, "target", 1, 1000)
        check_flags(self, "partnerships")
