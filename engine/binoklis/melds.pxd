# Melds: what they are made of, what they score, and which copies of a card they use.

from libc.stdint cimport uint16_t, uint32_t

from cardtable.engine.binoklis.cards cimport (
    ACE,
    FACES,
    JACK,
    JACK_OF_DIAMONDS,
    KING_OF_SPADES,
    NINE,
    QUEEN,
    QUEEN_OF_SPADES,
    Cards,
    Faces,
    copies,
    doubled,
    minus,
    once,
    plus,
    twice,
    whole_rank,
    without,
)
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.bits cimport bit, lowest
from cardtable.engine.core cimport side_of

# Melds are numbered as in MELDS in rules.py. A marriage adds its suit; a set adds 0 .. 3 for J Q K A.
cdef enum:
    MARRIAGE = 0
    RUN = 4
    BINOKLIS = 5
    DOUBLE_BINOKLIS = 6
    GRAND_BINOKLIS = 7
    FOUR = 8
    EIGHT = 12
    TRUMP_NINE = 16
    MELD_COUNT = 17
    TRUE_MELDS = 0xFFFF  # as bits: all but the nine
    NINE_POINTS = 10


cdef inline int kind_of(int meld) noexcept nogil:
    """Melds that differ only in suit or rank are one kind. Kinds are numbered from 0 to 7, in the melds' order."""
    return max(0, min(meld, <int>FOUR) - RUN + 1) + (meld >= EIGHT) + (meld >= TRUMP_NINE)


cdef inline int family_of(int meld) noexcept nogil:
    return (meld >= BINOKLIS) + (meld >= FOUR) + (meld >= TRUMP_NINE)


cdef inline int set_rank(int meld) noexcept nogil:
    return ACE if meld & 3 == 3 else JACK + (meld & 3)


cdef inline Cards meld_cards(const Deal* deal, int meld) noexcept nogil:
    if meld < RUN:
        return <Cards>3 << (8 * meld + QUEEN)
    if meld == TRUMP_NINE:
        return bit(8 * deal.trump + NINE)
    if meld >= EIGHT:
        return doubled(whole_rank(set_rank(meld)))
    if meld >= FOUR:
        return whole_rank(set_rank(meld))
    if meld == RUN:
        return <Cards>0x3E << (8 * deal.trump)
    if meld == DOUBLE_BINOKLIS:
        return deal.options.double_binoklis
    return bit(QUEEN_OF_SPADES) | bit(JACK_OF_DIAMONDS) | (bit(KING_OF_SPADES) if meld == GRAND_BINOKLIS else 0)


cdef inline int meld_points(const Deal* deal, int meld) noexcept nogil:
    if meld < RUN:
        return 40 if meld == deal.trump else 20
    if meld == TRUMP_NINE:
        return NINE_POINTS
    if meld >= FOUR:
        return (40 + 20 * (meld & 3)) * (10 if meld >= EIGHT else 1)
    if meld == RUN:
        return 150
    if meld == BINOKLIS:
        return 40
    return deal.options.double_points if meld == DOUBLE_BINOKLIS else deal.options.grand_points


cdef inline void set_barring(Deal* deal) noexcept nogil:
    """A face-up card serves again only in another family, or in a meld that is worth more."""
    cdef int meld, other
    for meld in range(MELD_COUNT):
        for other in range(MELD_COUNT):
            if family_of(meld) == family_of(other) and meld_cards(deal, meld) & meld_cards(deal, other):
                if meld_points(deal, other) >= meld_points(deal, meld):
                    deal.options.barring[kind_of(meld)] |= 1 << kind_of(other)


cdef inline uint32_t sets_in(Faces faces) noexcept nogil:
    """Bits 0 .. 3 say whether there is a J, Q, K or A of every suit."""
    faces &= faces >> 16
    faces &= faces >> 8
    return (faces >> JACK) & 7 | (faces >> (ACE - 3)) & 8


cdef inline uint32_t suits_with_queen(Faces faces) noexcept nogil:
    """As bits 0 .. 3, which are also those of the marriages."""
    return <uint32_t>(((faces >> QUEEN) & 0x01010101) * 0x10204080U) >> 28


