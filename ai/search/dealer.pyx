"""Deals the unseen cards out for a search, by the belief.

A search has few deals, so they are balanced by herding. A card that has just gone to a seat grows less likely to, and
recovers at the rate at which it should go there. So after a few deals, each has gone there about as often as it should.
"""

from libc.math cimport expf

from cardtable.ai.search.constants cimport HERDING
from cardtable.engine.core cimport LARGEST_PACK, Unseen

cdef float FATIGUE = expf(-HERDING)
cdef float LONGEST_ODDS = 1e6


cdef class Dealer:
    """For an information set whose belief is in use, which it goes on to change."""

    def __cinit__(self, InfoSet info_set not None):
        self.info_set = info_set
        for seat in range(HOLDERS):
            self.set_recovery(seat)

    cdef void set_recovery(self, int seat) noexcept nogil:
        cdef const Unseen* unseen = &self.info_set.unseen
        cdef const float* odds = self.info_set.belief.odds[seat]
        cdef float chances[LARGEST_PACK]
        cdef float total = 1
        cdef int held = 0, i
        for i in range(CARD_CODES):
            self.recovery[seat][i] = 1
        for i in range(unseen.held):
            held += unseen.holders[i] == seat
        if not held:
            return
        self.holders |= 1 << seat
        cdef float scale = held / <float>max(1, unseen.count - held)
        for _ in range(4):  # until the chances add up to about the size of the hand
            total = 0
            for i in range(unseen.count):
                chances[i] = 1 - 1 / (1 + scale * odds[unseen.cards[i]])
                total += chances[i]
            scale *= held / total
        for i in range(unseen.count):
            self.recovery[seat][unseen.cards[i]] *= expf(HERDING * chances[i] * held / total)

    cdef void deal(self, Rng* rng) noexcept nogil:
        cdef const Unseen* unseen = &self.info_set.unseen
        cdef float* odds
        cdef int seat, i
        self.info_set.determinize(rng)
        for i in range(unseen.held):
            odds = self.info_set.belief.odds[unseen.holders[i]]
            odds[unseen.cards[i]] *= FATIGUE
        for seat in range(HOLDERS):
            if not (self.holders >> seat) & 1:
                continue
            odds = self.info_set.belief.odds[seat]
            for i in range(CARD_CODES):
                odds[i] = max(1 / LONGEST_ODDS, min(odds[i] * self.recovery[seat][i], LONGEST_ODDS))
