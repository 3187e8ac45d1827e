"""The base of the contract in simulator.pxd."""

from cardtable.ai.description cimport Layout, Picks
from cardtable.engine.core cimport CARD_CODES
from cardtable.engine.rng cimport scramble


cdef class Simulator:
    def __cinit__(self, Description description not None):
        self.description, self.state_type, self.deal_size = description, description.state_type, description.deal_size
        self.stride = 4

    cdef void read_clues(self, Standing* deal, const History* history) noexcept nogil:
        pass

    cdef void advance(self, State state, Move move) noexcept nogil:
        state.apply(move)

    cdef Pile face_down(self, Standing* deal) noexcept nogil:
        return Pile(NULL, 0)

    cdef void redeal(self, Standing* deal, const Belief* belief, Rng* rng) noexcept nogil:
        pass

    cdef bint stir(self, Standing* deal, Rng* rng) noexcept nogil:
        return False

    cdef float trust(self, const Standing* deal) noexcept nogil:
        return 1

    cdef void list_distinct_moves(self, State state, bint thorough, Moves* moves) noexcept nogil:
        state.list_moves(moves)

    cdef bint reached_horizon(self, const Standing* deal, int moves_made, int horizon) noexcept nogil:
        return moves_made >= horizon

    cdef bint finish(self, State state, int most_tricks) noexcept nogil:
        return False

    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil:
        cdef Layout layout
        cdef uint64_t key = 0
        cdef int code
        self.description.lay_out(deal, Picks(False, 0), &layout)
        for code in range(CARD_CODES):
            key = scramble(key + layout.places[0][deal.to_move][code] + 1)
        return key

    cdef int open_cards(self, const Standing* deal) noexcept nogil:
        return 0

    cdef uint64_t ending_key(self, const Standing* deal) noexcept nogil:
        return 0
