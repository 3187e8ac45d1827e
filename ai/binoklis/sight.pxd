# Small summaries of Binoklis cards, shared by the descriptions in insight.pyx.

from cardtable.engine.binoklis.cards cimport ACE, TEN, Cards, Faces, copies, doubled, plus, rank_of, suit_of
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.bits cimport size


cdef inline int count_in(Cards cards, Faces faces) noexcept nogil:
    return size(cards & doubled(faces))


cdef inline int tops(Cards cards, int suit) noexcept nogil:
    """A suit's aces and tens, as one of 9."""
    return 3 * copies(cards, 8 * suit + ACE) + copies(cards, 8 * suit + TEN)


cdef inline int power(const Deal* deal, int face) noexcept nogil:
    """Its rank and whether it is a trump, as one of 12."""
    return 6 * (suit_of(face) == deal.trump) + rank_of(face)


cdef inline int role(const Deal* deal, int face) noexcept nogil:
    """Its power, and whether it is a diamond or a spade, which matters to melds, as one of 36."""
    return 12 * ((0x2010 >> 4 * suit_of(face)) & 3) + power(deal, face)


cdef inline int draws_left(const Deal* deal) noexcept nogil:
    cdef int players = deal.standing.players
    return deal.stock_size >> 1 if players == 2 else deal.stock_size // players


cdef inline Cards other_hands(const Deal* deal, int seat) noexcept nogil:
    cdef Cards cards = 0
    cdef int other
    for other in range(deal.standing.players):
        cards = plus(cards, 0 if other == seat else deal.hands[other])
    return cards


cdef inline Cards other_melds(const Deal* deal, int seat) noexcept nogil:
    cdef Cards cards = 0
    cdef int other
    for other in range(deal.standing.players):
        cards = plus(cards, 0 if other == seat else deal.face_up[other])
    return cards
