# `sweep`, looked up and not worked out, so that a playout has no branch that depends on a card.
#
# What it takes depends only on the ranks of the table's cards that are below the played value. Up to
# FEW such cards are numbered as a combination with repeats, and the table says which of them are taken.

from libc.stdint cimport uint8_t, uint32_t

from cardtable.ai.processor cimport deposit
from cardtable.engine.bits cimport bit, lowest
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport Cards, played_value, worth_at_most

cdef enum:
    FEW = 5
    RANKS = 13
    NO_CARD = 48  # a king, which is never below the played value
    COMBINATIONS = 6188  # of FEW from RANKS, with repeats

cdef struct Sweeps:
    Cards lower[RANKS]
    Cards equal[RANKS]
    uint32_t places[FEW][NO_CARD + FEW]  # what the ith lowest card adds to the number
    uint8_t taken[RANKS][COMBINATIONS]  # bit i is for the ith lowest card


cdef inline Cards quick_sweep(const Sweeps* sweeps, Cards table, int card, bint depositing) noexcept nogil:
    cdef Cards lower = table & sweeps.lower[card >> 2], capture = table & sweeps.equal[card >> 2]
    cdef Cards rest = lower | (bit(FEW) - 1) << NO_CARD
    cdef uint32_t number = 0
    cdef int i
    for i in range(FEW):
        number += sweeps.places[i][lowest(rest)]
        rest &= rest - 1
    if rest & lower:
        return sweep(table, played_value(card))
    cdef Cards taken = sweeps.taken[card >> 2][number]
    if depositing:
        return capture | deposit(taken, lower)
    for i in range(FEW):
        capture |= lower & -lower & -((taken >> i) & 1)
        lower &= lower - 1
    return capture


cdef inline void tabulate(Sweeps* sweeps) noexcept nogil:
    cdef int rank, card, i, j, ways
    for i in range(FEW):
        for card in range(NO_CARD + FEW):
            ways = 1
            for j in range(i + 1):
                ways = ways * (min(card >> 2, RANKS - 1) + i - j) // (j + 1)
            sweeps.places[i][card] = ways
    for rank in range(RANKS):
        sweeps.lower[rank] = worth_at_most(played_value(4 * rank) - 1)
        sweeps.equal[rank] = worth_at_most(played_value(4 * rank)) ^ sweeps.lower[rank]
        tabulate_from(sweeps, rank, 0, 0, 0, 0)


cdef inline void tabulate_from(Sweeps* sweeps, int rank, Cards table, int count, int least, int number) noexcept nogil:
    """Every table that has these `count` cards as its lowest, and no other below the card `least`."""
    cdef Cards capture = sweep(table, played_value(4 * rank)), rest = table
    cdef int taken = 0, padding = 0, i, card = least
    for i in range(FEW):
        taken |= (capture & rest & -rest != 0) << i
        padding += 0 if rest else sweeps.places[i][NO_CARD]
        rest &= rest - 1
    sweeps.taken[rank][number + padding] = taken
    while count < FEW and bit(card) & sweeps.lower[rank]:
        tabulate_from(sweeps, rank, table | bit(card), count + 1, card + 1, number + sweeps.places[count][card])
        card = (card | 3) + 1
