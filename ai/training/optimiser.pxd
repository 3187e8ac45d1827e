from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.network cimport Activations, Layers, Network

cdef struct RowState:
    bint pending  # it has a gradient to apply
    int updates

# Each array has rows of the network's width: one for each input, one for each deep unit, and then the last layer.
cdef struct Parameters:
    Layers layers
    int inputs
    int rows
    float* weights
    float* gradient
    float* mean
    float* square
    RowState* row_states


cdef class Optimiser:
    cdef Network network
    cdef object memory
    cdef Parameters parameters

    # `errors` are the loss's derivatives by the outputs, option by option.
    cdef void backward(self, const FeatureBatch* batch, const Activations* kept, const float* errors) noexcept nogil
