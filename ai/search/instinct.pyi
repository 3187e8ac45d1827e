from collections.abc import Sequence
from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.nn.model import Model
from cardtable.ai.search.sense import CardSense
from cardtable.ai.search.simulator import Simulator
from cardtable.engine.core import InfoSet

@disjoint_base
class Instinct:
    def __new__(cls, info_set: InfoSet, simulator: Simulator, sense: CardSense, seed: int) -> Self: ...
    def glance(self) -> int: ...
    def think(self, model: Model, history: Sequence[int], memory: float, for_points: bool) -> int: ...
