"""The blunders of Tabinet, and a beginner's way of playing it."""

from libc.string cimport memset

from cardtable.ai.search.sense cimport CardSense
from cardtable.ai.tabinet.summaries cimport must_be_exact, same_rank, still_out
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport MAX_MOVES, Move, Moves, Standing, is_out, side_of
from cardtable.engine.rng cimport Rng, fraction, pick
from cardtable.engine.tabinet.captures cimport able_to_capture
from cardtable.engine.tabinet.cards cimport Cards
from cardtable.engine.tabinet.deal cimport Deal, apply, capture_of, card_of, points, points_due, refusal
from cardtable.engine.tabinet.state cimport TabinetState

# Faults add up, and each is worse than all those before it together.
cdef enum:
    NOT_FOR_POINTS = 1
    PASSES_UP_POINTS = 2
    HEADS_FOR_A_BURN = 4

cdef enum:
    MANY_POINTS = 3
    ROOM_TO_SPARE = 8  # any nearer to an exact target, there may be good reason to take less
    CARDS_IN_A_PLAIN_SUM = 2

cdef struct Outcome:
    int gained
    int room  # left below an exact target, once the points that are due have come


cdef Outcome outcome_of(const Deal* deal, Move move) noexcept nogil:
    cdef int side = side_of(&deal.standing, deal.standing.to_move)
    cdef Deal after = deal[0]
    apply(&after, move)
    cdef Cards capture = capture_of(move)
    cdef int gained = points(deal, capture | bit(card_of(move))) + (capture == deal.table) if capture else 0
    if not must_be_exact(deal) or is_out(&deal.standing, side):
        return Outcome(gained, ROOM_TO_SPARE)
    return Outcome(gained, deal.standing.target - after.standing.totals[side] - points_due(&after, side))


cdef inline bint is_obvious(Move move) noexcept nogil:
    """It takes cards of its own rank, and at most one sum of two."""
    return size(capture_of(move) & ~same_rank(card_of(move))) <= CARDS_IN_A_PLAIN_SUM


cdef class TabinetSense(CardSense):
    def __cinit__(self):
        self.state_type = TabinetState

    cdef void find_faults(self, const Standing* head, const Moves* moves, bint for_points, int* faults) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        cdef Outcome outcomes[MAX_MOVES]
        cdef Cards able = able_to_capture(deal.hands[head.to_move], deal.table)
        cdef Cards scoring = 0  # the cards with an obvious capture that scores
        cdef int most_obvious = 0, most = 0, i
        cdef Move plain_best = 0  # an obvious capture that scores `most_obvious`
        cdef Move move
        cdef Cards laid
        for i in range(moves.count):
            move = moves.items[i]
            outcomes[i] = outcome_of(deal, move)
            if outcomes[i].room >= 0:
                most = max(most, outcomes[i].gained)
            if outcomes[i].room >= ROOM_TO_SPARE and outcomes[i].gained and is_obvious(move):
                if outcomes[i].gained > most_obvious:
                    most_obvious, plain_best = outcomes[i].gained, move
                scoring |= bit(card_of(move))
        for i in range(moves.count):
            move = moves.items[i]
            laid = 0 if move == refusal() or capture_of(move) else bit(card_of(move))
            faults[i] = HEADS_FOR_A_BURN * (outcomes[i].room < 0)
            if outcomes[i].gained + MANY_POINTS <= most_obvious or laid & scoring:
                faults[i] |= PASSES_UP_POINTS
            if for_points and (2 * outcomes[i].gained < most or outcomes[i].gained + 1 < most or laid & able):
                faults[i] |= NOT_FOR_POINTS
            if for_points and outcomes[i].gained < most_obvious and card_of(move) == card_of(plain_best):
                faults[i] |= NOT_FOR_POINTS

    cdef int appeal(self, const Standing* head, Move move) noexcept nogil:
        """It takes one group at a time, and a pair before a sum. Or it lays any card that can take nothing."""
        cdef const Deal* deal = <const Deal*>head
        if move == refusal():
            return -1000
        cdef Cards card = bit(card_of(move)), capture = capture_of(move)
        if not capture:
            return -500 if able_to_capture(card, deal.table) else 0
        if not capture & ~same_rank(card_of(move)):
            return 200 + 5 * points(deal, capture | card) + size(capture)
        if size(capture) == CARDS_IN_A_PLAIN_SUM:
            return 100 + points(deal, capture | card)
        return -100 - size(capture)

    cdef void forget(self, Standing* head, float share, Rng* rng) noexcept nogil:
        """A forgotten card changes places with one that is still to come."""
        cdef Deal* deal = <Deal*>head
        cdef Cards hidden = still_out(deal, head.to_move), rest, swapped
        cdef int side
        for side in range(head.sides):
            rest = deal.piles[side]
            while rest and hidden:
                if fraction(rng) < share:
                    swapped = bit(pick(rng, hidden))
                    hidden ^= swapped
                    deal.piles[side] ^= swapped | bit(lowest(rest))
                rest &= rest - 1
        if fraction(rng) < share:
            memset(deal.clues, 0, sizeof(deal.clues))
