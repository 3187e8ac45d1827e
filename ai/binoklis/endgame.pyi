from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.search.policy import Policy

@disjoint_base
class Endgame(Policy):
    def __new__(cls, cards: int) -> Self: ...
