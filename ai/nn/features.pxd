# How the networks see one game. A `Standing*` here is the head of that game's whole deal.

from libc.math cimport sqrtf
from libc.stdint cimport uint8_t

from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.engine.core cimport (
    CARD_CODES,
    MOST_MOVES_IN_A_DEAL,
    NOBODY,
    Move,
    Moves,
    Standing,
    is_out,
    seat_after,
    side_of,
)

# The moves of this deal so far, or only the latest of them.
cdef struct History:
    int count
    Move moves[MOST_MOVES_IN_A_DEAL]

# The cards that the seat to move cannot see, one for each option of a batch.
cdef struct HiddenCards:
    uint8_t card[CARD_CODES]
    uint8_t copies[CARD_CODES]
    uint8_t held[CARD_CODES]  # the truth, for training
    float base_odds  # that a copy is in the hand, if every deal were as likely as any other

cdef struct PointScale:
    float unit  # the lead, in points, that multiplies the odds of winning a last deal by about e
    float points_a_deal  # what a side gains in a usual deal of a two-player match


cdef class Features:
    cdef readonly str game
    cdef object state_type
    cdef PointScale scale
    cdef bint has_kitty

    # `scale`, unless the size of a point depends on the rules.
    cdef PointScale scale_for(self, const Standing* deal) noexcept nogil
    # From what the seat to move can see, and nothing else. There is an option for each move.
    cdef void for_policy(self, const Standing* deal, const Moves* moves, FeatureBatch* batch) noexcept nogil
    # From every hand, but not the order of the stock. Once the deal is over, from the scores alone.
    cdef void for_value(self, const Standing* deal, FeatureBatch* batch) noexcept nogil
    # What the seat to move has seen that bears on each card's being in `seat`'s hand. That may be the KITTY.
    cdef void for_belief(
        self, const Standing* deal, const History* history, int seat, FeatureBatch* batch, HiddenCards* hidden
    ) noexcept nogil


cdef inline int side_after(const Standing* deal, int steps) noexcept nogil:
    """The networks number the sides from that of the seat to move, or between deals from the next dealer's."""
    cdef int seat = seat_after(deal, deal.dealer) if deal.to_move == NOBODY else deal.to_move
    cdef int side = side_of(deal, seat) + steps
    return side - deal.sides if side >= deal.sides else side


cdef inline int table_kind(const Standing* deal) noexcept nogil:
    """From 0 to 3: two players, three, four, or partners."""
    return deal.players - 2 + (deal.sides < deal.players)


cdef inline float lead_weight(const Standing* deal, PointScale scale) noexcept nogil:
    """A lead counts for less the more deals are to come, by the square root, as in any random walk."""
    cdef int side, best = 0  # scores below 0 make a match hardly longer
    for side in range(deal.sides):
        best = max(best, 0 if is_out(deal, side) else deal.totals[side])
    cdef float deals = max(0, deal.target - best) / scale.points_a_deal
    if deal.deals_left:
        deals = min(deals, <float>deal.deals_left - 1)
    return 1 / sqrtf(<float>0.5 + deals)
