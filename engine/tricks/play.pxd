# The play of the hands when there is no stock: follow suit, or else trump, and beat the trick if the rules say so.

from libc.stdint cimport uint8_t, uint32_t

from cardtable.engine.core cimport MAX_SEATS
from cardtable.engine.tricks.cards cimport Cards, Faces, above, faces_of, rank_of, remove, suit_of, whole_suit

cdef enum MustBeat:
    NEVER, TRUMP_LEADS, ALWAYS

cdef struct TrickRules:
    uint32_t points_by_rank  # four bits for each
    uint8_t last_trick_points
    uint8_t must_beat
    uint8_t spares_partner  # a partner's card need not be beaten
    uint8_t players
    uint8_t side_mask

cdef struct Tricks:
    Cards hands[MAX_SEATS]
    TrickRules rules
    Faces trumps  # none, in a contract that has none
    int to_move
    int left  # the one being played included
    # The trick being played. Once it ends, its cards and its winner stay until the next lead.
    int size
    int points
    int winner
    int winning_face
    uint8_t cards[MAX_SEATS]
    short taken[MAX_SEATS]  # trick points, by side
    uint8_t won[MAX_SEATS]  # tricks, by side


cdef inline int points_of(const TrickRules* rules, int face) noexcept nogil:
    return (rules.points_by_rank >> (4 * rank_of(face))) & 0xF


cdef inline Faces beating(const Tricks* tricks, int face) noexcept nogil:
    """The faces that beat `face` when it is winning a trick."""
    return above(face) | tricks.trumps & ~whole_suit(suit_of(face))


cdef inline bint side_is_winning(const Tricks* tricks) noexcept nogil:
    """That of the seat to move, in a trick that has been led."""
    return not (tricks.winner ^ tricks.to_move) & tricks.rules.side_mask


cdef inline bint must_beat(const Tricks* tricks) noexcept nogil:
    """For a trick that has been led."""
    if tricks.rules.spares_partner and side_is_winning(tricks):
        return False
    if tricks.rules.must_beat == TRUMP_LEADS:
        return (tricks.trumps >> tricks.cards[0]) & 1
    return tricks.rules.must_beat == ALWAYS


cdef inline Faces playable(const Tricks* tricks) noexcept nogil:
    cdef Faces hand = faces_of(tricks.hands[tricks.to_move])
    if not tricks.size:
        return hand
    hand = hand & whole_suit(suit_of(tricks.cards[0])) or hand & tricks.trumps or hand
    return hand & beating(tricks, tricks.winning_face) or hand if must_beat(tricks) else hand


cdef inline Faces ruled_out_by(const Tricks* tricks, int face) noexcept nogil:
    """What the seat to move shows that it does not hold, by playing a card to a trick that has been led."""
    cdef Faces led = whole_suit(suit_of(tricks.cards[0])), own = whole_suit(suit_of(face))
    cdef Faces better = beating(tricks, tricks.winning_face), lacking = 0
    if own != led:
        lacking = (led | tricks.trumps) & ~own
    if must_beat(tricks) and not (better >> face) & 1:
        lacking |= better & own
    return lacking


cdef inline void add_to_trick(Tricks* tricks, int seat, int face) noexcept nogil:
    cdef bint wins = (tricks.size == 0) | (beating(tricks, tricks.winning_face) >> face) & 1
    tricks.winner = seat if wins else tricks.winner
    tricks.winning_face = face if wins else tricks.winning_face
    tricks.cards[tricks.size] = face
    tricks.size += 1
    tricks.points += points_of(&tricks.rules, face)


cdef inline void play_card(Tricks* tricks, int face) noexcept nogil:
    cdef int seat = tricks.to_move, side
    remove(&tricks.hands[seat], face)
    add_to_trick(tricks, seat, face)
    if tricks.size < tricks.rules.players:
        tricks.to_move = 0 if seat + 1 == tricks.rules.players else seat + 1
        return
    side = tricks.winner & tricks.rules.side_mask
    tricks.left -= 1
    tricks.taken[side] += tricks.points + (0 if tricks.left else tricks.rules.last_trick_points)
    tricks.won[side] += 1
    tricks.to_move, tricks.size, tricks.points = tricks.winner, 0, 0
