"""The options, pack and melds of Binoklis."""

from dataclasses import dataclass
from typing import ClassVar

from cardtable.engine.cards import SUITS, Cards
from cardtable.engine.rules import Rules, check_flags, check_range

RANKS = "9JQKTA"
"""Low to high."""
PACK: Cards = tuple(rank + suit for suit in SUITS for rank in RANKS for _ in range(2))
SET_RANKS = "JQKA"

MELDS = (
    *(f"marriage:{suit}" for suit in SUITS),
    "run",
    "binoklis",
    "double-binoklis",
    "grand-binoklis",
    *(f"four:{rank}" for rank in SET_RANKS),
    *(f"eight:{rank}" for rank in SET_RANKS),
)
"""In the order that melds.pxd numbers them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BinoklisRules(Rules):
    game: ClassVar[str] = "binoklis"

    target: int = 1000
    hand_size: int = 12
    spade_double: bool = False

    def __post_init__(self) -> None:
        check_range(self, "target", 10, 10000)
        check_range(self, "hand_size", 6, 12)
        check_flags(self, "partnerships", "spade_double")


def meld_cards(meld: str, trump: str, rules: BinoklisRules) -> Cards:
    """The cards that make up one of MELDS, high rank first."""
    name, _, which = meld.partition(":")
    four = tuple(which + suit for suit in SUITS)
    jack = "JS" if rules.spade_double else "JD"
    return {
        "marriage": ("K" + which, "Q" + which),
        "run": tuple(rank + trump for rank in "ATKQJ"),
        "binoklis": ("QS", "JD"),
        "double-binoklis": ("QS", "QS", jack, jack),
        "grand-binoklis": ("KS", "QS", "JD"),
        "four": four,
        "eight": tuple(sorted(four * 2)),
    }[name]
