# One deal of Binoklis.
#
# While the stock lasts any card may be played, everyone draws after each trick, and its winner may
# declare a meld before leading. Then players must follow suit, or else trump. A side that has
# reached the target claims the match on its turn, or wins it when the deal is scored. House rules
# are in `Options`, in layout.pxd.
#
# A move is a small number: a face to play, DECLARE + a meld, CLAIM or DRAW. So a set of moves is a bit mask.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from cardtable.engine.binoklis.cards cimport (
    FACES,
    NINE,
    PACK_SIZE,
    Faces,
    once,
    plus,
    points,
    rank_of,
    suit_of,
    whole_suit,
    without,
)
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport MELD_COUNT, NINE_POINTS, TRUE_MELDS, declare, legal_melds
from cardtable.engine.bits cimport bit, lowest
from cardtable.engine.core cimport (
    CLAIMED,
    HIGHEST_SCORE,
    MAX_SEATS,
    NOBODY,
    Move,
    Moves,
    Standing,
    finish,
    finish_if_last_deal,
    is_out,
    seat_after,
    side_of,
)

cdef enum:
    DECLARE = FACES
    CLAIM = DECLARE + MELD_COUNT
    DRAW = CLAIM + 1
    LAST_TRICK_POINTS = 10


cdef inline void deal_cards(Deal* deal, const uint8_t* deck) noexcept nogil:
    """Begins a deal from its standing and options, and clears all the rest."""
    cdef Standing* standing = &deal.standing
    cdef int seat = standing.dealer, dealt = 0, i
    memset(deal.hands, 0, sizeof(Deal) - (<char*>deal.hands - <char*>deal))
    for _ in range(standing.players):
        seat = seat_after(standing, seat)
        for _ in range(deal.options.hand_size):
            deal.hands[seat] = plus(deal.hands[seat], bit(deck[dealt]))
            dealt += 1
    cdef int turned = deck[min(dealt, PACK_SIZE - 1)]
    deal.trump = suit_of(turned)
    if deal.options.leads_to_beat not in (0, ~<Faces>0):
        deal.options.leads_to_beat = whole_suit(deal.trump)
    deal.stock_size = PACK_SIZE - dealt
    deal.stock[0] = turned
    for i in range(1, deal.stock_size):
        deal.stock[i] = deck[PACK_SIZE - i]
    deal.tricks_left = PACK_SIZE // standing.players
    if not deal.stock_size:
        deal.opening_melds, deal.declarable = True, TRUE_MELDS
        deal.clues[standing.dealer].known = bit(turned)
    if rank_of(turned) == NINE:
        standing.scores[side_of(standing, standing.dealer)] += NINE_POINTS
        standing.totals[side_of(standing, standing.dealer)] += NINE_POINTS
    standing.to_move = seat_after(standing, standing.dealer)


cdef inline Faces beating(const Deal* deal, int face) noexcept nogil:
    """The faces that beat `face` when it is winning a trick."""
    cdef Faces suit = whole_suit(suit_of(face))
    return suit & (<Faces>0xFFFFFFFEU << face) | whole_suit(deal.trump) & ~suit


cdef inline bint must_beat(const Deal* deal) noexcept nogil:
    """For a trick that has been led, with the stock gone."""
    return (deal.options.leads_to_beat >> deal.trick[0]) & 1


cdef inline Faces playable(const Deal* deal) noexcept nogil:
    cdef Faces hand = once(deal.hands[deal.standing.to_move])
    if deal.stock_size or not deal.trick_size:
        return hand
    hand = hand & whole_suit(suit_of(deal.trick[0])) or hand & whole_suit(deal.trump) or hand
    return hand & beating(deal, deal.winning_face) or hand if must_beat(deal) else hand


cdef inline bint may_claim(const Deal* deal) noexcept nogil:
    cdef int side = side_of(&deal.standing, deal.standing.to_move)
    return deal.standing.totals[side] >= deal.standing.target and not is_out(&deal.standing, side)


cdef inline uint64_t legal_moves(const Deal* deal) noexcept nogil:
    cdef uint64_t moves = (bit(DRAW) if deal.must_draw else playable(deal)) | <uint64_t>may_claim(deal) << CLAIM
    if deal.declarable:
        moves |= <uint64_t>legal_melds(deal, deal.standing.to_move, deal.declarable) << DECLARE
    return moves


