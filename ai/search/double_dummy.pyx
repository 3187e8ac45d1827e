"""The last tricks of a deal for three or four, with every hand open.

Two sides play a zero-sum game, which alpha-beta solves. Three or four each play for their own lead over the rest, by
max-n (Luckhardt and Irani, 1986). Of cards that are worth the same and have no other card between them, one is tried.
"""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from cardtable.engine.bits cimport highest
from cardtable.engine.tricks.cards cimport Faces, faces_of, only, suit_of
from cardtable.engine.tricks.play cimport play_card, playable, points_of

cdef enum:
    UNBOUNDED = 1_000_000

cdef struct Ending:
    short taken[MAX_SEATS]
    uint8_t won[MAX_SEATS]
    int winner
    int leads[MAX_SEATS]


cdef inline void settle(const Tricks* tricks, const Stakes* stakes, Ending* ending) noexcept nogil:
    cdef int sides = min(tricks.rules.players, tricks.rules.side_mask + 1), total = 0, side, score
    memcpy(ending.taken, tricks.taken, sizeof(ending.taken))
    memcpy(ending.won, tricks.won, sizeof(ending.won))
    ending.winner = tricks.winner
    for side in range(sides):
        score = tricks.taken[side] + (stakes.for_a_trick[side] if tricks.won[side] else 0)
        score = -stakes.penalty if side == stakes.bidding_side and score < stakes.needed else score
        ending.leads[side], total = sides * score, total + score
    for side in range(sides):
        ending.leads[side] -= total


cdef inline Faces distinct_cards(const Tricks* tricks) noexcept nogil:
    cdef Faces legal = playable(tricks), rest = legal, others = only(tricks.winning_face) if tricks.size else 0
    cdef int seat, upper, lower
    if not legal & (legal - 1):
        return legal
    for seat in range(tricks.rules.players):
        others |= faces_of(tricks.hands[seat]) if seat != tricks.to_move else 0
    upper = highest(rest)
    rest ^= only(upper)
    while rest:
        lower = highest(rest)
        rest ^= only(lower)
        if suit_of(lower) == suit_of(upper) and points_of(&tricks.rules, lower) == points_of(&tricks.rules, upper):
            legal ^= 0 if others & (2 * only(upper) - only(lower)) else only(upper)
        upper = lower
    return legal


cdef void search(Tricks* tricks, const Stakes* stakes, int alpha, int beta, Ending* best) noexcept nogil:
    """It spoils `tricks`. The bounds are on side 0's lead, and count only if there are two sides."""
    cdef Faces cards
    cdef Tricks after
    cdef Ending ending
    while True:
        if not tricks.left:
            settle(tricks, stakes, best)
            return
        cards = distinct_cards(tricks)
        if cards & (cards - 1):
            break
        play_card(tricks, highest(cards))
    cdef int side = tricks.to_move & tricks.rules.side_mask, most = -UNBOUNDED
    while cards and alpha < beta:
        after = tricks[0]
        play_card(&after, highest(cards))
        cards ^= only(highest(cards))
        search(&after, stakes, alpha, beta, &ending)
        if ending.leads[side] > most:
            most, best[0] = ending.leads[side], ending
        if tricks.rules.side_mask == 1:
            alpha, beta = alpha if side else max(alpha, most), min(beta, -most) if side else beta


cdef void solve(Tricks* tricks, const Stakes* stakes) noexcept nogil:
    cdef Ending best
    search(tricks, stakes, -UNBOUNDED, UNBOUNDED, &best)
    memcpy(tricks.taken, best.taken, sizeof(best.taken))
    memcpy(tricks.won, best.won, sizeof(best.won))
    tricks.winner, tricks.left = best.winner, 0
