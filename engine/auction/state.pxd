from cardtable.engine.auction.layout cimport Deal
from cardtable.engine.core cimport MAX_SEATS, State
from cardtable.engine.tricks.cards cimport Cards


cdef class AuctionState(State):
    cdef Deal deal
    cdef Cards piles[MAX_SEATS]  # by side

    cdef list cards_shown(self, const Deal* before, int move)
    cdef object trick_won(self, const Deal* before)
    cdef object settlement(self)
