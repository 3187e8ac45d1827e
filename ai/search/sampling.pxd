from cardtable.engine.rng cimport Rng


# The index of a draw. It takes one random number, so playouts that share a seed stay in step.
cdef int sample_softmax(const float* scores, int count, float temperature, Rng* rng) noexcept nogil
