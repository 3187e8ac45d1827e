from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.description import Description
from cardtable.ai.nn.features import Features

@disjoint_base
class Planes(Features):
    def __new__(cls, description: Description, unit: float, points_a_deal: float) -> Self: ...
