"""Two ways to play Tabinet without searching."""

from libc.stdint cimport uint8_t

from cardtable.ai.policy cimport Policy
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport MAX_SEATS, NOBODY, Move, Moves, State, is_out, side_of
from cardtable.engine.rng cimport Rng, below, pick, shuffle_set
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport HIGHEST_VALUE, Cards, low_sum, played_value, table_value
from cardtable.engine.tabinet.deal cimport (
    HAND_SIZE,
    MOST_CARDS,
    MOST_CARDS_POINTS,
    Deal,
    apply,
    capture_of,
    card_of,
    list_moves,
    play,
    play_of,
    points,
    refusal,
)
from cardtable.engine.tabinet.state cimport TabinetState

# The greedy policy's scale.
cdef enum:
    POINT = 40
    CARD = 8
    POINT_LEFT_OUT = 12  # for putting a point on the table
    TABLA_LEFT_OPEN = 20  # for leaving a table that one card could add up to
    NOISE = 4
    HEADING_FOR_A_BURN = 2000
    DECISIVE = 100000


cdef inline int merit(const Deal* deal, int card, Cards capture, int table_sum) noexcept nogil:
    """How good a move looks when the target is far off. `table_sum` is the table's `low_sum`."""
    cdef int value
    if not capture:
        value = -POINT_LEFT_OUT * points(deal, bit(card))
        return value - TABLA_LEFT_OPEN * (table_sum + table_value(card) <= HIGHEST_VALUE)
    value = POINT * points(deal, capture | bit(card)) + CARD * (size(capture) + 1)
    if capture == deal.table:
        return value + POINT
    return value - TABLA_LEFT_OPEN * (table_sum - low_sum(capture) <= HIGHEST_VALUE)


cdef inline int consequence(const Deal* deal, Move move, int side) noexcept nogil:
    """Whether a move wins, burns, or takes so many cards that the points for them would burn."""
    cdef Deal after = deal[0]
    apply(&after, move)
    if is_out(&after.standing, side):
        return -DECISIVE
    if (after.standing.winners >> side) & 1:
        return DECISIVE
    if after.standing.to_move == NOBODY or size(after.piles[side]) < MOST_CARDS:
        return 0
    return -HEADING_FOR_A_BURN * (after.standing.totals[side] + MOST_CARDS_POINTS > deal.options.limit)


cdef Move careful_move(const Deal* deal, int side, int table_sum, Rng* rng) noexcept nogil:
    """Near the target a smaller capture, or none, may be best, so every listed move is tried."""
    cdef Moves moves
    cdef Move move, best = 0
    cdef int i, value, best_value = -2 * DECISIVE
    list_moves(deal, &moves)
    for i in range(moves.count):
        move = moves.items[i]
        if move != refusal():
            value = merit(deal, card_of(move), capture_of(move), table_sum) + below(rng, NOISE)
            if capture_of(move) or deal.cards_in_hands == 1:
                value += consequence(deal, move, side)
            if value > best_value:
                best, best_value = move, value
    return best


cdef inline Move greedy_move(const Deal* deal, Rng* rng) noexcept nogil:
    cdef Cards hand = deal.hands[deal.standing.to_move], capture
    cdef int side = side_of(&deal.standing, deal.standing.to_move)
    cdef int table_sum = low_sum(deal.table), card, value, best_value = -DECISIVE, most_gained = 0
    cdef Move best = 0
    while hand:
        card = lowest(hand)
        hand &= hand - 1
        capture = sweep(deal.table, played_value(card))
        value = merit(deal, card, capture, table_sum) + below(rng, NOISE)
        if capture:
            most_gained = max(most_gained, points(deal, deal.table | bit(card)) + 1 + MOST_CARDS_POINTS)
        if value > best_value:
            best, best_value = play_of(card, capture), value
    if not most_gained:
        return refusal() if deal.refusals_left else best
    if deal.standing.totals[side] + most_gained >= deal.options.limit and not is_out(&deal.standing, side):
        return careful_move(deal, side, table_sum, rng)
    return best


cdef class Plain(Policy):
    """A random card, taking what it can. This is part of the fixed baseline: never make it smarter."""

    def __cinit__(self):
        self.state_type = TabinetState

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        cdef Deal* deal = &(<TabinetState>state).deal
        cdef int card = pick(rng, deal.hands[deal.standing.to_move])
        return play_of(card, sweep(deal.table, played_value(card)))

    cdef void play_out(self, State state, Rng* rng) noexcept nogil:
        cdef Deal* deal = &(<TabinetState>state).deal
        cdef uint8_t orders[MAX_SEATS][HAND_SIZE]
        cdef int held[MAX_SEATS]
        cdef int seat, card
        # Shuffling each hand and playing it in order is the same as picking each card, and is quicker.
        while deal.standing.to_move != NOBODY:
            for seat in range(deal.standing.players):
                held[seat] = shuffle_set(rng, deal.hands[seat], orders[seat])
            for _ in range(deal.cards_in_hands):
                seat = deal.standing.to_move
                if seat == NOBODY:
                    break
                held[seat] -= 1
                card = orders[seat][held[seat]]
                play(deal, card, sweep(deal.table, played_value(card)))


cdef class Greedy(Policy):
    """The best capture, a safe discard, and never a burn by choice."""

    def __cinit__(self):
        self.state_type = TabinetState

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        return greedy_move(&(<TabinetState>state).deal, rng)

    cdef void play_out(self, State state, Rng* rng) noexcept nogil:
        cdef Deal* deal = &(<TabinetState>state).deal
        while deal.standing.to_move != NOBODY:
            apply(deal, greedy_move(deal, rng))
