# A way to play one game without searching. `state` must be that game's, with a seat to move.

from cardtable.engine.core cimport Move, State
from cardtable.engine.rng cimport Rng


cdef class Policy:
    cdef object state_type

    # Looks only at what the seat to move can see.
    cdef Move choose(self, State state, Rng* rng) noexcept nogil
    # Plays every seat to the end of the deal, in one call so that the rules can be inlined.
    cdef void play_out(self, State state, Rng* rng) noexcept nogil
    cdef void check(self, State state) except *
