# A card is 4 * rank + suit, with ranks A 2 .. K as 0 .. 12 and suits C D H S as 0 .. 3.
# A set of cards is a bit mask, so each rank is one nibble.

from libc.stdint cimport uint64_t

from cardtable.engine.bits cimport bit, lowest, size

ctypedef uint64_t Cards

cdef enum:
    PACK_SIZE = 52
    ACES = 0xF
    ACE_HIGH = 11
    ACE_EXTRA = 10  # what an ace gains by counting 11
    HIGHEST_VALUE = 14
    TWO_OF_CLUBS = 4


cdef inline Cards whole_pack() noexcept nogil:
    return bit(PACK_SIZE) - 1


cdef inline int table_value(int card) noexcept nogil:
    """An ace is 1 here. There is no 11: the jack is 12."""
    return (card >> 2) + 1 + (card >= 40)


cdef inline int played_value(int card) noexcept nogil:
    return table_value(card) + ACE_EXTRA * (card < 4)


cdef inline Cards worth_at_most(int value) noexcept nogil:
    return bit(4 * (value - (value > 10))) - 1


cdef inline Cards scoring_cards() noexcept nogil:
    return <Cards>0xFFFF << 36 | ACES | bit(TWO_OF_CLUBS)


cdef inline int card_points(Cards cards, int double_ten) noexcept nogil:
    return size(cards & scoring_cards()) + ((cards >> double_ten) & 1)


cdef inline int low_sum(Cards cards) noexcept nogil:
    """The sum of the values, with every ace as 1."""
    cdef int total = 0
    while cards:
        total += table_value(lowest(cards))
        cards &= cards - 1
    return total
