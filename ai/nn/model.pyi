from collections.abc import Sequence
from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.nn.features import Features
from cardtable.ai.nn.network import Network

@disjoint_base
class Model:
    def __new__(cls, features: Features, shapes: Sequence[Sequence[int]]) -> Self: ...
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
