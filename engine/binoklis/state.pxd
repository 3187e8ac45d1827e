from cardtable.engine.binoklis.cards cimport Cards
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.core cimport MAX_SEATS, State

# What everyone at the table has seen, beyond what the deal keeps.
cdef struct Memory:
    int trump_card
    bint nine_turned
    int last_trick_side
    Cards piles[MAX_SEATS]  # by side


cdef class BinoklisState(State):
    cdef Deal deal
    cdef Memory memory

    cdef list melded(self, Deal* before, int meld)
    cdef list played(self, Deal* before, int face)
    cdef list trick_ended(self, Deal* before)
    cdef list drawn(self, Deal* before)
    cdef tuple face_up_cards(self, int seat)