cdef inline uint32_t melds_held(const Deal* deal, Cards hand) noexcept nogil:
    """The true melds whose cards are all in `hand`, as bits, whether or not the cards have been used."""
    cdef uint32_t melds = suits_with_queen(once(hand) & once(hand) >> 1)  # a king is one above its queen
    melds |= (not meld_cards(deal, RUN) & ~hand) << RUN
    melds |= (not meld_cards(deal, BINOKLIS) & ~hand) << BINOKLIS
    melds |= (not meld_cards(deal, DOUBLE_BINOKLIS) & ~hand) << DOUBLE_BINOKLIS
    melds |= (not meld_cards(deal, GRAND_BINOKLIS) & ~hand) << GRAND_BINOKLIS
    return melds | sets_in(once(hand)) << FOUR | sets_in(twice(hand)) << EIGHT


cdef inline Cards cards_to_lay(const Deal* deal, int seat, int meld, Cards* reused) noexcept nogil:
    """The concealed cards that `meld` would take, or the empty set if it is not legal.

    `reused` gets the face-up copies that it would take, those laid first in the low layer.
    """
    cdef Cards needed = meld_cards(deal, meld)
    cdef Cards concealed = minus(deal.hands[seat], deal.face_up[seat])
    cdef Faces faces = once(needed), spare = once(needed & concealed)
    cdef int barring = deal.options.barring[kind_of(meld)], face, wanted, uses, rank
    cdef Cards laid = 0
    reused[0] = 0
    if not spare:
        return 0
    if not needed & (deal.face_up[seat] | ~concealed):
        return needed
    while faces:
        face = lowest(faces)
        faces &= faces - 1
        wanted = copies(needed, face)
        uses = deal.uses[seat][face]
        if uses and not uses & barring:
            reused[0] |= bit(face)
            wanted -= 1
        if wanted and uses >> 8 and not (uses >> 8) & barring:
            reused[0] |= bit(FACES + face)
            wanted -= 1
        if wanted > copies(concealed, face):
            return 0
        if wanted:
            laid |= bit(face) if wanted == 1 else doubled(bit(face))
    if not laid:
        # A meld needs a concealed card, so the first that has a concealed copy comes from the hand.
        rank = ACE
        while not spare & whole_rank(rank):
            rank -= 1
        laid = bit(lowest(spare & whole_rank(rank)))
        reused[0] &= ~laid
    return laid


cdef inline uint32_t legal_melds(const Deal* deal, int seat, uint32_t among) noexcept nogil:
    # The nine is left for cards_to_lay to find, which spares the default rules a test.
    cdef uint32_t legal = (melds_held(deal, deal.hands[seat]) | 1 << TRUMP_NINE) & among
    cdef uint32_t rest = legal
    cdef Cards reused
    while rest:
        if not cards_to_lay(deal, seat, lowest(rest), &reused):
            legal ^= rest & -rest
        rest &= rest - 1
    return legal


cdef inline int best_meld(const Deal* deal, uint32_t melds) noexcept nogil:
    cdef int best = lowest(melds)
    while melds:
        if meld_points(deal, lowest(melds)) > meld_points(deal, best):
            best = lowest(melds)
        melds &= melds - 1
    return best


cdef inline void lay(Deal* deal, int seat, int meld) noexcept nogil:
    cdef int index
    cdef uint16_t* uses = deal.uses[seat]
    cdef int mark = 1 << kind_of(meld)
    cdef Cards reused
    cdef Cards laid = cards_to_lay(deal, seat, meld, &reused)
    deal.face_up[seat] = plus(deal.face_up[seat], laid)
    while reused:
        index = lowest(reused)
        uses[index % FACES] |= mark << 8 if index >= FACES else mark
        reused &= reused - 1
    while laid:
        index = lowest(laid) % FACES
        uses[index] |= mark << 8 if uses[index] else mark
        laid &= laid - 1


cdef inline void declare(Deal* deal, int meld) noexcept nogil:
    cdef int seat = deal.standing.to_move, side = side_of(&deal.standing, seat), nine = 8 * deal.trump + NINE
    if meld == TRUMP_NINE and deal.stock_size and deal.stock[0] != nine:
        deal.hands[seat] = plus(without(deal.hands[seat], nine), bit(deal.stock[0]))
        deal.stock[0] = nine
    else:
        lay(deal, seat, meld)
    deal.standing.scores[side] += meld_points(deal, meld)
    deal.standing.totals[side] += meld_points(deal, meld)
    if not deal.opening_melds:
        deal.declarable &= TRUE_MELDS if meld == TRUMP_NINE else 1 << TRUMP_NINE
