"""The checked Python face of the contract in policy.pxd."""

from libc.stdint cimport uint64_t

from cardtable.engine.core cimport NOBODY, InfoSet, require_game
from cardtable.engine.rng cimport below


cdef class Policy:
    def __cinit__(self):
        self.state_type = State

    cdef void list_moves(self, State state, Moves* moves) noexcept nogil:
        state.list_moves(moves)

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        cdef Moves moves
        state.list_moves(&moves)
        return moves.items[below(rng, moves.count)]

    cdef void play_out(self, State state, Rng* rng) noexcept nogil:
        while state.standing.to_move != NOBODY:
            state.apply(self.choose(state, rng))

    def move(self, InfoSet info_set not None, uint64_t seed):
        """The packed move that this policy makes in the position behind `info_set`."""
        cdef Rng rng = Rng(seed)
        require_game(info_set.state, self.state_type, self)
        info_set.determinize(&rng)
        return self.choose(info_set.state, &rng)

    def run_playouts(self, InfoSet info_set not None, int count, uint64_t seed):
        """Deal and play out `count` times. Returns the sum of side 0's totals, as a signature."""
        cdef Rng rng = Rng(seed)
        cdef long long signature = 0
        require_game(info_set.state, self.state_type, self)
        with nogil:
            for _ in range(count):
                info_set.determinize(&rng)
                self.play_out(info_set.state, &rng)
                signature += info_set.state.standing.totals[0]
        return signature
