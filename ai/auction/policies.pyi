from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.search.policy import Policy

class Plain(Policy): ...

@disjoint_base
class Greedy(Policy):
    def __new__(cls, daring: int = 0) -> Self: ...
