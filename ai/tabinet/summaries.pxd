# Small summaries of a deal of Tabinet, which the networks' features share.

from cardtable.ai.nn.inputs cimport clamp
from cardtable.engine.bits cimport size
from cardtable.engine.core cimport is_out
from cardtable.engine.tabinet.cards cimport Cards, whole_pack
from cardtable.engine.tabinet.deal cimport HAND_SIZE, MOST_CARDS, Deal, points

cdef enum:
    FAR = 36  # from here on, the exact distance to the target hardly matters
    SAFE = 18  # see `exposure`
    ROUNDS = 4  # see `rounds_left`


cdef inline Cards same_rank(int card) noexcept nogil:
    return <Cards>0xF << (card & ~3)


cdef inline Cards untaken(const Deal* deal) noexcept nogil:
    return whole_pack() ^ (deal.piles[0] | deal.piles[1] | deal.piles[2] | deal.piles[3])


cdef inline Cards still_out(const Deal* deal, int seat) noexcept nogil:
    """The cards in the other hands and the stock."""
    return untaken(deal) ^ deal.hands[seat] ^ deal.table


cdef inline bint must_be_exact(const Deal* deal) noexcept nogil:
    return deal.options.limit == deal.standing.target


cdef inline int need_of(const Deal* deal, int side) noexcept nogil:
    """The points that would win at once, up to FAR."""
    if must_be_exact(deal) and not is_out(&deal.standing, side):
        return clamp(deal.standing.target - deal.standing.totals[side], FAR)
    return FAR


cdef inline int exposure(const Deal* deal, int side, int at_stake) noexcept nogil:
    """How far short of the target a side would end if it took `at_stake` more points, from 13 over it up to SAFE.

    The last side to capture gets the leftovers. If they would burn it, it must leave them,
    unless they are forced on it.
    """
    if must_be_exact(deal) and not is_out(&deal.standing, side):
        return clamp(deal.standing.target - deal.standing.totals[side] - at_stake + 13, SAFE)
    return SAFE


cdef inline int points_left(const Deal* deal) noexcept nogil:
    return points(deal, untaken(deal))


cdef inline int rounds_left(const Deal* deal) noexcept nogil:
    """Of two-player hands, still to be dealt."""
    return clamp((deal.end - deal.top + 11) // 12, ROUNDS - 1)


cdef inline int cards_lead(const Deal* deal, int side) noexcept nogil:
    cdef int other, most = 0
    for other in range(deal.standing.sides):
        most = max(most, 0 if other == side else size(deal.piles[other]))
    return size(deal.piles[side]) - most


cdef inline bint can_have_most_cards(const Deal* deal, int side) noexcept nogil:
    return size(deal.piles[side] | untaken(deal)) >= MOST_CARDS


cdef inline int hand_size_dealt(const Deal* deal) noexcept nogil:
    return 4 if deal.seats_dealt_in == 3 and deal.top == deal.end else HAND_SIZE


cdef inline int seat_before(const Deal* deal, int seat) noexcept nogil:
    for _ in range(deal.seats_dealt_in - 1):
        seat = deal.next_seat[seat]
    return seat
