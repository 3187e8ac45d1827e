from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.description import Description

@disjoint_base
class Simulator:
    def __new__(cls, description: Description) -> Self: ...
    @property
    def description(self) -> Description: ...
