from typing import Self

from typing_extensions import disjoint_base

from cardtable.engine.auction.position import AuctionPosition
from cardtable.engine.core import InfoSet

@disjoint_base
class AuctionInfoSet(InfoSet):
    def __new__(cls, position: AuctionPosition, trusted: bool = False) -> Self: ...
