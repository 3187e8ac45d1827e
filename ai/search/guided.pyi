from collections.abc import Sequence
from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.nn.model import Model
from cardtable.ai.search.constants import Goal
from cardtable.ai.search.results import MoveResult
from cardtable.ai.search.sense import CardSense
from cardtable.ai.search.simulator import Simulator
from cardtable.ai.search.stop import Stop
from cardtable.engine.core import InfoSet

@disjoint_base
class GuidedSearch:
    def __new__(
        cls,
        worlds: Sequence[InfoSet],
        simulator: Simulator,
        sense: CardSense,
        model: Model,
        history: Sequence[int],
        seed: int,
        also: int | None,
    ) -> Self: ...
    @property
    def iterations(self) -> int: ...
    @property
    def move_count(self) -> int: ...
    @property
    def error(self) -> float: ...
    def run(
        self,
        horizon: int,
        solved_tricks: int,
        goal: Goal,
        iterations: int,
        seconds: float,
        cpu_time: bool,
        stop: Stop,
    ) -> bool: ...
    def results(self, best_only: bool) -> list[MoveResult]: ...
