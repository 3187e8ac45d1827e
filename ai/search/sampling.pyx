"""Drawing from a softmax by the Gumbel-max trick, with the noise looked up in a table of its quantiles."""

from libc.math cimport logf
from libc.stdint cimport uint64_t

from cardtable.engine.rng cimport random_bits

cdef enum:
    QUANTILE_BITS = 10
    QUANTILES = 1 << QUANTILE_BITS

cdef float[QUANTILES] GUMBEL
cdef int n
for n in range(QUANTILES):
    GUMBEL[n] = -logf(-logf((n + 0.5) / QUANTILES))


cdef int sample_softmax(const float* scores, int count, float temperature, Rng* rng) noexcept nogil:
    cdef uint64_t noise = random_bits(rng)
    cdef float value, best_value = -1e30
    cdef int i, best = 0
    for i in range(count):
        value = scores[i] + temperature * GUMBEL[noise >> (64 - QUANTILE_BITS)]
        noise = noise * 6364136223846793005ULL + 1442695040888963407ULL  # a linear congruential step
        best = i if value > best_value else best
        best_value = max(value, best_value)
    return best
