# The cards of the pinochle family, in a pack of up to four copies of each.
#
# A face is 8 * suit + rank, with suits C D H S as 0 .. 3 and ranks 7 9 J Q K T A as 0 .. 6.
# A set of cards has four layers, and layer n has the faces that are held more than n times.

from libc.stdint cimport uint32_t, uint64_t

from cardtable.engine.bits cimport size

ctypedef uint32_t Faces

cdef enum:
    LAYERS = 4
    FACES = 32

cdef struct Cards:
    Faces layers[LAYERS]

cdef enum:
    CLUBS, DIAMONDS, HEARTS, SPADES

cdef enum:
    SEVEN, NINE, JACK, QUEEN, KING, TEN, ACE


cdef inline int suit_of(int face) noexcept nogil:
    return face >> 3


cdef inline int rank_of(int face) noexcept nogil:
    return face & 7


cdef inline Faces only(int face) noexcept nogil:
    return <Faces>1 << face


cdef inline Faces whole_suit(int suit) noexcept nogil:
    return <Faces>0x7F << (8 * suit)


cdef inline Faces whole_rank(int rank) noexcept nogil:
    return <Faces>0x01010101 << rank


cdef inline Faces above(int face) noexcept nogil:
    """The higher faces of its suit."""
    return whole_suit(suit_of(face)) & (<Faces>0xFFFFFFFEU << face)


cdef inline Cards no_cards() noexcept nogil:
    cdef Cards cards
    cards.layers[0] = cards.layers[1] = cards.layers[2] = cards.layers[3] = 0
    return cards


cdef inline Faces faces_of(Cards cards) noexcept nogil:
    return cards.layers[0]


cdef inline int count_in(Cards cards, Faces faces) noexcept nogil:
    cdef int count = size(<uint64_t>(cards.layers[1] & faces) << FACES | cards.layers[0] & faces)
    if cards.layers[2]:
        count += size(<uint64_t>(cards.layers[3] & faces) << FACES | cards.layers[2] & faces)
    return count


cdef inline int count(Cards cards) noexcept nogil:
    return count_in(cards, ~<Faces>0)


cdef inline int copies(Cards cards, int face) noexcept nogil:
    cdef int layer, found = 0
    for layer in range(LAYERS):
        found += (cards.layers[layer] >> face) & 1
    return found


cdef inline void add(Cards* cards, int face) noexcept nogil:
    cdef int layer
    for layer in range(LAYERS - 1, 0, -1):
        cards.layers[layer] |= cards.layers[layer - 1] & only(face)
    cards.layers[0] |= only(face)


cdef inline void remove(Cards* cards, int face) noexcept nogil:
    """One copy, if there is one."""
    cdef int layer
    for layer in range(LAYERS - 1):
        cards.layers[layer] &= ~only(face) | cards.layers[layer + 1]
    cards.layers[LAYERS - 1] &= ~only(face)


cdef inline Cards without(Cards cards, int face) noexcept nogil:
    remove(&cards, face)
    return cards


cdef inline Cards plus(Cards cards, Cards more) noexcept nogil:
    cdef Cards total
    cdef int layer, lower
    for layer in range(LAYERS):
        total.layers[layer] = cards.layers[layer] | more.layers[layer]
        for lower in range(layer):
            total.layers[layer] |= cards.layers[lower] & more.layers[layer - 1 - lower]
    return total


cdef inline Cards minus(Cards cards, Cards fewer) noexcept nogil:
    """Copies that `cards` does not have are passed over."""
    cdef Cards left = no_cards()
    cdef int layer, taken
    for layer in range(LAYERS):
        for taken in range(LAYERS - layer):
            left.layers[layer] |= cards.layers[layer + taken] & ~fewer.layers[taken]
    return left


cdef inline Cards either(Cards cards, Cards others) noexcept nogil:
    """As many copies of each face as the one that has more."""
    cdef int layer
    for layer in range(LAYERS):
        cards.layers[layer] |= others.layers[layer]
    return cards


cdef inline bint are_same(Cards cards, Cards others) noexcept nogil:
    cdef Faces differing = 0
    cdef int layer
    for layer in range(LAYERS):
        differing |= cards.layers[layer] ^ others.layers[layer]
    return not differing
