from cardtable.ai.inputs cimport Sheet

cdef enum:  # as in kernels.h
    RANKER_WIDTH = 32
    JUDGE_WIDTH = 96
    JUDGE_OUTPUTS = 8


cdef class Network:
    cdef object memory
    cdef float* weights  # a row for each input, and then one for each output
    cdef readonly int width
    cdef readonly int rows


cdef class Ranker(Network):
    # A score for each option. `hidden` may be NULL.
    cdef void score(self, const Sheet* sheet, float* scores, float* hidden) noexcept nogil


cdef class Judge(Network):
    # JUDGE_OUTPUTS figures, from the shared part of the sheet. `hidden` may be NULL.
    cdef void assess(self, const Sheet* sheet, float* outputs, float* hidden) noexcept nogil
