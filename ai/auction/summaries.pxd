# Small numbers that stand for a card or a seat, for the policy and the belief.

from cardtable.engine.auction.layout cimport Deal
from cardtable.engine.core cimport seat_after, side_of
from cardtable.engine.tricks.cards cimport NINE, TEN, rank_of

cdef enum:
    GRADES = 6
    STATUSES = 5

# A seat's part in the play. The first defender sits after the bidder.
cdef enum:
    BIDDER, BIDDERS_PARTNER, FIRST_DEFENDER, SECOND_DEFENDER, ROLES


cdef inline int grade(int face) noexcept nogil:
    """Its rank, with the seven and the nine as one."""
    return max(rank_of(face), <int>NINE) - NINE


cdef inline int height(int face) noexcept nogil:
    """A low card, a ten or an ace."""
    return max(0, rank_of(face) - TEN + 1)


cdef inline int role_of(const Deal* deal, int seat) noexcept nogil:
    if side_of(&deal.standing, seat) == side_of(&deal.standing, deal.bidder):
        return BIDDER if seat == deal.bidder else BIDDERS_PARTNER
    return FIRST_DEFENDER if seat == seat_after(&deal.standing, deal.bidder) else SECOND_DEFENDER


cdef inline int status_of(const Deal* deal, int seat) noexcept nogil:
    """It has not spoken, has been outbid, has passed at once, has passed after bidding, or has the bid."""
    return 4 if seat == deal.bidder else 2 * (deal.seats[seat].passed_at > 0) + (deal.seats[seat].bid > 0)
