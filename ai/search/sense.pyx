"""The contract in sense.pxd, for a game in which no move is a blunder unless it loses at once."""

from libc.string cimport memcpy, memset

from cardtable.ai.description cimport DealCopy
from cardtable.engine.core cimport is_out, side_of


cdef class CardSense:
    def __cinit__(self):
        self.state_type = State

    cdef void find_faults(self, const Standing* deal, const Moves* moves, bint for_points, int* faults) noexcept nogil:
        memset(faults, 0, moves.count * sizeof(int))

    cdef int appeal(self, const Standing* deal, Move move) noexcept nogil:
        return 0

    cdef void forget(self, Standing* deal, float share, Rng* rng) noexcept nogil:
        pass

    cdef void judge(
        self, Simulator simulator, State state, const Moves* moves, bint for_points, int* faults
    ) noexcept nogil:
        cdef Standing* deal = state.standing
        cdef DealCopy before
        cdef int side = side_of(deal, deal.to_move), i
        self.find_faults(deal, moves, for_points, faults)
        if is_out(deal, side):
            return
        memcpy(&before, deal, simulator.deal_size)
        for i in range(moves.count):
            if state.is_gamble(moves.items[i]):
                continue
            state.apply(moves.items[i])
            if deal.winners == 1 << side:
                faults[i] = WINS_NOW
            elif is_out(deal, side):
                faults[i] = LOSES_NOW
            memcpy(deal, &before, simulator.deal_size)
