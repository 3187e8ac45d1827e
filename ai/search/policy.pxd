# A way to play without searching. `state` must be a `state_type`, with a seat to move.
# The base class plays any game, by picking among the listed moves at random.

from cardtable.engine.core cimport Move, Moves, State
from cardtable.engine.rng cimport Rng


cdef class Policy:
    cdef object state_type

    # The legal moves that are worth a search's time. By default, that is all that are listed.
    cdef void list_moves(self, State state, Moves* moves) noexcept nogil
    # Looks only at what the seat to move can see.
    cdef Move choose(self, State state, Rng* rng) noexcept nogil
    # Plays every seat to the end of the deal, in one call so that a game can inline its rules.
    cdef void play_out(self, State state, Rng* rng) noexcept nogil
