# Bit tricks on 64-bit sets. All portable: a wheel must not assume POPCNT or BMI2.

from libc.stdint cimport uint64_t


cdef extern from * nogil:
    # Both are undefined for an empty set.
    int lowest "__builtin_ctzll" (uint64_t bits)
    int leading_zeros "__builtin_clzll" (uint64_t bits)


cdef inline uint64_t bit(int index) noexcept nogil:
    return <uint64_t>1 << index


cdef inline int highest(uint64_t bits) noexcept nogil:
    return 63 ^ leading_zeros(bits)


cdef inline uint64_t nibble_counts(uint64_t bits) noexcept nogil:
    """Each nibble of the result counts the members in that nibble of `bits`."""
    bits -= (bits >> 1) & 0x5555555555555555ULL
    return (bits & 0x3333333333333333ULL) + ((bits >> 2) & 0x3333333333333333ULL)


cdef inline uint64_t running_counts(uint64_t bits) noexcept nogil:
    """Byte i of the result counts the members in bytes 0 to i of `bits`."""
    bits = nibble_counts(bits)
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL


cdef inline int size(uint64_t bits) noexcept nogil:
    return running_counts(bits) >> 56


cdef inline int bytes_at_most(uint64_t counts, uint64_t limit) noexcept nogil:
    """How many of the eight bytes of `counts` are at most `limit`. All must be under 128."""
    cdef uint64_t flags = (limit * 0x0101010101010101ULL | 0x8080808080808080ULL) - counts
    return ((flags >> 7) & 0x0101010101010101ULL) * 0x0101010101010101ULL >> 56


cdef inline int nth(uint64_t bits, uint64_t n) noexcept nogil:
    """The member with `n` members below it, found without a branch."""
    cdef uint64_t counts = running_counts(bits)
    cdef int base = 8 * bytes_at_most(counts, n)
    # Spread the byte that holds it over a word, one bit to a byte, and search again.
    cdef uint64_t spread = ((bits >> base) & 0xFF) * 0x0101010101010101ULL & 0x8040201008040201ULL
    spread = ((spread + 0x7F7F7F7F7F7F7F7FULL) >> 7) & 0x0101010101010101ULL
    return base + bytes_at_most(spread * 0x0101010101010101ULL, n - (((counts << 8) >> base) & 0xFF))
