from typing_extensions import disjoint_base

from cardtable.engine.binoklis.rules import BinoklisRules
from cardtable.engine.core import State
from cardtable.engine.deals import DealStart
from cardtable.engine.moves import Move

def pack_move(move: Move) -> int: ...
def unpack_move(move: int) -> Move: ...

@disjoint_base
class BinoklisState(State):
    def __init__(self, rules: BinoklisRules, players: int, start: DealStart) -> None: ...
    def ready_melds(self, card_played: str | None = None) -> tuple[str, ...]: ...
