from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.search.policy import Policy
from cardtable.ai.search.results import MoveResult
from cardtable.ai.search.stop import Stop
from cardtable.engine.core import InfoSet

@disjoint_base
class Ismcts:
    def __new__(cls, info_set: InfoSet, policy: Policy, lead_scale: float, seed: int) -> Self: ...
    @property
    def iterations(self) -> int: ...
    @property
    def move_count(self) -> int: ...
    @property
    def tree_slots(self) -> int: ...
    def run(self, iterations: int, seconds: float, cpu_time: bool, stop: Stop) -> bool: ...
    def results(self) -> list[MoveResult]: ...
