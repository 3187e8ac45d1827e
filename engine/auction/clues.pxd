# What one seat can tell of where the others' cards are.

from cardtable.engine.auction.deal cimport partner_of
from cardtable.engine.auction.layout cimport BIDDING, Deal, Seat
from cardtable.engine.tricks.cards cimport Cards, either, minus, no_cards, plus


cdef inline Cards known_to(const Deal* deal, int viewer, int seat) noexcept nogil:
    """The cards that the viewer knows another seat to hold: those shown, and those that it passed to that seat."""
    cdef const Seat* other = &deal.seats[seat]
    if not deal.options.cards_passed or seat != partner_of(viewer):
        return other.known
    cdef Cards passed = minus(other.received, deal.seats[viewer].received) if seat == deal.bidder else other.received
    return either(other.known, minus(passed, other.played))


cdef inline Cards loose_kitty(const Deal* deal) noexcept nogil:
    """Those of its cards that the bidder may either hold or have buried."""
    if deal.phase == BIDDING or not deal.options.kitty_size:
        return no_cards()
    return minus(deal.kitty, plus(deal.seats[deal.bidder].known, deal.seats[deal.bidder].played))


cdef inline Cards live_cards(const Deal* deal, int viewer) noexcept nogil:
    """Those that the viewer has not seen go, and does not hold."""
    cdef Cards gone = plus(deal.tricks.hands[viewer], deal.buried if viewer == deal.bidder else no_cards())
    cdef int seat
    for seat in range(deal.standing.players):
        gone = plus(gone, deal.seats[seat].played)
    return minus(deal.options.pack, gone)
