# SplitMix64, for searches and playouts. Real decks are shuffled in decks.py, never with this.

from libc.stdint cimport uint8_t, uint64_t

from cardtable.engine.bits cimport nth, size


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


cdef inline void shuffle(Rng* rng, uint8_t* cards, int count) noexcept nogil:
    cdef int i, j
    for i in range(1, count):
        j = below(rng, i + 1)
        cards[i], cards[j] = cards[j], cards[i]
