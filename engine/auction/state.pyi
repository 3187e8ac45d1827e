from typing_extensions import disjoint_base

from cardtable.engine.auction.rules import AuctionRules
from cardtable.engine.core import State
from cardtable.engine.deals import DealStart
from cardtable.engine.moves import Move

def pack_move(move: Move) -> int: ...
def unpack_move(move: int) -> Move: ...

@disjoint_base
class AuctionState(State):
    def __init__(self, rules: AuctionRules, players: int, start: DealStart) -> None: ...
