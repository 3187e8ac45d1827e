"""The base of the contract in insight.pxd."""


cdef class Insight:
    cdef void check(self, State state) except *:
        if type(state) is not self.state_type:
            raise TypeError(f"{type(self).__name__} knows nothing of a {type(state).__name__}")

    cdef void advance(self, State state, Move move) noexcept nogil:
        state.apply(move)

    cdef Pile face_down(self, Standing* deal) noexcept nogil:
        return Pile(NULL, 0)

    cdef void list_choices(self, const Standing* deal, bint thorough, Moves* moves) noexcept nogil:
        pass

    cdef void describe_choices(self, const Standing* deal, const Moves* moves, Sheet* sheet) noexcept nogil:
        pass

    cdef void describe_deal(self, const Standing* deal, Sheet* sheet) noexcept nogil:
        pass

    cdef void describe_suspects(
        self, const Standing* deal, const Past* past, int seat, Sheet* sheet, Suspects* suspects
    ) noexcept nogil:
        pass

    cdef bint is_far_enough(self, const Standing* deal, int moves_made, int horizon) noexcept nogil:
        return True

    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil:
        return 0

    cdef int open_cards(self, const Standing* deal) noexcept nogil:
        return 0

    cdef uint64_t ending_key(self, const Standing* deal) noexcept nogil:
        return 0
