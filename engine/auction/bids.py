"""Filling in the auction of a position that was written by hand."""

from collections.abc import Mapping
from typing import Any

from cardtable.engine.auction.moves import Bid, Pass
from cardtable.engine.auction.position import AuctionPosition
from cardtable.engine.auction.rules import AuctionRules
from cardtable.engine.auction.state import AuctionState, pack_move
from cardtable.engine.deals import DealStart
from cardtable.engine.errors import PositionError
from cardtable.engine.moves import parse_move
from cardtable.engine.position import require, require_number


def auction_of(rules: AuctionRules, given: Mapping[str, Any], seat: int, is_over: bool) -> dict[str, Any]:
    """The dealer, the bidder and the bids: by the history if it has them, or else the shortest auction that fits."""
    for name in ("bidder", "dealer"):
        require_number(name, given.get(name, 0), 0, rules.usual_players - 1)
    calls = [move for move in map(parse_move, given.get("history", ())) if isinstance(move, Bid | Pass)]
    if calls and "bids" not in given:
        return _replayed(rules, given, seat, calls)
    players, bids = rules.usual_players, given.get("bids", ())
    bid = given.get("bid") or max(bids, default=0) or rules.least_bid * is_over
    usual = bids.index(bid) if bid and bid in bids else seat if is_over else (seat - 1) % players if bid else None
    bidder = given.get("bidder", usual)
    bid = bid or rules.least_bid * (bidder is not None)
    dealer = given.get("dealer", ((seat if bidder is None else bidder) - 1) % players)
    order = [(dealer + steps) % players for steps in range(1, players + 1)]
    if is_over:
        passed = order
    elif rules.is_binokel or bidder is None:
        passed = order[: max(order.index(seat), order.index(seat if bidder is None else bidder))]
    else:
        passed = [(bidder + steps) % players for steps in range(1, (seat - bidder) % players)]
    price = bid + rules.ten if bid else rules.least_bid
    return {
        "is_over": is_over,
        "dealer": dealer,
        "bidder": bidder,
        "bid": bid,
        "bids": tuple(bid * (each == bidder and bid >= rules.least_bid) for each in range(players)),
        "passed_at": tuple(
            price * (each in passed and each != bidder and (is_over or each != seat)) for each in range(players)
        ),
    }


def _replayed(rules: AuctionRules, given: Mapping[str, Any], seat: int, calls: list[Bid | Pass]) -> dict[str, Any]:
    """With no dealer given, it is the one that leaves the seat to bid, or that gives the bid to the bidder."""
    players = rules.usual_players
    for dealer in [given["dealer"]] if "dealer" in given else range(players):
        state = AuctionState(rules, players, DealStart(1, dealer, (0,) * rules.sides(players), (), 0, rules.pack))
        for call in calls:
            is_legal = state.play(pack_move(call)) is not None
            require(is_legal, f"history has {call} where it is not legal: {rules.bids_in_words}, each above the last")
        after = state.position(None, ())
        assert isinstance(after, AuctionPosition)
        bidder = given.get("bidder", after.bidder if "dealer" in given else seat)
        if after.to_move == seat if after.phase == "bidding" else after.bidder == bidder:
            found = {name: getattr(after, name) for name in ("dealer", "bidder", "bid", "bids", "passed_at")}
            return found | {"is_over": after.phase != "bidding"}
    raise PositionError("the bids in history do not agree with the dealer, the bidder and the seat to move")
