from typing import Self

from typing_extensions import disjoint_base

from cardtable.engine.core import Unseen
from cardtable.engine.tabinet.position import TabinetPosition

@disjoint_base
class TabinetUnseen(Unseen):
    def __new__(cls, position: TabinetPosition) -> Self: ...
