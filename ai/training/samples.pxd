from cardtable.ai.nn.inputs cimport FeatureBatch

cdef struct Buffer:
    char* data
    size_t size
    size_t room

cdef enum:
    SHARED_INPUTS, SHARED_COUNTS, OPTION_INPUTS, OPTION_COUNTS, OPTIONS, TARGETS, BUFFERS


cdef class Samples:
    cdef Buffer buffers[BUFFERS]
    cdef bint out_of_memory

    cdef void append(self, int buffer, const void* data, size_t size) noexcept nogil
    cdef void add(self, const FeatureBatch* batch, const void* targets, size_t targets_size) noexcept nogil
