"""Two ways to play Tabinet without searching."""

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from cardtable.ai.search.policy cimport Policy
from cardtable.ai.processor cimport WideVoid, deposits_quickly
from cardtable.ai.tabinet.sweeps cimport Sweeps, quick_sweep, tabulate
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport MAX_SEATS, NOBODY, Move, Moves, State, is_out, side_of
from cardtable.engine.rng cimport Rng, below, pick, shuffle_set
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport HIGHEST_VALUE, Cards, low_sum, played_value, table_value
from cardtable.engine.tabinet.deal cimport (
    MOST_CARDS,
    MOST_CARDS_POINTS,
    Deal,
    apply,
    capture_of,
    card_of,
    list_moves,
    make_tabla,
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


cdef inline int heuristic_value(const Deal* deal, int card, Cards capture, int table_sum) noexcept nogil:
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
            value = heuristic_value(deal, card_of(move), capture_of(move), table_sum) + below(rng, NOISE)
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
        value = heuristic_value(deal, card, capture, table_sum) + below(rng, NOISE)
        if capture:
            most_gained = max(most_gained, points(deal, deal.table | bit(card)) + 1 + MOST_CARDS_POINTS)
        if value > best_value:
            best, best_value = play_of(card, capture), value
    if not most_gained:
        return refusal() if deal.refusals_left else best
    if deal.standing.totals[side] + most_gained >= deal.options.limit and not is_out(&deal.standing, side):
        return careful_move(deal, side, table_sum, rng)
    return best


cdef Sweeps SWEEPS
tabulate(&SWEEPS)


cdef inline int next_card(uint64_t* orders, int seat) noexcept nogil:
    cdef int card = orders[seat] >> 56
    orders[seat] <<= 8
    return card


cdef inline void play_all_but_one(Deal* deal, uint64_t* orders, bint depositing) noexcept nogil:
    """As `play` would, for hands that cannot take a side to the target, so that the points can wait until the end."""
    cdef Cards taken[MAX_SEATS]
    cdef Cards table = deal.table, capture, took
    cdef int seat = deal.standing.to_move, last = deal.last_capturer, side, card
    memset(taken, 0, sizeof(taken))
    for _ in range(deal.cards_in_hands - 1):
        card, side = next_card(orders, seat), side_of(&deal.standing, seat)
        capture = quick_sweep(&SWEEPS, table, card, depositing)
        took = <int64_t>-capture >> 63  # a mask, since a branch could not be predicted
        table = (table ^ capture) | bit(card) & ~took
        taken[side] |= capture | bit(card) & took
        last ^= (last ^ side) & <int>took
        if not table:
            deal.standing.totals[side] += make_tabla(deal, side)
        seat = deal.next_seat[seat]
    memset(deal.hands, 0, sizeof(deal.hands))
    deal.hands[seat] = bit(orders[seat] >> 56)
    for side in range(deal.standing.sides):
        deal.piles[side] |= taken[side]
        deal.standing.totals[side] += points(deal, taken[side])
    deal.table, deal.standing.to_move, deal.last_capturer, deal.cards_in_hands = table, seat, last, 1


cdef inline void play_out(Deal* deal, Rng* shared_rng, bint depositing) noexcept nogil:
    cdef Rng rng = shared_rng[0]  # a copy, which can stay in a register
    cdef uint64_t orders[MAX_SEATS]  # shuffling a hand is the same as picking each card, and is quicker
    cdef Cards in_play
    cdef int seat, card, highest
    while deal.standing.to_move != NOBODY:
        in_play, highest = deal.table, 0
        for seat in range(deal.standing.players):
            orders[seat] = shuffle_set(&rng, deal.hands[seat])
            in_play |= deal.hands[seat]
            highest = max(highest, deal.standing.totals[side_of(&deal.standing, seat)])
        if highest + points(deal, in_play) + deal.cards_in_hands < deal.options.limit:
            play_all_but_one(deal, orders, depositing)
        for _ in range(deal.cards_in_hands):
            if deal.standing.to_move == NOBODY:
                break
            card = next_card(orders, deal.standing.to_move)
            play(deal, card, quick_sweep(&SWEEPS, deal.table, card, depositing))
    shared_rng[0] = rng


cdef WideVoid play_out_wide(Deal* deal, Rng* rng) noexcept nogil:
    play_out(deal, rng, True)


cdef class Plain(Policy):
    """A random card, taking what it can. This is part of the fixed baseline: never make it smarter."""

    def __cinit__(self):
        self.state_type = TabinetState

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        cdef Deal* deal = &(<TabinetState>state).deal
        cdef int card = pick(rng, deal.hands[deal.standing.to_move])
        return play_of(card, sweep(deal.table, played_value(card)))

    cdef void play_out(self, State state, Rng* rng) noexcept nogil:
        if deposits_quickly:
            play_out_wide(&(<TabinetState>state).deal, rng)
        else:
            play_out(&(<TabinetState>state).deal, rng, False)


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
