from cardtable.ai.nn.inputs cimport FeatureBatch, Input
from cardtable.ai.nn.network cimport Network

cdef struct RowState:
    bint pending  # it has a gradient to apply
    int updates


cdef class Optimiser:
    cdef Network network
    cdef float* gradient
    cdef float* mean
    cdef float* square
    cdef RowState* row_states

    # `errors` are the loss's derivatives by the outputs, and `hidden` what the forward pass left.
    cdef void backward_scores(self, const FeatureBatch* batch, const float* hidden, const float* errors) noexcept nogil
    cdef void backward_value(self, const FeatureBatch* batch, const float* hidden, const float* errors) noexcept nogil
    cdef void backward_deep_layer(self, const float* hidden, const float* errors, float* delta) noexcept nogil
    cdef void scatter(self, const Input* start, const Input* end, const float* delta) noexcept nogil
