from typing_extensions import disjoint_base

from cardtable.engine.core import State
from cardtable.engine.deals import DealStart
from cardtable.engine.moves import Move
from cardtable.engine.tabinet.events import Burn
from cardtable.engine.tabinet.rules import TabinetRules

def pack_move(move: Move) -> int: ...
def unpack_move(move: int) -> Move: ...

@disjoint_base
class TabinetState(State):
    def __init__(self, rules: TabinetRules, players: int, start: DealStart) -> None: ...
    def burn_ahead(self, side: int) -> Burn | None: ...
