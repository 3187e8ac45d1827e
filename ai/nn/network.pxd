# A network with sparse inputs, in the manner of NNUE.
#
#     hidden = relu(the sum of the inputs' rows, each times its amount)        `width` values, in 16 bits
#     deep = a dense layer on hidden, with biases                              `depth` values
#     outputs[i] = deep[i] + a dense layer on relu(deep)
#
# So the first few deep values also go straight to the outputs, which gives the network a path with one layer.

from libc.stdint cimport int16_t

from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.engine.core cimport MAX_MOVES


cdef extern from "cardtable/ai/nn/layers.h" nogil:
    enum:
        WHOLE_FIRST_WEIGHT, WHOLE_HIDDEN, WHOLE_WEIGHT, CHUNK, BLOCK, MOST_WIDTH, MOST_DEPTH

    ctypedef struct Layers:
        int width, depth, outputs
        int16_t* first
        int16_t* second
        float* last

# What back-propagation needs of a forward pass, option by option.
cdef struct Activations:
    int16_t hidden[MAX_MOVES * MOST_WIDTH]
    float deep[MAX_MOVES * MOST_DEPTH]


cdef class Network:
    cdef object memory
    cdef Layers layers
    cdef readonly int inputs

    # The outputs for each option, or if there are none, for what they would share. `kept` may be NULL.
    cdef void forward(self, const FeatureBatch* batch, float* outputs, Activations* kept) noexcept nogil


cdef object zeroed_memory(size)
cdef void* address_of(memory) except NULL


cdef inline int second_index(const Layers* layers, int unit, int hidden) noexcept nogil:
    """Where the second layer keeps its weight from a hidden value to a deep one."""
    return (unit // BLOCK * layers.width + (hidden & ~1)) * BLOCK + unit % BLOCK * 2 + (hidden & 1)
