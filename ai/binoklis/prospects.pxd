# What a Binoklis hand can meld now, and what it may yet draw.

from libc.stdint cimport uint8_t, uint32_t

from cardtable.engine.binoklis.cards cimport FACES, SPADES, Cards, Faces, copies, minus, once, plus, twice
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport (
    EIGHT,
    MELD_COUNT,
    RUN,
    kind_of,
    legal_melds,
    meld_cards,
    meld_points,
)
from cardtable.engine.bits cimport bit, lowest

cdef struct Prospects:
    uint32_t ready  # melds, as bits
    int best  # the points of the best of them
    int total
    float hope  # the points of the other melds, each times the chance of drawing what it lacks
    float chances[EIGHT]
    Faces vital[MELD_COUNT]  # the faces of which a meld needs every usable copy in the hand


cdef inline Cards stock_cards(const Deal* deal) noexcept nogil:
    cdef Cards cards = 0
    cdef int i
    for i in range(deal.stock_size):
        cards = plus(cards, bit(deal.stock[i]))
    return cards


cdef inline Cards usable(const Deal* deal, int seat, int meld, Cards needed) noexcept nogil:
    """The hand, less the face-up cards that cannot serve in `meld`."""
    cdef Cards hand = deal.hands[seat]
    cdef Faces faces = once(deal.face_up[seat] & needed)
    cdef uint8_t barring = deal.options.barring[kind_of(meld)]
    cdef int face
    while faces:
        face = lowest(faces)
        faces &= faces - 1
        if deal.uses[seat][face] & barring:
            hand = minus(hand, bit(face))
        if deal.uses[seat][face] >> 8 & barring:
            hand = minus(hand, bit(face))
    return hand


cdef inline void find_prospects(const Deal* deal, int seat, Cards pool, float drawn, Prospects* found) noexcept nogil:
    """The seat will draw each card of `pool` with the chance `drawn`."""
    cdef float[3] by_copies = [0, drawn, drawn * (2 - drawn)]
    cdef Cards needed, hand, lacking
    cdef float chance
    cdef int meld
    found.ready = legal_melds(deal, seat, deal.options.declarable if deal.stock_size else deal.declarable)
    found.best = found.total = 0
    found.hope = 0
    cdef uint32_t melds = found.ready | (bit(EIGHT) - 1 if deal.stock_size else 0)
    for meld in range(EIGHT):
        found.chances[meld] = 0
    while melds:
        meld = lowest(melds)
        melds &= melds - 1
        needed = meld_cards(deal, meld)
        if needed & ~plus(deal.hands[seat], pool):
            continue
        hand = usable(deal, seat, meld, needed)
        found.vital[meld] = once(needed & hand) & ~twice(hand) | twice(needed) & once(hand)
        if (found.ready >> meld) & 1:
            found.best = max(found.best, meld_points(deal, meld))
            found.total += meld_points(deal, meld)
            continue
        lacking = minus(needed, hand)
        chance = lacking != 0 and not lacking & ~pool
        while lacking and chance:
            chance *= by_copies[copies(pool, lowest(lacking) % FACES)]
            lacking &= lacking - 1
        found.chances[meld] = chance
        found.hope += chance * meld_points(deal, meld)


cdef inline int meld_class(const Deal* deal, int meld) noexcept nogil:
    """The number of a meld, with the marriages numbered by what they are worth: trump, spades or neither."""
    if meld >= RUN:
        return meld
    return 0 if meld == deal.trump else 1 if meld == SPADES else 2
