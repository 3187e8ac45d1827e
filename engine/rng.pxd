# SplitMix64, for searches and playouts. Real decks are shuffled in deals.py, never with this.

from libc.stdint cimport uint8_t, uint64_t

from cardtable.engine.bits cimport lowest, nth, size


cdef struct Rng:
    uint64_t state


cdef inline uint64_t scramble(uint64_t z) noexcept nogil:
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline uint64_t random_bits(Rng* rng) noexcept nogil:
    rng.state += 0x9E3779B97F4A7C15ULL
    return scramble(rng.state)


cdef inline int below(Rng* rng, int bound) noexcept nogil:
    """Uniform in 0 .. bound - 1, to within one part in 2**32 / bound."""
    return (random_bits(rng) >> 32) * <uint64_t>bound >> 32


cdef inline double fraction(Rng* rng) noexcept nogil:
    """Uniform in [0, 1)."""
    return <long long>(random_bits(rng) >> 11) * (1.0 / 9007199254740992.0)


cdef inline int pick(Rng* rng, uint64_t bits) noexcept nogil:
    """A random member of a set that is not empty."""
    return nth(bits, below(rng, size(bits)))


cdef inline int draw_below(Rng* rng, uint64_t* spare, int bound) noexcept nogil:
    """For the draws of a shuffle, with bounds 1, 2, 3 and so on. Each uses 32 bits, so one output serves two."""
    if bound & 1:
        spare[0] = random_bits(rng)
    else:
        spare[0] <<= 32
    return (spare[0] >> 32) * <uint64_t>bound >> 32


cdef inline void shuffle(Rng* rng, uint8_t* cards, int count) noexcept nogil:
    cdef Rng own = rng[0]  # a copy, which writing a card cannot change, so that it stays in a register
    cdef uint64_t spare = 0
    cdef int i, j
    for i in range(count):
        j = draw_below(&own, &spare, i + 1)
        cards[i], cards[j] = cards[j], cards[i]
    rng[0] = own


cdef inline uint64_t shuffle_set(Rng* rng, uint64_t bits) noexcept nogil:
    """The members of a set of at most eight in a random order, a byte each, to be read from the high end."""
    cdef uint64_t spare = 0, order = 0, displaced
    cdef int count = 0, place
    while bits:
        place = 8 * draw_below(rng, &spare, count + 1)
        displaced = (order >> place) & 0xFF
        order ^= displaced << 8 * count ^ (displaced ^ lowest(bits)) << place
        bits &= bits - 1
        count += 1
    return order << (-8 * count & 63)
