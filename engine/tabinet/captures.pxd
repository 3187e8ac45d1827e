# Which sets of table cards a played card can take.
#
# A group is a set that adds up to the played value; a capture is a union of disjoint groups.
# A big table has too many captures to list, so there are four separate jobs: finding one good
# capture, listing captures up to a cap, checking a given one, and checking a part of one.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from cardtable.engine.bits cimport bit, highest, lowest, nibble_counts, size
from cardtable.engine.core cimport MAX_MOVES
from cardtable.engine.tabinet.cards cimport (
    ACE_EXTRA,
    ACE_HIGH,
    ACES,
    HIGHEST_VALUE,
    PACK_SIZE,
    Cards,
    played_value,
    table_value,
    worth_at_most,
)


# Finding one

cdef inline uint32_t group_sums(Cards cards) noexcept nogil:
    """Bit n says that some of the cards add up to n. No group has two aces as 11."""
    cdef Cards ace = cards & -cards & ACES
    cdef uint32_t sums = 1 | (ace != 0) * (2 | 1 << ACE_HIGH)
    cards ^= ace
    while True:
        # Four at a time, so that the usual table costs no mispredicted branch. Card 63 is too high to count.
        for _ in range(4):
            sums |= sums << table_value(lowest(cards | bit(63)))
            cards &= cards - 1
        if not cards:
            return sums


cdef inline Cards able_to_capture(Cards hand, Cards table) noexcept nogil:
    cdef uint32_t sums = group_sums(table)
    # A bit for each rank from the ace, which is played as 11, and then each bit spread over a nibble.
    cdef Cards ranks = (sums >> ACE_HIGH) & 1 | (sums >> 1) & 0x3FE | (sums >> 2) & 0x1C00
    ranks = (ranks | ranks << 24) & 0x000000FF000000FFULL
    ranks = (ranks | ranks << 12) & 0x000F000F000F000FULL
    ranks = (ranks | ranks << 6) & 0x0303030303030303ULL
    return hand & ((ranks | ranks << 3) & 0x1111111111111111ULL) * 0xF


cdef inline Cards find_group(Cards cards, int value) noexcept nogil:
    """One group, of the highest cards that make one. There must be one."""
    cdef uint32_t earlier[PACK_SIZE]
    cdef uint8_t tried[PACK_SIZE]
    cdef uint32_t sums = 1
    cdef int count = 0, card
    cdef bint needed
    cdef Cards group = 0
    while not (sums >> value) & 1:
        card = highest(cards)
        cards ^= bit(card)
        earlier[count] = sums
        tried[count] = card
        count += 1
        sums |= sums << table_value(card) | sums << played_value(card)
    while count:
        count -= 1
        needed = not (earlier[count] >> value) & 1
        group |= <Cards>needed << tried[count]
        value -= needed * table_value(tried[count])
        if not (earlier[count] >> value) & 1:
            value -= ACE_EXTRA
    return group


cdef inline Cards sweep(Cards table, int value) noexcept nogil:
    """A capture that leaves no group behind, or the empty set. It need not be the largest."""
    cdef Cards rest = table & worth_at_most(value - 1)
    while (group_sums(rest) >> value) & 1:
        rest ^= find_group(rest, value)
    return (table & worth_at_most(value)) ^ rest


# Listing

cdef struct Groups:
    int cards
    uint8_t card[PACK_SIZE]  # ascending
    uint32_t sums[PACK_SIZE + 1]  # what the cards before each can add up to, with aces as 1
    int count
    int room
    Cards found[MAX_MOVES + 1]


cdef inline void add_groups(Groups* groups, int cards, int need, Cards chosen, Cards must_have) noexcept nogil:
    """Add each way to make up `need` from the first `cards` cards. No branch taken is a dead end."""
    cdef int value
    if need == 0:
        if chosen & must_have:
            groups.found[groups.count] = chosen
            groups.count += 1
        return
    while (groups.sums[cards] >> need) & 1 and groups.count < groups.room:
        cards -= 1
        value = table_value(groups.card[cards])
        if value <= need and (groups.sums[cards] >> (need - value)) & 1:
            add_groups(groups, cards, need - value, chosen | bit(groups.card[cards]), must_have)


cdef inline bint among(const Cards* sets, int count, Cards wanted) noexcept nogil:
    cdef int i
    for i in range(count):
        if sets[i] == wanted:
            return True
    return False


cdef inline int list_captures(Cards table, int value, Cards* captures, int room) noexcept nogil:
    """Write up to `room` (at most MAX_MOVES) captures. Returns their number, or room + 1 if there are more."""
    cdef Groups groups
    cdef int count = 0, earlier, g, i, mark
    cdef Cards group, joined
    cdef uint64_t marks[32]  # a one-hash Bloom filter of the captures, to spare most searches for a repeat
    table &= worth_at_most(value)
    groups.cards = groups.count = groups.found[0] = groups.found[1] = 0
    groups.room = room + 1
    groups.sums[0] = 1
    while table:
        i = groups.cards
        groups.card[i] = lowest(table)
        groups.sums[i + 1] = groups.sums[i] | groups.sums[i] << table_value(groups.card[i])
        groups.cards += 1
        table &= table - 1
    add_groups(&groups, groups.cards, value, 0, ~<Cards>0)
    if value >= ACE_HIGH:
        add_groups(&groups, groups.cards, value - ACE_EXTRA, 0, ACES)
    if groups.count <= 2 and room >= 3:  # as nearly always
        captures[0], captures[1] = groups.found[0], groups.found[1]
        captures[2] = captures[0] | captures[1]
        return groups.count + (groups.count == 2) * (captures[0] & captures[1] == 0)

    memset(marks, 0, sizeof(marks))
    for g in range(groups.count):
        group = groups.found[g]
        earlier = count
        for i in range(-1, earlier):
            if i >= 0 and captures[i] & group:
                continue
            joined = group if i < 0 else captures[i] | group
            mark = joined * 0x9E3779B97F4A7C15ULL >> 53
            if marks[mark >> 6] & bit(mark & 63) and among(captures, earlier, joined):
                continue
            marks[mark >> 6] |= bit(mark & 63)
            if count == room:
                return room + 1
            captures[count] = joined
            count += 1
    return count


