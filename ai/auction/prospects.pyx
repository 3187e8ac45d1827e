"""What a hand is likely to make as the bidder's, found by playing it out."""

from cardtable.ai.auction.reading cimport stir_by_bids
from cardtable.ai.auction.sensible cimport list_sensible_moves
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Model
from cardtable.ai.search.sampling cimport sample_softmax
from cardtable.engine.auction.deal cimport allows, apply, award
from cardtable.engine.auction.layout cimport BID, POINTS, THROW_IN, TRICKS, Deal
from cardtable.engine.auction.scoring cimport Sheet, bidding_side, earn
from cardtable.engine.auction.state cimport AuctionState
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport MAX_MOVES, NOBODY, InfoSet, Move, Moves, require_game
from cardtable.engine.rng cimport Rng
from cardtable.engine.tricks.play cimport playable

from collections import namedtuple

from cardtable.engine.cards import SUITS

cdef enum:
    DEALS = 120

Prospects = namedtuple("Prospects", "trump points")


cdef int points_made(Deal* deal, Model model, FeatureBatch* batch, Rng* rng) noexcept nogil:
    """By the bidder's side, if it plays for points and never throws in."""
    cdef float advantages[MAX_MOVES]
    cdef Moves moves
    cdef Sheet sheet
    while deal.standing.to_move != NOBODY:
        list_sensible_moves(deal, &moves)
        while moves.count and moves.items[moves.count - 1] >= THROW_IN:
            moves.count -= 1
        if not moves.count and deal.phase != TRICKS:
            return 0
        if not moves.count:
            moves.count, moves.items[0] = 1, lowest(playable(&deal.tricks))
        advantages[0] = 0
        if moves.count > 1:
            model.score_moves(&deal.standing, &moves, batch, advantages)
        apply(deal, moves.items[sample_softmax(advantages, moves.count, 0, rng)])
    return earn(deal, bidding_side(deal), &sheet)


def prospects(InfoSet info_set not None, Move move, Model model not None):
    """For a legal bid, as if it won the auction, for a trump that is named, or for playing on instead of throwing in.

    It gives the suit most often named, and the side's points on each deal. It is None if the hand can name no trump.
    """
    cdef FeatureBatch batch
    cdef Rng rng = Rng(0)
    cdef Deal* deal = <Deal*>info_set.state.standing
    cdef Deal dealt
    cdef int points[DEALS]
    cdef int named[4]
    cdef int i
    require_game(info_set.state, AuctionState, prospects)
    require_game(info_set.state, model.features.state_type, model.features)
    info_set.determinize(&rng)
    if not allows(deal, move) or deal.contract != POINTS:
        raise ValueError("the move is not legal in a contract for points")
    dealt, named = deal[0], [0, 0, 0, 0]
    with nogil:
        for i in range(DEALS):
            if move >= BID:
                stir_by_bids(&dealt, &rng)
                deal[0] = dealt
                deal.seats[deal.standing.to_move].bid = move - BID
                award(deal, deal.standing.to_move, move - BID)
            else:
                info_set.determinize(&rng)
                if move != THROW_IN:
                    apply(deal, move)
            points[i] = points_made(deal, model, &batch, &rng)
            if deal.trump != NOBODY:
                named[deal.trump] += 1
    if not max(named):
        return None
    return Prospects(SUITS[list(named).index(max(named))], points)
