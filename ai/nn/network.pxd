from cardtable.ai.nn.inputs cimport FeatureBatch

cdef enum:  # as in kernels.h
    SCORING_WIDTH = 64
    VALUE_WIDTH = 96
    VALUE_OUTPUTS = 8
    DEEP_WIDTH = 32
    # The rows of a value network that follow its inputs': one for each output, then the links from the first layer to
    # the deep one, and then those from the deep layer to the outputs, rounded up to whole rows.
    VALUE_HEAD = VALUE_OUTPUTS + DEEP_WIDTH + 3


cdef class Network:
    cdef object memory
    cdef float* weights  # a row for each input, and then the head
    cdef readonly int width
    cdef readonly int inputs
    cdef readonly int rows

    cdef allocate(self, int inputs, int head_rows, int width)


cdef class ScoringNetwork(Network):
    # A score for each option. `hidden` may be NULL.
    cdef void forward(self, const FeatureBatch* batch, float* scores, float* hidden) noexcept nogil


cdef class ValueNetwork(Network):
    # VALUE_OUTPUTS figures, from the shared part of the batch. `hidden`, for both layers, may be NULL.
    cdef void forward(self, const FeatureBatch* batch, float* outputs, float* hidden) noexcept nogil
