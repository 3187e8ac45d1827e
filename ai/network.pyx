"""Networks with sparse inputs. A ranker has one hidden layer, and a judge has two, which both feed its outputs."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int16_t, uintptr_t

from cardtable.ai.inputs cimport ROWS
from cardtable.ai.processor cimport wide

import sys
from array import array


cdef extern from "cardtable/ai/kernels.h" nogil:
    void rank_kernel(bint, const float*, const float*, const void*, const int*, int, float*, float*)
    void judge_kernel(bint, const float*, const float*, const void*, int, float*, float*)

cdef enum:
    CACHE_LINE = 64
    STEPS = 1024  # a stored weight is a whole number of 1 / STEPS


cdef class Network:
    def __cinit__(self):
        if not isinstance(self, (Ranker, Judge)):
            raise TypeError("Network is abstract")
        self.width = <int>RANKER_WIDTH if isinstance(self, Ranker) else <int>JUDGE_WIDTH
        self.rows = ROWS + (1 if isinstance(self, Ranker) else <int>JUDGE_HEAD)
        self.memory = bytearray(self.rows * self.width * sizeof(float) + CACHE_LINE)
        self.weights = <float*>(<uintptr_t><char*>self.memory + CACHE_LINE & ~<uintptr_t>(CACHE_LINE - 1))

    def save(self):
        """The weights, as little-endian 16-bit numbers."""
        cdef int count = self.rows * self.width, i
        cdef bytes data = PyBytes_FromStringAndSize(NULL, 2 * count)
        for i in range(count):
            (<int16_t*><char*>data)[i] = max(-32767, min(round(self.weights[i] * STEPS), 32767))
        return _little_endian(data)

    def load(self, bytes data not None):
        cdef int count = self.rows * self.width, i
        if len(data) != 2 * count:
            raise ValueError(f"expected {2 * count} bytes of weights, not {len(data)}")
        data = _little_endian(data)
        for i in range(count):
            self.weights[i] = (<int16_t*><char*>data)[i] / <float>STEPS


def _little_endian(data):
    numbers = array("h", data)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers.tobytes()


cdef class Ranker(Network):
    cdef void score(self, const Sheet* sheet, float* scores, float* hidden) noexcept nogil:
        cdef float* head = self.weights + ROWS * RANKER_WIDTH
        rank_kernel(wide, self.weights, head, sheet.inputs, sheet.ends, sheet.options, scores, hidden)


cdef class Judge(Network):
    cdef void assess(self, const Sheet* sheet, float* outputs, float* hidden) noexcept nogil:
        cdef float* head = self.weights + ROWS * JUDGE_WIDTH
        cdef float spare[JUDGE_WIDTH + DEEP_WIDTH]
        judge_kernel(wide, self.weights, head, sheet.inputs, sheet.ends[0], outputs, hidden if hidden else spare)
