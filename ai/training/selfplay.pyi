from collections.abc import Callable, Sequence
from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.nn.model import Model
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.simulator import Simulator
from cardtable.ai.training.samples import Samples
from cardtable.engine.core import State

@disjoint_base
class SelfPlay:
    def __new__(
        cls, simulator: Simulator, model: Model, rival: Model | None, endgame: Callable[[int], Policy] | None
    ) -> Self: ...
    def play(
        self, state: State, seed: int, samples: Sequence[Samples], horizon: int, stranger: Policy | None = None
    ) -> int: ...
