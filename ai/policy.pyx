"""The checked Python face of the contract in policy.pxd."""

from libc.stdint cimport uint64_t

from cardtable.engine.core cimport Moves, Unseen
from cardtable.engine.rng cimport below


cdef class Policy:
    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        return 0

    cdef void play_out(self, State state, Rng* rng) noexcept nogil:
        pass

    cdef void check(self, State state) except *:
        if type(state) is not self.state_type:
            raise TypeError(f"{type(self).__name__} cannot play from a {type(state).__name__}")

    def move(self, Unseen unseen not None, uint64_t seed):
        """The packed move that this policy makes in the position behind `unseen`."""
        cdef Rng rng = Rng(seed)
        self.check(unseen.state)
        unseen.deal(&rng)
        return self.choose(unseen.state, &rng)

    def run_playouts(self, Unseen unseen not None, int count, uint64_t seed):
        """Deal and play out `count` times. Returns the sum of side 0's totals, as a signature."""
        cdef Rng rng = Rng(seed)
        cdef long long signature = 0
        self.check(unseen.state)
        with nogil:
            for _ in range(count):
                unseen.deal(&rng)
                self.play_out(unseen.state, &rng)
                signature += unseen.state.standing.totals[0]
        return signature


def random_move(Unseen unseen not None, uint64_t seed):
    """Any of the listed moves, packed."""
    cdef Rng rng = Rng(seed)
    cdef Moves moves
    unseen.deal(&rng)
    unseen.state.list_moves(&moves)
    return moves.items[below(&rng, moves.count)]
