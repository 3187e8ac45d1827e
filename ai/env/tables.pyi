from typing import Self

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from cardtable.ai.description import Description
from cardtable.ai.search.policy import Policy
from cardtable.engine.core import State

@disjoint_base
class Tables:
    def __new__(
        cls, description: Description, state: State, opponent: Policy | None, count: int, seed: int
    ) -> Self: ...
    @property
    def moves(self) -> int: ...
    def first_illegal(self, actions: NDArray[np.int64]) -> int | None: ...
    def step(
        self,
        actions: NDArray[np.int64] | None,
        observations: NDArray[np.float32],
        masks: NDArray[np.uint8],
        seats: NDArray[np.int32],
        rewards: NDArray[np.float32],
        points: NDArray[np.float32],
        dones: NDArray[np.uint8],
    ) -> None: ...