# Checking. Suits do not matter here, so this works on how many cards there are of each value.

cdef enum:
    DEAD_ENDS = 1024

cdef struct Split:
    int value
    uint64_t dead_ends[DEAD_ENDS]  # counts known not to split; a lossy hash table


cdef inline uint64_t one(int value) noexcept nogil:
    """Counts are a nibble for each value."""
    return bit(4 * value)


cdef inline bint has(uint64_t counts, int value) noexcept nogil:
    return (counts >> (4 * value)) & 0xF != 0


cdef inline bint fills(Split* split, uint64_t counts, int need, int largest) noexcept nogil:
    """Whether a group that lacks `need` can be completed, with values up to `largest`, so that the rest splits."""
    cdef int value, slot
    if need:
        if has(counts, need):
            # Any cards that make up `need` could change places with this one, so it is the only try.
            return fills(split, counts - one(need), 0, 0)
        for value in range(min(need - 1, largest), 0, -1):
            if has(counts, value) and fills(split, counts - one(value), need - value, value):
                return True
        return False
    if not counts:
        return True
    slot = (counts * 0x9E3779B97F4A7C15ULL >> 32) % DEAD_ENDS
    if split.dead_ends[slot] == counts:
        return False
    value = highest(counts) >> 2
    if fills(split, counts - one(value), split.value - value, value):
        return True
    split.dead_ends[slot] = counts
    return False


cdef inline bint is_capture(Cards cards, int value) noexcept nogil:
    cdef Split split
    cdef uint64_t counts = 0
    cdef int total = 0
    if not cards or cards & ~worth_at_most(value) or value > HIGHEST_VALUE:
        return False
    while cards:
        counts += one(table_value(lowest(cards)))
        total += table_value(lowest(cards))
        cards &= cards - 1
    split.value = value
    memset(split.dead_ends, 0, sizeof(split.dead_ends))
    while True:
        if total % value == 0 and fills(&split, counts, 0, 0):
            return True
        if value < ACE_HIGH or not has(counts, 1):
            return False
        counts += one(ACE_HIGH) - one(1)
        total += ACE_EXTRA


# Building one a card at a time, on counts too.

cdef struct Completion:
    int value
    uint64_t dead_ends[DEAD_ENDS][2]  # counts of cards picked and spare; a lossy hash table


cdef inline uint64_t value_counts(Cards cards) noexcept nogil:
    cdef uint64_t ranks = nibble_counts(cards)
    return (ranks & (one(10) - 1)) << 4 | ranks >> 40 << 48


cdef inline bint completes(Completion* search, uint64_t picked, uint64_t spare, int need, int largest) noexcept nogil:
    """Whether a group that lacks `need` can be filled, with values up to `largest`, and then each picked card's."""
    cdef uint64_t* dead_end
    cdef int value
    if need:
        for value in range(min(need, largest), 0, -1):
            # A picked card can always change places with a spare one of its value.
            if has(picked, value):
                if completes(search, picked - one(value), spare, need - value, value):
                    return True
            elif has(spare, value) and completes(search, picked, spare - one(value), need - value, value):
                return True
        return False
    if not picked:
        return True
    dead_end = search.dead_ends[((picked * 0x9E3779B97F4A7C15ULL + spare) * 0x9E3779B97F4A7C15ULL >> 32) % DEAD_ENDS]
    if dead_end[0] == picked and dead_end[1] == spare:
        return False
    value = highest(picked) >> 2
    if completes(search, picked - one(value), spare, search.value - value, search.value):
        return True
    dead_end[0], dead_end[1] = picked, spare
    return False


cdef inline bint is_part_of_a_capture(Cards picked, Cards table, int value) noexcept nogil:
    """Whether some capture from the table has all of `picked`, which must be on it."""
    cdef Completion search
    cdef Cards spare = table & ~picked & worth_at_most(value)
    cdef uint64_t high_ace = one(ACE_HIGH) - one(1), counts
    cdef int picked_high, spare_high
    if picked & ~worth_at_most(value):
        return False
    search.value = value
    memset(search.dead_ends, 0, sizeof(search.dead_ends))
    for picked_high in range(1 + size(picked & ACES) * (value >= ACE_HIGH)):
        for spare_high in range(1 + size(spare & ACES) * (value >= ACE_HIGH)):
            counts = value_counts(picked) + picked_high * high_ace
            if completes(&search, counts, value_counts(spare) + spare_high * high_ace, 0, 0):
                return True
    return False


cdef inline Cards addable_to(Cards picked, Cards table, int value) noexcept nogil:
    """The table's other cards that some capture has together with all of `picked`."""
    cdef Cards addable = 0, alike
    cdef int rank
    for rank in range(PACK_SIZE // 4):
        alike = table & ~picked & <Cards>0xF << 4 * rank
        if alike and is_part_of_a_capture(picked | bit(lowest(alike)), table, value):
            addable |= alike
    return addable
