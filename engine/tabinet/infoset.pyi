from typing import Self

from typing_extensions import disjoint_base

from cardtable.engine.core import InfoSet
from cardtable.engine.tabinet.position import TabinetPosition

@disjoint_base
class TabinetInfoSet(InfoSet):
    def __new__(cls, position: TabinetPosition, trusted: bool = False) -> Self: ...
