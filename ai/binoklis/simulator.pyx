"""Stepping through a deal of Binoklis, for the learned bots."""

from libc.stdint cimport uint64_t

from cardtable.ai.search.simulator cimport Pile, Simulator
from cardtable.engine.binoklis.cards cimport plus, without
from cardtable.engine.binoklis.clues cimport apply_with_clues
from cardtable.engine.binoklis.deal cimport CLAIM, apply, list_moves, may_claim
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.state cimport BinoklisState
from cardtable.engine.bits cimport bit
from cardtable.engine.core cimport Move, Moves, Standing, State, seat_after

cdef enum:
    HORIZON_WITHOUT_STOCK = 24  # no draws add noise, and the value network is poor at several hands' tricks


cdef class BinoklisSimulator(Simulator):
    def __cinit__(self):
        self.state_type, self.deal_size = BinoklisState, sizeof(Deal)

    cdef void advance(self, State state, Move move) noexcept nogil:
        """A seat draws the same card whoever wins the trick, which is fair since nobody knows the stock's order."""
        cdef Deal* deal = <Deal*>state.standing
        cdef int top = deal.stock_size - 1, seat, steps
        if deal.standing.players == 2:  # then the features have no use for clues
            apply(deal, move)
        else:
            apply_with_clues(deal, move)
        if 0 < deal.stock_size <= top:
            seat = deal.standing.to_move
            for steps in range(deal.standing.players):
                deal.hands[seat] = plus(without(deal.hands[seat], deal.stock[top - steps]), bit(deal.stock[top - seat]))
                seat = seat_after(&deal.standing, seat)

    cdef Pile face_down(self, Standing* head) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        return Pile(&deal.stock[1], max(0, deal.stock_size - 1))

    cdef void list_distinct_moves(self, const Standing* deal, bint thorough, Moves* moves) noexcept nogil:
        if may_claim(<const Deal*>deal) and not thorough:
            moves.count, moves.more, moves.items[0] = 1, False, CLAIM
        else:
            list_moves(<const Deal*>deal, moves)

    cdef bint reached_horizon(self, const Standing* head, int moves_made, int horizon) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        if head.players > 2 and not deal.stock_size:
            horizon = max(horizon, <int>HORIZON_WITHOUT_STOCK)
        return moves_made >= horizon and not deal.trick_size

    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil:
        return (<const Deal*>deal).hands[deal.to_move]

    cdef int open_cards(self, const Standing* head) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        return 2 * deal.tricks_left - deal.trick_size if head.players == 2 and not deal.stock_size else 0
