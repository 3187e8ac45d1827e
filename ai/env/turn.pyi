from typing import Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from cardtable.ai.description import Description
from cardtable.engine.core import State

@disjoint_base
class Turn:
    def __new__(cls, description: Description, state: State) -> Self: ...
    def observation(self, seat: int) -> NDArray[np.float32]: ...
    def mask(self) -> NDArray[np.bool_]: ...
    def act(self, action: SupportsIndex) -> int | None: ...
