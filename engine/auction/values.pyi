from collections.abc import Iterable

from cardtable.engine.auction.position import Meld
from cardtable.engine.auction.rules import AuctionRules
from cardtable.engine.cards import Cards

def melds_in(cards: Iterable[str], trump: str, rules: AuctionRules) -> tuple[tuple[Meld, ...], Cards]: ...
