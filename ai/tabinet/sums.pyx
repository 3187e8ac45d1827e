"""Fills in the tables of sums.pxd."""

from cardtable.engine.bits cimport bit
from cardtable.engine.tabinet.cards cimport HIGHEST_VALUE, PACK_SIZE, played_value

cdef int values, card, total, value
for values in range(256):
    for card in range(PACK_SIZE):
        if (values >> (played_value(card) & 7)) & 1:
            PLAYED_FOR[played_value(card) >> 3][values] |= bit(card)
for total in range(1, LARGEST_TABLA + ACE_EXTRA + 1):
    for value in range(2, HIGHEST_VALUE + 1):
        DIVISORS[total] |= (total % value == 0) << value
