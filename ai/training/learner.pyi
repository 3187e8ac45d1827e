from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.nn.model import Model
from cardtable.ai.search.simulator import Simulator
from cardtable.ai.training.optimiser import Optimiser
from cardtable.engine.core import State

@disjoint_base
class Learner:
    def __new__(cls, simulator: Simulator, model: Model, seed: int) -> Self: ...
    @property
    def policy(self) -> Optimiser: ...
    @property
    def value(self) -> Optimiser: ...
    @property
    def belief(self) -> Optimiser: ...
    def play(self, state: State, follows: bool) -> None: ...
