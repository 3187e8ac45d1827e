# The contract between a game and the code that plays it. Nothing declared here
# allocates or needs the GIL, and nothing checks its arguments: see core.pyx for the checked face.

from libc.limits cimport INT_MIN
from libc.stdint cimport uint8_t, uint64_t

from cardtable.engine.rng cimport Rng, random_bits, shuffle

# Each game packs its moves its own way. A packed move is never stored or sent.
ctypedef uint64_t Move

cdef enum:
    MAX_SEATS = 4
    MAX_MOVES = 256
    MOST_MOVES_IN_A_DEAL = 256
    NOBODY = -1
    KITTY = MAX_SEATS  # holds the cards that lie face down and will not be drawn
    HOLDERS = KITTY + 1
    CARD_CODES = 64  # each game numbers its cards below this
    LARGEST_PACK = 128

# In the order of `Ending` in events.py.
cdef enum Ending:
    PLAYING = -1
    CLAIMED
    HIGHEST_SCORE
    EXACT_TARGET
    LAST_SIDE_LEFT
    DRAWN
    BID_OUT

cdef struct Moves:
    int count
    bint more  # there are legal moves beyond those listed
    Move items[MAX_MOVES]

# What every game keeps, at the head of its own state.
cdef struct Standing:
    int players
    int sides
    int side_mask  # a seat's side is seat & side_mask
    int target  # out of reach in a match of so many deals
    int par  # the target that the rules name, as a measure of scores
    int deals_left  # with this one, or 0 if there is no limit
    int dealer
    int to_move  # NOBODY once the deal or the match is over
    int out  # the sides that cannot win, as bits
    int winners  # sides, as bits
    Ending ending
    int scores[MAX_SEATS]
    int totals[MAX_SEATS]

# How much likelier each seat, and the kitty, is to hold each card than a fair shuffle would make it.
cdef struct Belief:
    bint in_use
    float odds[HOLDERS][CARD_CODES]

# The cards that a position has not seen. The first `held` go to the `holders`, and the rest to the stock.
cdef struct Unseen:
    int count
    int held
    uint8_t cards[LARGEST_PACK]
    uint8_t holders[LARGEST_PACK]


cdef class State:
    # One deal, with every card known.
    cdef Standing* standing
    cdef readonly object rules
    cdef readonly object start
    cdef readonly tuple exits  # in this deal

    cdef void list_moves(self, Moves* moves) noexcept nogil
    # Safe for any 64 bits.
    cdef bint allows(self, Move move) noexcept nogil
    # The move must be legal.
    cdef void apply(self, Move move) noexcept nogil
    # A legal move as a seat sees it: without its card, if that is hidden from the seat.
    cdef Move as_seen(self, Move move, int seat) noexcept nogil
    # Whether the scores straight after a legal move depend on cards that the seat to move cannot see.
    cdef bint is_gamble(self, Move move) noexcept nogil
    # Applies a legal move, notes what the seats learn from it, and returns the game's own events.
    cdef list perform(self, Move move)
    # Gives a new state of the same type all that the game itself keeps.
    cdef void copy_deal(self, State twin) except *
    cdef dict common_view(self, seat, tuple history)


cdef class InfoSet:
    # An information set: the deals that agree with one position.
    cdef readonly State state
    cdef Standing* common  # the head of the deal that each of them starts from, less the unseen cards
    cdef Belief belief
    cdef Unseen unseen  # for a game that uses `shuffle_unseen`

    # Makes `state` one of them, each as likely as any other unless the belief is in use.
    cdef void determinize(self, Rng* rng) noexcept nogil
    # Gives a copy of `state` what the seats remember, which a search does without.
    cdef void remember(self, State state, position) except *


# `kind(**common, **own)` for a frozen dataclass, several times sooner. Every field must be given.
cdef object assemble(kind, dict common, dict own)
# Raises TypeError unless `state` is of the game that `user` was written for.
cdef void require_game(State state, state_type, user) except *
cdef void seat_players(Standing* standing, rules, int players, start) except *


cdef inline void shuffle_unseen(Rng* rng, const Belief* belief, Unseen* unseen) noexcept nogil:
    cdef uint8_t* cards = unseen.cards
    cdef const uint8_t* holders = unseen.holders
    cdef int count = unseen.count, held = unseen.held
    if not belief.in_use:
        shuffle(rng, cards, count)
        return
    # Metropolis swaps, going on from the last deal.
    cdef float kept, swapped
    cdef uint64_t noise
    cdef int i, j
    for _ in range(2):
        for i in range(held):
            noise = random_bits(rng)
            j = (noise >> 32) * <uint64_t>count >> 32
            kept, swapped = belief.odds[holders[i]][cards[i]], belief.odds[holders[i]][cards[j]]
            if j < held:
                kept *= belief.odds[holders[j]][cards[j]]
                swapped *= belief.odds[holders[j]][cards[i]]
            j = j if kept * <int>(noise & 0xFFFF) <= swapped * 0x10000 else i
            cards[i], cards[j] = cards[j], cards[i]
    shuffle(rng, cards + held, count - held)


cdef inline int side_of(const Standing* standing, int seat) noexcept nogil:
    return seat & standing.side_mask


cdef inline int seat_after(const Standing* standing, int seat) noexcept nogil:
    return 0 if seat + 1 == standing.players else seat + 1


cdef inline bint is_out(const Standing* standing, int side) noexcept nogil:
    return (standing.out >> side) & 1


cdef inline int behind_by(const Standing* standing, int side) noexcept nogil:
    """How far a side's total is below that of the best other side still in."""
    cdef int other, best = INT_MIN
    for other in range(standing.sides):
        if other != side and not is_out(standing, other):
            best = max(best, standing.totals[other])
    return (0 if best == INT_MIN else best) - standing.totals[side]


cdef inline void finish(Standing* standing, int winners, Ending ending) noexcept nogil:
    standing.winners = winners
    standing.ending = ending
    standing.to_move = NOBODY


cdef inline int leaders(const Standing* standing) noexcept nogil:
    """The sides still in that have the highest total, as bits."""
    cdef int side, found = 0
    for side in range(standing.sides):
        found |= (not is_out(standing, side) and behind_by(standing, side) <= 0) << side
    return found


cdef inline void finish_if_last_deal(Standing* standing) noexcept nogil:
    """For a deal that has been scored. Sides that tie for the best score all win, unless no other is left."""
    if standing.deals_left != 1 or standing.ending != PLAYING:
        return
    if leaders(standing) | standing.out == (1 << standing.sides) - 1:
        finish(standing, 0, DRAWN)
    else:
        finish(standing, leaders(standing), HIGHEST_SCORE)


cdef inline float share_of_win(const Standing* standing, int side) noexcept nogil:
    """For a match that is over."""
    return 0.5 if standing.ending == DRAWN and not is_out(standing, side) else (standing.winners >> side) & 1


cdef inline void put_out(Standing* standing, int side) noexcept nogil:
    standing.out |= 1 << side
    cdef int left = ((1 << standing.sides) - 1) & ~standing.out
    if not left & (left - 1):
        finish(standing, left, LAST_SIDE_LEFT)
