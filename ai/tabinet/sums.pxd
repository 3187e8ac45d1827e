# What the groups on a table add up to, and so which cards could take from it.

from libc.stdint cimport uint32_t

from cardtable.engine.bits cimport highest, lowest
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport ACE_EXTRA, ACE_HIGH, ACES, Cards, scoring_cards, table_value
from cardtable.engine.tabinet.deal cimport Deal

cdef enum:
    LARGEST_TABLA = 42  # a table that adds up to more is seldom cleared

# The cards that are played for each set of values, by the low and the high byte of the set.
cdef Cards[2][256] PLAYED_FOR
# The played values that divide each total, as bits.
cdef uint32_t[LARGEST_TABLA + ACE_EXTRA + 1] DIVISORS

cdef struct Sums:
    # What the groups add up to, as bits: any group, those with a point, and those with two.
    uint32_t plain
    uint32_t one
    uint32_t two
    int total

# The cards that could take a group, by the least points that it would bring with their own.
cdef struct Takers:
    Cards any
    Cards one
    Cards two
    Cards three


cdef inline Cards played_for(uint32_t values) noexcept nogil:
    return PLAYED_FOR[0][values & 255] | PLAYED_FOR[1][(values >> 8) & 255]


cdef inline uint32_t raised(uint32_t sums, int card) noexcept nogil:
    return sums << table_value(card) | (sums << ACE_HIGH if card < 4 else 0)


cdef inline Sums with_card(const Deal* deal, Sums sums, int card) noexcept nogil:
    cdef bint scores = (scoring_cards() >> card) & 1
    if card == deal.options.double_ten:
        sums.two |= raised(sums.plain, card)
    else:
        sums.two |= raised(sums.one if scores else sums.two, card)
    sums.one |= raised(sums.plain if scores else sums.one, card)
    sums.plain |= raised(sums.plain, card)
    sums.total += table_value(card)
    return sums


cdef inline Sums sums_of(const Deal* deal, Cards table) noexcept nogil:
    cdef Sums sums = Sums(1, 0, 0, 0)
    while table:
        sums = with_card(deal, sums, lowest(table))
        table &= table - 1
    return sums


cdef inline Takers takers_of(Sums sums) noexcept nogil:
    cdef Cards any_ = played_for(sums.plain), one = played_for(sums.one), two = played_for(sums.two)
    return Takers(any_, one | any_ & scoring_cards(), two | one & scoring_cards(), two & scoring_cards())


cdef inline int points_for(const Takers* takers, Cards cards) noexcept nogil:
    """0 if none of the cards can capture, and otherwise one more than the most points that a group brings, up to 3."""
    return (cards & takers.any != 0) + (cards & takers.one != 0) + (cards & takers.two != 0)


cdef inline Cards clearing(Cards table, const Sums* sums) noexcept nogil:
    """The cards that would take the whole table."""
    if not table or sums.total > LARGEST_TABLA:
        return 0
    cdef uint32_t values = DIVISORS[sums.total], rest, found = 0
    if table & ACES:
        values |= DIVISORS[sums.total + ACE_EXTRA] & ~0U << ACE_HIGH
    rest = values & sums.plain & ~0U << table_value(highest(table))
    while rest:
        if lowest(rest) == sums.total or sweep(table, lowest(rest)) == table:
            found |= rest & -rest
        rest &= rest - 1
    return played_for(found)
