from cardtable.ai.inputs cimport ROWS, Input, Sheet
from cardtable.ai.network cimport JUDGE_HEAD, Network


cdef class Optimiser:
    cdef Network network
    cdef float* gradient
    cdef float* mean
    cdef float* square
    cdef bint pending[ROWS + JUDGE_HEAD]
    cdef int updates[ROWS + JUDGE_HEAD]

    # `errors` are the loss's derivatives by the outputs, and `hidden` what the forward pass left.
    cdef void blame_scores(self, const Sheet* sheet, const float* hidden, const float* errors) noexcept nogil
    cdef void blame_outputs(self, const Sheet* sheet, const float* hidden, const float* errors) noexcept nogil
    cdef void blame_deep_layer(self, const float* hidden, const float* errors, float* blame) noexcept nogil
    cdef void scatter(self, const Input* start, const Input* end, const float* blame) noexcept nogil
