"""The base of the contract in simulator.pxd."""


cdef class Simulator:
    cdef void read_clues(self, Standing* deal, const History* history) noexcept nogil:
        pass

    cdef void advance(self, State state, Move move) noexcept nogil:
        state.apply(move)

    cdef Pile face_down(self, Standing* deal) noexcept nogil:
        return Pile(NULL, 0)

    cdef void list_distinct_moves(self, const Standing* deal, bint thorough, Moves* moves) noexcept nogil:
        pass

    cdef bint reached_horizon(self, const Standing* deal, int moves_made, int horizon) noexcept nogil:
        return moves_made >= horizon

    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil:
        return 0

    cdef int open_cards(self, const Standing* deal) noexcept nogil:
        return 0

    cdef uint64_t ending_key(self, const Standing* deal) noexcept nogil:
        return 0
