from enum import IntEnum
from typing import Self, cast

from typing_extensions import disjoint_base

class Fixed(IntEnum):
    AMOUNT = cast(int, ...)
    FIRST_WEIGHT = cast(int, ...)
    LATER_WEIGHT = cast(int, ...)
    SUM_LIMIT = cast(int, ...)
    DEEP_UNITS = cast(int, ...)

@disjoint_base
class Network:
    def __new__(cls, inputs: int, width: int, outputs: int) -> Self: ...
    @property
    def inputs(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def outputs(self) -> int: ...
    @property
    def saved_size(self) -> int: ...
    def save(self) -> bytes: ...
    def load(self, data: bytes) -> None: ...
