from typing import Self

from typing_extensions import disjoint_base

from cardtable.engine.binoklis.position import BinoklisPosition
from cardtable.engine.core import InfoSet

@disjoint_base
class BinoklisInfoSet(InfoSet):
    def __new__(cls, position: BinoklisPosition, trusted: bool = False) -> Self: ...
