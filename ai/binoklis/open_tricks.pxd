# The last tricks of Binoklis for three or four, by the double-dummy solver.

from libc.string cimport memset

from cardtable.ai.search.double_dummy cimport Stakes, solve
from cardtable.engine.binoklis.cards cimport POINTS_BY_RANK, Faces, once, twice, whole_suit
from cardtable.engine.binoklis.deal cimport LAST_TRICK_POINTS, end_deal
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.core cimport NOBODY
from cardtable.engine.tricks.play cimport ALWAYS, NEVER, TRUMP_LEADS, Tricks, add_to_trick

cdef enum:
    POINTS_IN_A_DEAL = 250


cdef inline bint only_points_are_at_stake(const Deal* deal) noexcept nogil:
    """No card is left to draw, no meld to declare, and no side can claim before the end."""
    cdef int left = POINTS_IN_A_DEAL, best = 0, side
    for side in range(deal.standing.sides):
        left, best = left - deal.taken[side], max(best, deal.standing.totals[side])
    return not deal.stock_size and not deal.declarable and best + left < deal.standing.target


cdef inline void finish_openly(Deal* deal) noexcept nogil:
    """The solver's ranks begin with the seven, so each face is one higher there."""
    cdef Tricks tricks
    cdef Stakes stakes
    cdef int players = deal.standing.players, i
    memset(&tricks, 0, sizeof(Tricks))
    memset(&stakes, 0, sizeof(Stakes))
    stakes.bidding_side = NOBODY
    tricks.rules.points_by_rank, tricks.rules.last_trick_points = POINTS_BY_RANK << 4, LAST_TRICK_POINTS
    tricks.rules.players, tricks.rules.side_mask = players, deal.standing.side_mask
    tricks.rules.must_beat = TRUMP_LEADS if deal.options.leads_to_beat else NEVER
    if deal.options.leads_to_beat == ~<Faces>0:
        tricks.rules.must_beat = ALWAYS
    tricks.trumps, tricks.to_move, tricks.left = whole_suit(deal.trump) << 1, deal.standing.to_move, deal.tricks_left
    for i in range(players):
        tricks.hands[i].layers[0], tricks.hands[i].layers[1] = once(deal.hands[i]) << 1, twice(deal.hands[i]) << 1
    for i in range(deal.trick_size):
        add_to_trick(&tricks, (tricks.to_move + players - deal.trick_size + i) % players, deal.trick[i] + 1)
    solve(&tricks, &stakes)
    for i in range(deal.standing.sides):
        deal.taken[i] += tricks.taken[i]
    deal.tricks_left = deal.trick_size = 0
    end_deal(deal)
