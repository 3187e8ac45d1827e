"""The options, pack and melds of Binoklis."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from cardtable.engine.cards import SUITS, Cards
from cardtable.engine.errors import RulesError
from cardtable.engine.rules import MOST_DEALS, Rules, check_choice, check_flags, check_range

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
    "nine",
)
"""In the order that melds.pxd numbers them. A nine of trump is shown as if it were a meld of one card."""
MUST_BEAT = ("never", "trump_leads", "always")


@dataclass(frozen=True, slots=True, kw_only=True)
class BinoklisRules(Rules):
    game: ClassVar[str] = "binoklis"

    target: int = 1000
    hand_size: int = 12
    spade_double: bool = False
    double_points: int = 120
    grand_points: int = 180
    nine_exchange: bool = False
    """A trick's winner may show a nine of trump for 10, and the first is exchanged for the turned card."""
    declare_before_draw: bool = False
    must_beat: Literal["never", "trump_leads", "always"] = "never"
    """When a player who can beat the trick has to, once the stock is gone."""
    round_up_from: int = 5

    def __post_init__(self) -> None:
        check_range(self, "target", 10, 10000)
        check_range(self, "deals", 0, MOST_DEALS)
        check_range(self, "hand_size", 6, 12)
        check_range(self, "double_points", 10, 1000)
        check_range(self, "grand_points", 10, 1000)
        check_range(self, "round_up_from", 1, 9)
        check_choice(self, "must_beat", MUST_BEAT)
        check_flags(self, "partnerships", "spade_double", "nine_exchange", "declare_before_draw")

    @property
    def is_pinochle(self) -> bool:
        return self.is_more_like(PRESETS["pinochle"], _USUAL)

    def in_own_words(self, text: str) -> str:
        if "inoklis" not in text or not self.is_pinochle:
            return text
        return text.replace("binoklis", "pinochle").replace("Binoklis", "pinochle")

    def sides(self, players: int) -> int:
        sides = Rules.sides(self, players)
        if players * self.hand_size == len(PACK) and (self.nine_exchange or self.declare_before_draw):
            option = "nine_exchange" if self.nine_exchange else "declare_before_draw"
            raise RulesError(f"{option} needs a stock, and 4 hands of 12 leave none: set a smaller hand_size")
        return sides


_USUAL = BinoklisRules()
PRESETS = {
    "pinochle": BinoklisRules(
        double_points=300,
        grand_points=80,
        nine_exchange=True,
        declare_before_draw=True,
        must_beat="trump_leads",
        round_up_from=7,
    )
}
