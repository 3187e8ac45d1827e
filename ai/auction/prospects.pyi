from typing import NamedTuple

from cardtable.ai.nn.model import Model
from cardtable.engine.auction.infoset import AuctionInfoSet

class Prospects(NamedTuple):
    trump: str
    points: list[int]

def prospects(info_set: AuctionInfoSet, move: int, model: Model) -> Prospects | None: ...
