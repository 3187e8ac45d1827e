"""Networks with sparse inputs.

A scoring network has one hidden layer. A value network has two, which both feed its outputs.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int16_t, uintptr_t

from cardtable.ai.nn.inputs cimport Input
from cardtable.ai.processor cimport wide

import sys
from array import array


cdef extern from "cardtable/ai/nn/kernels.h" nogil:
    void score_kernel(bint, const float*, const float*, const Input*, const int*, int, float*, float*)
    void value_kernel(bint, const float*, const float*, const Input*, int, float*, float*)

cdef enum:
    CACHE_LINE = 64
    STEPS = 1024  # a stored weight is a whole number of 1 / STEPS


cdef class Network:
    cdef allocate(self, int inputs, int head_rows, int width):
        self.inputs, self.rows, self.width = inputs, inputs + head_rows, width
        self.memory = bytearray(self.rows * self.width * sizeof(float) + CACHE_LINE)
        self.weights = <float*>(<uintptr_t><char*>self.memory + CACHE_LINE & ~<uintptr_t>(CACHE_LINE - 1))

    @property
    def saved_size(self):
        return self.rows * self.width * sizeof(int16_t)

    def save(self):
        """The weights, as little-endian 16-bit numbers."""
        cdef int count = self.rows * self.width, i
        cdef bytes data = PyBytes_FromStringAndSize(NULL, self.saved_size)
        for i in range(count):
            (<int16_t*><char*>data)[i] = max(-32767, min(round(self.weights[i] * STEPS), 32767))
        return _little_endian(data)

    def load(self, bytes data not None):
        cdef int count = self.rows * self.width, i
        if len(data) != self.saved_size:
            raise ValueError(f"expected {self.saved_size} bytes of weights, not {len(data)}")
        data = _little_endian(data)
        for i in range(count):
            self.weights[i] = (<int16_t*><char*>data)[i] / <float>STEPS


def _little_endian(data):
    numbers = array("h", data)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers.tobytes()


cdef class ScoringNetwork(Network):
    def __cinit__(self, int inputs):
        self.allocate(inputs, 1, SCORING_WIDTH)

    cdef void forward(self, const FeatureBatch* batch, float* scores, float* hidden) noexcept nogil:
        cdef float* head = self.weights + self.inputs * SCORING_WIDTH
        score_kernel(wide, self.weights, head, batch.inputs, batch.ends, batch.options, scores, hidden)


cdef class ValueNetwork(Network):
    def __cinit__(self, int inputs):
        self.allocate(inputs, VALUE_HEAD, VALUE_WIDTH)

    cdef void forward(self, const FeatureBatch* batch, float* outputs, float* hidden) noexcept nogil:
        cdef float* head = self.weights + self.inputs * VALUE_WIDTH
        cdef float spare[VALUE_WIDTH + DEEP_WIDTH]
        value_kernel(wide, self.weights, head, batch.inputs, batch.ends[0], outputs, hidden if hidden else spare)
