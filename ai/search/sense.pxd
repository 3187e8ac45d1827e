# What any player knows of a game without thinking: which moves are blunders, and which catch the eye.
#
# A `Standing*` here is the head of the game's whole deal. Only `forget` may look at a hidden card.

from cardtable.ai.search.simulator cimport Simulator
from cardtable.engine.core cimport Move, Moves, Standing, State
from cardtable.engine.rng cimport Rng

# A move's fault: the lower, the better. A game's own faults lie between SOUND and LOSES_NOW.
cdef enum:
    WINS_NOW = -1
    SOUND = 0
    LOSES_NOW = 64


cdef class CardSense:
    cdef object state_type

    # The game's own fault of each move. With `for_points`, giving up points for a later plan is one too.
    cdef void find_faults(self, const Standing* deal, const Moves* moves, bint for_points, int* faults) noexcept nogil
    # How good a move looks to a beginner, who sees no further than the move itself.
    cdef int appeal(self, const Standing* deal, Move move) noexcept nogil
    # Changes the deal as if about this share of the cards that have gone were still to come.
    cdef void forget(self, Standing* deal, float share, Rng* rng) noexcept nogil
    # As `find_faults`, with WINS_NOW and LOSES_NOW.
    cdef void judge(
        self, Simulator simulator, State state, const Moves* moves, bint for_points, int* faults
    ) noexcept nogil
