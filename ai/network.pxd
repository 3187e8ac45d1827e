from cardtable.ai.inputs cimport Sheet

cdef enum:  # as in kernels.h
    RANKER_WIDTH = 64
    JUDGE_WIDTH = 96
    JUDGE_OUTPUTS = 8
    DEEP_WIDTH = 32
    # The rows of a judge that follow its inputs': one for each output, then the links from the first layer to
    # the deep one, and then those from the deep layer to the outputs, rounded up to whole rows.
    JUDGE_HEAD = JUDGE_OUTPUTS + DEEP_WIDTH + 3


cdef class Network:
    cdef object memory
    cdef float* weights  # a row for each input, and then the head
    cdef readonly int width
    cdef readonly int rows


cdef class Ranker(Network):
    # A score for each option. `hidden` may be NULL.
    cdef void score(self, const Sheet* sheet, float* scores, float* hidden) noexcept nogil


cdef class Judge(Network):
    # JUDGE_OUTPUTS figures, from the shared part of the sheet. `hidden`, for both layers, may be NULL.
    cdef void assess(self, const Sheet* sheet, float* outputs, float* hidden) noexcept nogil
