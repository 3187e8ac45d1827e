from cardtable.engine.core cimport CARD_CODES, MAX_SEATS, InfoSet
from cardtable.engine.rng cimport Rng


cdef class Dealer:
    cdef InfoSet info_set
    cdef float recovery[MAX_SEATS][CARD_CODES]

    cdef void set_recovery(self, int seat) noexcept nogil
    cdef void deal(self, Rng* rng) noexcept nogil
