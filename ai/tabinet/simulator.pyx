"""Stepping through a deal of Tabinet, for the learned bots."""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from cardtable.ai.nn.features cimport History
from cardtable.ai.search.simulator cimport Pile, Simulator, add_holding, shuffle_with_stock
from cardtable.ai.tabinet.distinct_moves cimport list_distinct
from cardtable.ai.tabinet.summaries cimport hand_size_dealt, seat_before
from cardtable.ai.tabinet.sums cimport Takers, sums_of, takers_of
from cardtable.engine.bits cimport bit, size
from cardtable.engine.core cimport Belief, Move, Moves, Standing, State, Unseen
from cardtable.engine.rng cimport Rng, scramble
from cardtable.engine.tabinet.cards cimport PACK_SIZE, Cards
from cardtable.engine.tabinet.deal cimport HAND_SIZE, Clues, Deal, apply, capture_of, card_of, points, refusal
from cardtable.engine.tabinet.state cimport TabinetState


cdef inline void note_play(const Deal* deal, Clues* clues, Cards table, Move move) noexcept nogil:
    """`table` is as it was before the play."""
    cdef Takers takers = takers_of(sums_of(deal, table))
    cdef Cards capture = capture_of(move)
    cdef int gained = points(deal, capture | bit(card_of(move))) if capture else 0
    clues.passed_up |= 0 if capture else takers.any
    clues.laid |= 0 if capture else bit(card_of(move))
    if gained < 3 and capture != table:
        clues.passed_up_points |= takers.three if gained == 2 else takers.two if gained else takers.one


cdef class TabinetSimulator(Simulator):
    def __cinit__(self, description):
        if self.state_type is not TabinetState:
            raise TypeError("the description is not of Tabinet")

    cdef void read_clues(self, Standing* head, const History* history) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        cdef Cards table = deal.table
        cdef int played = hand_size_dealt(deal) * deal.seats_dealt_in - deal.cards_in_hands, seat = head.to_move, i
        for i in range(history.count - 1, max(0, history.count - played) - 1, -1):
            if history.moves[i] == refusal():
                break
            seat = seat_before(deal, seat)
            table ^= capture_of(history.moves[i]) or bit(card_of(history.moves[i]))
            note_play(deal, &deal.clues[seat], table, history.moves[i])

    cdef void advance(self, State state, Move move) noexcept nogil:
        cdef Deal* deal = <Deal*>state.standing
        if deal.cards_in_hands == 1:
            memset(deal.clues, 0, sizeof(deal.clues))
        elif move != refusal():
            note_play(deal, &deal.clues[deal.standing.to_move], deal.table, move)
        apply(deal, move)

    cdef Pile face_down(self, Standing* head) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        return Pile(&deal.stock[deal.top], max(0, min(deal.end, <int>PACK_SIZE) - deal.top))

    cdef void redeal(self, Standing* head, const Belief* belief, Rng* rng) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        cdef Unseen unseen
        cdef int i
        unseen.held = 0
        for i in range(head.players):
            if i != head.to_move:
                add_holding(&unseen, i, deal.hands[i] & ~deal.refused)
                deal.hands[i] &= deal.refused
        shuffle_with_stock(rng, belief, &unseen, self.face_down(head))
        for i in range(unseen.held):
            deal.hands[unseen.holders[i]] |= bit(unseen.cards[i])

    cdef void list_distinct_moves(self, State state, bint thorough, Moves* moves) noexcept nogil:
        list_distinct(<const Deal*>state.standing, thorough, moves)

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
