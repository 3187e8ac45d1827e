# A network with sparse inputs, in the manner of NNUE. training/networks.py has its twin in PyTorch.
#
#     sums = the inputs' rows, each times its amount, added up        `width` values, from weights of 8 bits
#     hidden = the square of each, cut to the range from 0 to 4
#     deep = a dense layer on hidden, with biases                     DEPTH values
#     outputs[i] = deep[i] + a dense layer on relu(deep)
#
# So the first few deep values also go straight to the outputs, which gives the network a path with one layer.

from libc.stdint cimport int8_t, int16_t

from cardtable.ai.nn.inputs cimport FeatureBatch


cdef extern from "cardtable/ai/nn/layers.h" nogil:
    enum:
        WHOLE_FIRST_WEIGHT, LARGEST_SUM, WHOLE_WEIGHT, CHUNK, MOST_WIDTH, DEPTH

    ctypedef struct Layers:
        int width, outputs
        int8_t* first
        int16_t* second
        float* last


cdef class Network:
    cdef object memory
    cdef Layers layers
    cdef readonly int inputs

    # The outputs for each option, or if there are none, for what they would share.
    cdef void forward(self, const FeatureBatch* batch, float* outputs) noexcept nogil