cdef inline void list_moves(const Deal* deal, Moves* moves) noexcept nogil:
    cdef uint64_t rest = legal_moves(deal)
    cdef int count = 0
    while rest:
        moves.items[count] = lowest(rest)
        count += 1
        rest &= rest - 1
    moves.count = count
    moves.more = False


cdef inline void add_to_trick(Deal* deal, int seat, int face) noexcept nogil:
    cdef bint wins = (deal.trick_size == 0) | (beating(deal, deal.winning_face) >> face) & 1
    deal.winner = seat if wins else deal.winner
    deal.winning_face = face if wins else deal.winning_face
    deal.trick[deal.trick_size] = face
    deal.trick_size += 1
    deal.trick_points += points(face)


cdef inline void end_melding(Deal* deal) noexcept nogil:
    cdef int seat
    for seat in range(MAX_SEATS):
        deal.face_up[seat] = 0


cdef inline int rounded(const Deal* deal, int taken) noexcept nogil:
    return (taken + 10 - deal.options.round_up_from) // 10 * 10


cdef inline void end_deal(Deal* deal) noexcept nogil:
    cdef Standing* standing = &deal.standing
    cdef int side, best = standing.target, winners = 0
    standing.to_move = NOBODY
    for side in range(standing.sides):
        standing.scores[side] += rounded(deal, deal.taken[side])
        standing.totals[side] = standing.scores[side]
        if standing.scores[side] >= best and not is_out(standing, side):
            winners = 1 << side | (winners if standing.scores[side] == best else 0)
            best = standing.scores[side]
    if winners:
        finish(standing, winners, HIGHEST_SCORE)
    finish_if_last_deal(standing)


cdef inline void draw(Deal* deal, int seat) noexcept nogil:
    for _ in range(deal.standing.players):
        deal.stock_size -= 1
        deal.hands[seat] = plus(deal.hands[seat], bit(deal.stock[deal.stock_size]))
        seat = seat_after(&deal.standing, seat)


cdef inline void end_trick(Deal* deal) noexcept nogil:
    cdef int seat = deal.winner, side = side_of(&deal.standing, seat)
    deal.tricks_left -= 1
    cdef int gained = deal.trick_points + (0 if deal.tricks_left else LAST_TRICK_POINTS)
    deal.taken[side] += gained
    deal.standing.totals[side] += gained
    deal.standing.to_move = seat
    deal.trick_size = deal.trick_points = 0
    if deal.stock_size:
        deal.declarable = deal.options.declarable
        if deal.options.declare_before_draw:
            deal.must_draw = True
        else:
            draw(deal, seat)
    elif deal.opening_melds:
        deal.opening_melds = deal.declarable = 0
        end_melding(deal)
    elif not deal.tricks_left:
        end_deal(deal)


cdef inline void take_from_hand(Deal* deal, int seat, int face) noexcept nogil:
    deal.hands[seat] = without(deal.hands[seat], face)
    if deal.face_up[seat] & bit(face):
        deal.face_up[seat] = without(deal.face_up[seat], face)
        deal.uses[seat][face] >>= 8


cdef inline void play(Deal* deal, int face) noexcept nogil:
    cdef int seat = deal.standing.to_move
    take_from_hand(deal, seat, face)
    if not deal.opening_melds:
        deal.declarable = 0
        if not deal.stock_size:
            end_melding(deal)
    add_to_trick(deal, seat, face)
    if deal.trick_size == deal.standing.players:
        end_trick(deal)
    else:
        deal.standing.to_move = seat_after(&deal.standing, seat)


cdef inline void apply(Deal* deal, Move move) noexcept nogil:
    if move < DECLARE:
        play(deal, move)
    elif move < CLAIM:
        declare(deal, move - DECLARE)
    elif move == DRAW:
        deal.must_draw = deal.declarable = 0
        draw(deal, deal.standing.to_move)
    else:
        finish(&deal.standing, 1 << side_of(&deal.standing, deal.standing.to_move), CLAIMED)
