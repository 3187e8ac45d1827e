from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.nn.model import Model
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.simulator import Simulator
from cardtable.engine.core import State

@disjoint_base
class LearnedPolicy(Policy):
    def __new__(cls, simulator: Simulator, model: Model) -> Self: ...

def win_rate(state: State, simulator: Simulator, policy: Policy, rival: Policy, pairs: int) -> float: ...
