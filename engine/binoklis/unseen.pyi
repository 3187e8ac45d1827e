from typing import Self

from typing_extensions import disjoint_base

from cardtable.engine.binoklis.position import BinoklisPosition
from cardtable.engine.core import Unseen

@disjoint_base
class BinoklisUnseen(Unseen):
    def __new__(cls, position: BinoklisPosition) -> Self: ...
