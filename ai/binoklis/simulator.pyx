"""Stepping through a deal of Binoklis, for the learned bots."""

from libc.stdint cimport uint64_t

from cardtable.ai.binoklis.history cimport SeatHistory, read_seat
from cardtable.ai.binoklis.open_tricks cimport finish_openly, only_points_are_at_stake
from cardtable.ai.nn.features cimport History
from cardtable.ai.search.simulator cimport Pile, Simulator, add_holding, shuffle_with_stock
from cardtable.engine.binoklis.cards cimport Cards, minus, once, plus, twice, without
from cardtable.engine.binoklis.clues cimport apply_with_clues, known_to_hold
from cardtable.engine.binoklis.deal cimport CLAIM, DECLARE, DRAW, list_moves, may_claim
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport TRUE_MELDS
from cardtable.engine.binoklis.state cimport BinoklisState
from cardtable.engine.bits cimport bit
from cardtable.engine.core cimport Belief, Move, Moves, Standing, State, Unseen, seat_after
from cardtable.engine.rng cimport Rng

cdef enum:
    HORIZON_WITHOUT_STOCK = 24  # no draws add noise, and the value network is poor at several hands' tricks


cdef class BinoklisSimulator(Simulator):
    def __cinit__(self, description):
        if self.state_type is not BinoklisState:
            raise TypeError("the description is not of Binoklis")

    cdef void read_clues(self, Standing* head, const History* history) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        cdef SeatHistory past
        cdef int seat
        for seat in range(head.players):
            read_seat(deal, history, seat, &past)
            deal.clues[seat].passed_at = deal.tricks_left + past.passed if past.passed >= 0 else 0

    cdef void advance(self, State state, Move move) noexcept nogil:
        """A seat draws the same card whoever wins the trick, which is fair since nobody knows the stock's order."""
        cdef Deal* deal = <Deal*>state.standing
        cdef int top = deal.stock_size - 1, seat, steps
        if deal.declarable & TRUE_MELDS and (move < DECLARE or move == DRAW):
            deal.clues[deal.standing.to_move].passed_at = deal.tricks_left
        apply_with_clues(deal, move)
        if 0 < deal.stock_size <= top:
            seat = deal.standing.to_move
            for steps in range(deal.standing.players):
                deal.hands[seat] = plus(without(deal.hands[seat], deal.stock[top - steps]), bit(deal.stock[top - seat]))
                seat = seat_after(&deal.standing, seat)

    cdef Pile face_down(self, Standing* head) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        return Pile(&deal.stock[1], max(0, deal.stock_size - 1))

    cdef void redeal(self, Standing* head, const Belief* belief, Rng* rng) noexcept nogil:
        """Once the stock is gone, suits may have been shown out, and the hands stay as they are."""
        cdef Deal* deal = <Deal*>head
        cdef Unseen unseen
        cdef Cards hidden
        cdef int i
        unseen.held = 0
        for i in range(head.players if deal.stock_size else 0):
            if i != head.to_move:
                hidden, deal.hands[i] = minus(deal.hands[i], known_to_hold(deal, i)), known_to_hold(deal, i)
                add_holding(&unseen, i, once(hidden))
                add_holding(&unseen, i, twice(hidden))
        shuffle_with_stock(rng, belief, &unseen, self.face_down(head))
        for i in range(unseen.held):
            deal.hands[unseen.holders[i]] = plus(deal.hands[unseen.holders[i]], bit(unseen.cards[i]))

    cdef void list_distinct_moves(self, State state, bint thorough, Moves* moves) noexcept nogil:
        cdef const Deal* deal = <const Deal*>state.standing
        if may_claim(deal) and not thorough:
            moves.count, moves.more, moves.items[0] = 1, False, CLAIM
        else:
            list_moves(deal, moves)

    cdef bint reached_horizon(self, const Standing* head, int moves_made, int horizon) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        if head.players > 2 and not deal.stock_size:
            horizon = max(horizon, <int>HORIZON_WITHOUT_STOCK)
        return moves_made >= horizon and not deal.trick_size

    cdef bint finish(self, State state, int most_tricks) noexcept nogil:
        """Four sides leave the solver nothing to prune, so it takes a trick less."""
        cdef Deal* deal = <Deal*>state.standing
        if deal.standing.players == 2 or deal.tricks_left + (deal.standing.sides == 4) > most_tricks:
            return False
        if not only_points_are_at_stake(deal):
            return False
        finish_openly(deal)
        return True

    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil:
        return (<const Deal*>deal).hands[deal.to_move]

    cdef int open_cards(self, const Standing* head) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        return 2 * deal.tricks_left - deal.trick_size if head.players == 2 and not deal.stock_size else 0
