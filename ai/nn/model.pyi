from collections.abc import Sequence
from enum import IntEnum
from typing import Self, cast

from typing_extensions import disjoint_base

from cardtable.ai.nn.features import Features
from cardtable.ai.nn.network import Network

class Outputs(IntEnum):
    VALUE_OUTPUTS = cast(int, ...)
    POLICY_GAIN = cast(int, ...)

@disjoint_base
class Model:
    def __new__(cls, features: Features, widths: Sequence[int]) -> Self: ...
    @property
    def features(self) -> Features: ...
    @property
    def policy(self) -> Network: ...
    @property
    def value(self) -> Network: ...
    @property
    def belief(self) -> Network: ...
    @property
    def networks(self) -> tuple[Network, Network, Network]: ...
