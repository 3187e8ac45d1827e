"""The registry's entry for the auction games."""

from operator import attrgetter

from cardtable.engine.auction.effects import effect, move_of_card, why_illegal
from cardtable.engine.auction.infoset import AuctionInfoSet
from cardtable.engine.auction.partial import PartialAuctionPosition
from cardtable.engine.auction.rules import PRESETS, AuctionRules
from cardtable.engine.auction.stand_ins import AuctionStandIns
from cardtable.engine.auction.state import AuctionState, pack_move, unpack_move
from cardtable.engine.deals import DealStart
from cardtable.engine.game import Game


def _could_start(rules: AuctionRules, start: DealStart) -> bool:
    *_, second, best = sorted(score for side, score in enumerate(start.scores) if side not in start.out)
    return best < rules.goal or best == second or rules.must_bid_out or bool(start.out)


AUCTION = Game(
    rules=AuctionRules,
    presets=PRESETS,
    pack=attrgetter("pack"),
    state=AuctionState,
    info_set=AuctionInfoSet,
    partial_position=PartialAuctionPosition,
    pack_move=pack_move,
    unpack_move=unpack_move,
    why_illegal=why_illegal,
    effect=effect,
    move_of_card=move_of_card,
    could_start=_could_start,
    stand_ins=AuctionStandIns,
)
