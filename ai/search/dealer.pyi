from typing import Self

from typing_extensions import disjoint_base

from cardtable.engine.core import InfoSet

@disjoint_base
class Dealer:
    def __new__(cls, info_set: InfoSet) -> Self: ...
