from typing import Self

from typing_extensions import disjoint_base

from cardtable.ai.nn.features import Features
from cardtable.ai.nn.network import ScoringNetwork, ValueNetwork

@disjoint_base
class Model:
    def __new__(cls, features: Features) -> Self: ...
    @property
    def features(self) -> Features: ...
    @property
    def policy(self) -> ScoringNetwork: ...
    @property
    def value(self) -> ValueNetwork: ...
    @property
    def belief(self) -> ScoringNetwork: ...
