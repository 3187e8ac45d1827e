from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.policy import Policy
from cardtable.ai.stop import Stop
from cardtable.engine.core import Unseen

@disjoint_base
class Search:
    def __new__(cls, unseen: Unseen, policy: Policy, lead_scale: float, seed: int) -> Self: ...
    @property
    def iterations(self) -> int: ...
    @property
    def move_count(self) -> int: ...
    def run(self, iterations: int, seconds: float, cpu_time: bool, stop: Stop) -> bool: ...
    def results(self) -> list[tuple[int, int, float, float, bool]]: ...
