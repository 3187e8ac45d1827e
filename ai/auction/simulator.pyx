"""Stepping through a deal of an auction game, for the learned bots."""

from libc.stdint cimport uint64_t

from cardtable.ai.auction.reading cimport stir_by_bids
from cardtable.ai.auction.sensible cimport list_sensible_moves
from cardtable.ai.processor cimport WideVoid, wide
from cardtable.ai.search.double_dummy cimport Stakes, solve
from cardtable.ai.search.simulator cimport Simulator
from cardtable.engine.auction.layout cimport BIDDING, POINTS, TRICKS, Deal
from cardtable.engine.auction.scoring cimport bidding_side, end_play, meld_of, penalty_for_set, points_in
from cardtable.engine.auction.state cimport AuctionState
from cardtable.engine.core cimport Moves, Standing, State
from cardtable.engine.rng cimport Rng, scramble
from cardtable.engine.tricks.cards cimport LAYERS


cdef WideVoid stir_wide(Deal* deal, Rng* rng) noexcept nogil:
    stir_by_bids(deal, rng)


cdef class AuctionSimulator(Simulator):
    def __cinit__(self, description):
        if self.state_type is not AuctionState:
            raise TypeError("the description is not of the auction games")
        self.stride, self.negligible_gap = 20, 20

    cdef bint stir(self, Standing* head, Rng* rng) noexcept nogil:
        if (<Deal*>head).phase != BIDDING:
            return False
        if wide:
            stir_wide(<Deal*>head, rng)
        else:
            stir_by_bids(<Deal*>head, rng)
        return True

    cdef float trust(self, const Standing* head) noexcept nogil:
        """A deal shows little of what a bid is worth, since the bid is either made or lost."""
        cdef const Deal* deal = <const Deal*>head
        return 30 if deal.phase == BIDDING else 1 if deal.phase == TRICKS else 3

    cdef void list_distinct_moves(self, State state, bint thorough, Moves* moves) noexcept nogil:
        list_sensible_moves(<const Deal*>state.standing, moves)

    cdef bint reached_horizon(self, const Standing* head, int moves_made, int horizon) noexcept nogil:
        """The value is at its best between two tricks."""
        cdef const Deal* deal = <const Deal*>head
        return moves_made >= horizon and deal.phase == TRICKS and not deal.tricks.size

    cdef bint finish(self, State state, int most_tricks) noexcept nogil:
        cdef Deal* deal = <Deal*>state.standing
        cdef Stakes stakes
        cdef int side
        if deal.tricks.left > most_tricks or deal.contract != POINTS:
            return False
        for side in range(deal.standing.sides):
            stakes.for_a_trick[side] = meld_of(deal, side)
        stakes.bidding_side, stakes.needed, stakes.penalty = bidding_side(deal), deal.bid, penalty_for_set(deal)
        stakes.for_a_trick[stakes.bidding_side] += points_in(&deal.tricks.rules, deal.buried)
        solve(&deal.tricks, &stakes)
        end_play(deal)
        return True

    cdef uint64_t hand_to_move(self, const Standing* head) noexcept nogil:
        cdef uint64_t key = 0
        cdef int layer
        for layer in range(LAYERS):
            key = scramble(key + (<const Deal*>head).tricks.hands[head.to_move].layers[layer])
        return key
