from cardtable.engine.core cimport CARD_CODES, HOLDERS, InfoSet
from cardtable.engine.rng cimport Rng


cdef class Dealer:
    cdef InfoSet info_set
    cdef float recovery[HOLDERS][CARD_CODES]
    cdef int holders  # as bits

    cdef void set_recovery(self, int seat) noexcept nogil
    cdef void deal(self, Rng* rng) noexcept nogil
