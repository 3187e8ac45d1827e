"""The blunders of the auction games that a casual player would notice, by kind."""

from collections.abc import Mapping

from cardtable.engine import AuctionPosition, Bid, Bury, Effect, Give, Move, Play
from cardtable.engine.auction.effects import melds_of, points_of

_BIG_MELD = 6  # times the rules' ten
_RUN = 10


def blunders(position: AuctionPosition, effects: Mapping[Move, Effect]) -> dict[str, set[Move]]:
    seat, ten = position.seat or 0, position.rules.ten
    if position.phase == "bidding":
        is_uncontested = (
            position.rules.partnerships and position.bidder == seat ^ 2 and position.passed_at.count(0) == 2
        )
        melds = [points_of(melds_of(position, position.hand, suit)) for suit in "CDHS"]
        for_nothing = is_uncontested and max(melds) - min(melds) < _RUN * ten // 2
        return {"outbids its partner for nothing": {move for move in effects if isinstance(move, Bid) and for_nothing}}
    if position.phase == "tricks":
        given = {move: effect.points_given for move, effect in effects.items() if isinstance(move, Play)}
        has_no_ally = position.rules.partnerships or seat == position.bidder
        return {
            "throws an ace or a ten to a lost trick": {
                move
                for move in given
                if has_no_ally and any(move.card[0] in "AT" and _is_cheaper(given, other, move) for other in given)
            }
        }
    meld = points_of(melds_of(position, position.hand, position.trump))
    parted = {move: meld - effect.meld for move, effect in effects.items() if isinstance(move, Give | Bury)}
    if seat == position.bidder:
        return {"parts with a meld of 60 or more": {move for move, lost in parted.items() if lost >= _BIG_MELD * ten}}
    has_trump = any(move.card[1] == position.trump and move.card[0] != "9" and not parted[move] for move in parted)
    useless = {move for move in parted if move.card[1] != position.trump and move.card[0] != "A"}
    return {"keeps a trump from the bidder": {move for move in useless if has_trump and move.card not in ("QS", "JD")}}


def _is_cheaper(given: Mapping[Play, int], one: Play, other: Play) -> bool:
    return one.card[1] == other.card[1] and 0 < given[one] < given[other]
