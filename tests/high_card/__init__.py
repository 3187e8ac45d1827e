"""A very small third game, which shows that docs/adding-a-game.md is enough. This is its Python half.

The pack is the aces, twos and threes. Each seat is dealt two cards, and there are two tricks, each led by the seat
after the dealer. Any card may be played, and the last in the pack's order takes the trick and a point. The first
side to reach the target wins.
"""

from dataclasses import dataclass
from typing import ClassVar

from cardtable.engine import Position, Rules
from cardtable.engine.cards import ALL_CARDS
from cardtable.engine.position import check_common, check_count, unseen_cards
from cardtable.engine.rules import check_range

PACK = ALL_CARDS[:12]


@dataclass(frozen=True, slots=True, kw_only=True)
class HighCardRules(Rules):
    game: ClassVar[str] = "high_card"

    target: int = 5

    def __post_init__(self):
        check_range(self, "target", 1, 100)


@dataclass(frozen=True, slots=True, kw_only=True)
class HighCardPosition(Position):
    trick: tuple[str, ...]


def check_position(position):
    """Returns the unseen cards."""
    check_common(position, HighCardPosition)
    check_count(position, PACK, len(position.trick))
    return unseen_cards(PACK, {"hand": position.hand, "trick": position.trick, "piles": sum(position.piles, ())})


SETUPS = [(HighCardRules(), 2), (HighCardRules(), 3), (HighCardRules(partnerships=True), 4)]
