"""Tabinet's options and pack."""

from dataclasses import dataclass
from typing import ClassVar

from cardtable.engine.cards import ALL_CARDS, SUITS, tidy
from cardtable.engine.rules import MOST_DEALS, Rules, check_choice, check_flags, check_range

PACK = ALL_CARDS
HAND_SIZE = 6
TABLE_SIZE = 4
MOST_SCORELESS_DEALS = 2
"""One more in a row draws the match."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TabinetRules(Rules):
    game: ClassVar[str] = "tabinet"

    target: int = 51
    exact_target: bool = True
    """If false, nobody burns: when a deal ends, the highest score wins if it is at the target or over."""
    tablas_cancel: bool = True
    last_card_tabla: bool = True
    double_ten: str = "H"
    """The suit of the ten that scores 2."""
    refusals: int = 2
    most_cards: bool = False
    """If true, the 3 points go to the one side with the most cards, not to a side with 27."""
    leftovers_to_dealer: bool = False
    forced_leftovers: bool = False
    """If true, a side takes the leftovers even when they burn it."""

    @property
    def burns(self) -> bool:
        """Whether a side must hit the target exactly."""
        return self.exact_target and not self.deals

    def __post_init__(self) -> None:
        check_range(self, "target", 1, 1000)
        check_range(self, "deals", 0, MOST_DEALS)
        check_range(self, "refusals", 0, 2)
        if isinstance(self.double_ten, str):
            object.__setattr__(self, "double_ten", tidy(self.double_ten[:16]))
        check_choice(self, "double_ten", SUITS)
        check_flags(self, "partnerships", "exact_target", "tablas_cancel", "last_card_tabla")
        check_flags(self, "most_cards", "leftovers_to_dealer", "forced_leftovers")


PRESETS = {
    "tablic": TabinetRules(
        target=101,
        exact_target=False,
        double_ten="D",
        tablas_cancel=False,
        last_card_tabla=False,
        refusals=0,
        most_cards=True,
    )
}
