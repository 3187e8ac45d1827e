from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.model import Model
from cardtable.ai.stop import Stop
from cardtable.engine.core import Unseen

@disjoint_base
class Solver:
    def __new__(cls, unseen: Unseen, model: Model) -> Self: ...
    @property
    def positions(self) -> int: ...
    def solve(
        self, also: int | None, best_only: bool, most_positions: int, seconds: float, cpu_time: bool, stop: Stop
    ) -> list[tuple[int, float, float]] | None: ...
