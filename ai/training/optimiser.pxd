from cardtable.ai.inputs cimport ROWS, Input, Sheet
from cardtable.ai.network cimport JUDGE_OUTPUTS, Network


cdef class Optimiser:
    cdef Network network
    cdef float* gradient
    cdef float* mean
    cdef float* square
    cdef bint pending[ROWS + JUDGE_OUTPUTS]
    cdef int updates[ROWS + JUDGE_OUTPUTS]

    # `errors` are the loss's derivatives by the outputs, and `hidden` what the forward pass left.
    cdef void blame_scores(self, const Sheet* sheet, const float* hidden, const float* errors) noexcept nogil
    cdef void blame_outputs(self, const Sheet* sheet, const float* hidden, const float* errors) noexcept nogil
    cdef void scatter(self, const Input* start, const Input* end, const float* blame) noexcept nogil
