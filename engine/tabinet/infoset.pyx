"""Deals out the cards that a Tabinet position has not seen."""

from libc.string cimport memcpy

from cardtable.engine.bits cimport bit
from cardtable.engine.core cimport NOBODY, State, InfoSet, shuffle_unseen, seat_players
from cardtable.engine.rng cimport Rng
from cardtable.engine.tabinet.cards cimport PACK_SIZE
from cardtable.engine.tabinet.deal cimport TABLE_SIZE, Deal, deal_in, points
from cardtable.engine.tabinet.state cimport TabinetState, set_of, set_rules

from dataclasses import replace

from cardtable.engine.cards import CARD_ORDER
from cardtable.engine.position import require
from cardtable.engine.tabinet.position import check_position, unseen_in


cdef class TabinetInfoSet(InfoSet):
    cdef Deal known  # the deal, less the unseen cards
    cdef Deal* dealt

    def __cinit__(self, position, bint trusted=False):
        cdef Deal* known = &self.known
        unseen = unseen_in(position) if trusted else check_position(position)
        cdef TabinetState state = TabinetState.__new__(TabinetState)
        self.state, self.dealt, self.common = state, &state.deal, &self.known.standing

        seat_players(&known.standing, position.rules, position.players, position.deal_start)
        known.standing.to_move = position.to_move
        set_rules(known, position.rules)
        deal_in(known, sum([1 << side for side in position.dealt_out]))
        for seat, held in enumerate(position.hand_sizes):
            cards = position.hand if seat == position.seat else position.known_cards[seat]
            known.hands[seat] = set_of(cards)
            known.cards_in_hands += held
            for _ in range(held - len(cards)):
                self.unseen.holders[self.unseen.held] = seat
                self.unseen.held += 1
        for side, tablas in enumerate(position.tablas):
            known.piles[side] = set_of(position.piles[side])
            total = position.scores[side] + points(known, known.piles[side]) + tablas
            require(
                position.totals[side] == total,
                f"side {side}'s score, pile and tablas make a total of {total}, not {position.totals[side]}",
            )
            known.standing.totals[side] = total
            if tablas:
                known.tabla_side, known.tablas[side] = side, tablas
        known.table = set_of(position.table)
        known.refused = set_of(sum(position.known_cards, position.stock_bottom))
        known.last_capturer = NOBODY if position.last_capturer is None else position.last_capturer
        known.most_cards_side = NOBODY
        known.refusals_left = position.refusals_left
        known.scoreless_deals = position.scoreless_deals

        known.end = PACK_SIZE + len(position.stock_bottom)
        known.top = known.end - position.stock_size
        if known.refusals_left:
            for i, card in enumerate(position.table, known.top - TABLE_SIZE):
                known.stock[i] = CARD_ORDER[card]
        for i, card in enumerate(position.stock_bottom, known.end - len(position.stock_bottom)):
            known.stock[i] = CARD_ORDER[card]
        self.unseen.count = len(unseen)
        for i, card in enumerate(unseen):
            self.unseen.cards[i] = CARD_ORDER[card]

    cdef void remember(self, State state, position) except *:
        state.start = replace(state.start, out=position.dealt_out)

    cdef void determinize(self, Rng* rng) noexcept nogil:
        cdef Deal* dealt = self.dealt
        cdef int i
        dealt[0] = self.known
        shuffle_unseen(rng, &self.belief, &self.unseen)
        for i in range(self.unseen.held):
            dealt.hands[self.unseen.holders[i]] |= bit(self.unseen.cards[i])
        memcpy(&dealt.stock[dealt.top], &self.unseen.cards[self.unseen.held], self.unseen.count - self.unseen.held)
