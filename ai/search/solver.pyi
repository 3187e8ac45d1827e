from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.nn.model import Model
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.results import MoveResult
from cardtable.ai.search.sense import CardSense
from cardtable.ai.search.simulator import Simulator
from cardtable.ai.search.stop import Stop
from cardtable.engine.core import InfoSet

@disjoint_base
class Solver:
    def __new__(cls, info_set: InfoSet, simulator: Simulator, sense: CardSense, model: Model) -> Self: ...
    @property
    def positions(self) -> int: ...
    @property
    def open_cards(self) -> int: ...
    def solve_with(self, endgame: Policy, also: int | None, best_only: bool) -> list[MoveResult]: ...
    def solve(
        self, also: int | None, best_only: bool, most_positions: int, seconds: float, cpu_time: bool, stop: Stop
    ) -> list[MoveResult] | None: ...
