"""Stepping through a deal of Tabinet, for the learned bots."""

from libc.stdint cimport uint64_t

from cardtable.ai.search.simulator cimport Pile, Simulator
from cardtable.ai.tabinet.distinct_moves cimport list_distinct
from cardtable.engine.bits cimport size
from cardtable.engine.core cimport Moves, Standing
from cardtable.engine.rng cimport scramble
from cardtable.engine.tabinet.cards cimport PACK_SIZE
from cardtable.engine.tabinet.deal cimport HAND_SIZE, Deal
from cardtable.engine.tabinet.state cimport TabinetState


cdef class TabinetSimulator(Simulator):
    def __cinit__(self):
        self.state_type, self.deal_size = TabinetState, sizeof(Deal)

    cdef Pile face_down(self, Standing* head) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        return Pile(&deal.stock[deal.top], min(deal.end, <int>PACK_SIZE) - deal.top)

    cdef void list_distinct_moves(self, const Standing* deal, bint thorough, Moves* moves) noexcept nogil:
        list_distinct(<const Deal*>deal, thorough, moves)

    cdef bint reached_horizon(self, const Standing* head, int moves_made, int horizon) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        return moves_made >= horizon - 2 * (deal.cards_in_hands == HAND_SIZE * deal.seats_dealt_in)

    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil:
        return (<const Deal*>deal).hands[deal.to_move]

    cdef int open_cards(self, const Standing* head) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        return deal.cards_in_hands if deal.seats_dealt_in == head.sides == 2 and deal.top == deal.end else 0

    cdef uint64_t ending_key(self, const Standing* head) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        cdef uint64_t rest = (deal.last_capturer + 1) | deal.tablas[0] << 2 | deal.tablas[1] << 8
        rest |= size(deal.piles[0]) << 14 | <uint64_t>head.totals[0] << 20 | <uint64_t>head.totals[1] << 42
        return scramble(scramble(scramble(deal.hands[0] | deal.hands[1]) + deal.table) + rest)
