# A face is 8 * suit + rank, with suits C D H S as 0 .. 3 and ranks 9 J Q K T A as 0 .. 5.
# There are two copies of each, so a set of cards has two layers:
#
#     bits 32-63: the faces held twice     bits 0-31: the faces held at least once

from libc.stdint cimport uint32_t, uint64_t

from cardtable.engine.bits cimport bit

ctypedef uint64_t Cards
ctypedef uint32_t Faces

cdef enum:
    PACK_SIZE = 48
    FACES = 32

cdef enum:
    CLUBS, DIAMONDS, HEARTS, SPADES

cdef enum:
    NINE, JACK, QUEEN, KING, TEN, ACE

cdef enum:
    JACK_OF_DIAMONDS = 8 * DIAMONDS + JACK
    JACK_OF_SPADES = 8 * SPADES + JACK
    QUEEN_OF_SPADES = 8 * SPADES + QUEEN
    KING_OF_SPADES = 8 * SPADES + KING
    # Four bits for each rank, so that a playout looks points up without touching memory.
    POINTS_BY_RANK = 2 << 4 * JACK | 3 << 4 * QUEEN | 4 << 4 * KING | 10 << 4 * TEN | 11 << 4 * ACE


cdef inline int suit_of(int face) noexcept nogil:
    return face >> 3


cdef inline int rank_of(int face) noexcept nogil:
    return face & 7


cdef inline int points(int face) noexcept nogil:
    return (<int>POINTS_BY_RANK >> (4 * rank_of(face))) & 0xF


cdef inline Faces whole_suit(int suit) noexcept nogil:
    return <Faces>0x3F << (8 * suit)


cdef inline Faces whole_rank(int rank) noexcept nogil:
    return <Faces>0x01010101 << rank


cdef inline Faces once(Cards cards) noexcept nogil:
    return <Faces>cards


cdef inline Faces twice(Cards cards) noexcept nogil:
    return cards >> FACES


cdef inline Cards doubled(Faces faces) noexcept nogil:
    return <Cards>faces << FACES | faces


cdef inline int copies(Cards cards, int face) noexcept nogil:
    return ((cards >> face) & 1) + ((cards >> (FACES + face)) & 1)


cdef inline Cards plus(Cards cards, Cards more) noexcept nogil:
    return cards | more | (cards & more) << FACES


cdef inline Cards minus(Cards cards, Cards fewer) noexcept nogil:
    """Copies that `cards` does not have are passed over."""
    cdef Cards layers = cards & ~fewer
    return <Cards>(twice(cards) & ~once(fewer)) << FACES | once(layers) | twice(layers)


cdef inline Cards without(Cards cards, int face) noexcept nogil:
    """`cards` must have a copy of `face`."""
    return cards ^ bit(face + FACES * ((cards >> (FACES + face)) & 1))
