# The auction. Passing is final. In pinochle the turn goes round the table, and in Binokel the first two seats that
# have not passed bid against each other until one of them does.

from cardtable.engine.auction.layout cimport NO_MISDEAL, POOR_AND_ACELESS, Deal, Options
from cardtable.engine.core cimport NOBODY, is_out, seat_after, side_of
from cardtable.engine.tricks.cards cimport ACE, JACK, NINE, QUEEN, Cards, count_in, faces_of, whole_rank

cdef enum:
    NINES_IN_A_POOR_HAND = 5
    QUEENS_AND_JACKS_IN_A_POOR_HAND = 13  # in a pack with no nines


cdef inline int forehand(const Deal* deal) noexcept nogil:
    return seat_after(&deal.standing, deal.standing.dealer)


cdef inline int bid_after(const Options* options, int bid) noexcept nogil:
    """The next that there is."""
    return bid + options.ten * (5 if bid >= options.coarse_bids_from else 1)


cdef inline int least_raise(const Deal* deal) noexcept nogil:
    return bid_after(&deal.options, deal.bid) if deal.bid else deal.options.least_bid


cdef inline bint may_bid(const Deal* deal, int bid) noexcept nogil:
    """A seat whose side has conceded may only pass."""
    cdef int step = deal.options.ten * (5 if bid > deal.options.coarse_bids_from else 1)
    if is_out(&deal.standing, side_of(&deal.standing, deal.standing.to_move)):
        return False
    return least_raise(deal) <= bid <= deal.options.highest_bid and bid % step == 0


cdef inline bint may_claim_misdeal(const Deal* deal) noexcept nogil:
    """For a seat that has not seen a kitty. It must be the seat's first move."""
    cdef int seat = deal.standing.to_move
    cdef Cards hand = deal.tricks.hands[seat]
    if deal.options.misdeal == NO_MISDEAL or deal.seats[seat].bid or deal.seats[seat].passed_at:
        return False
    if deal.options.misdeal == POOR_AND_ACELESS and faces_of(hand) & whole_rank(ACE):
        return False
    if faces_of(deal.options.pack) & whole_rank(NINE):
        return count_in(hand, whole_rank(NINE)) >= NINES_IN_A_POOR_HAND
    return count_in(hand, whole_rank(QUEEN) | whole_rank(JACK)) >= QUEENS_AND_JACKS_IN_A_POOR_HAND


cdef inline int next_to_bid(const Deal* deal, int last) noexcept nogil:
    """After the seat `last` has had its turn, or NOBODY if the auction is over."""
    cdef int seat = deal.standing.dealer if deal.options.is_binokel else last
    cdef bint dealer_is_stuck = deal.bidder == NOBODY and deal.options.stuck_bid and not deal.options.is_binokel
    for _ in range(deal.standing.players):
        seat = seat_after(&deal.standing, seat)
        if not deal.seats[seat].passed_at and seat != deal.bidder:
            return NOBODY if dealer_is_stuck and seat == deal.standing.dealer else seat
    return NOBODY


cdef inline int stuck_seat(const Deal* deal) noexcept nogil:
    return forehand(deal) if deal.options.is_binokel else deal.standing.dealer
