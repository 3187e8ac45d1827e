"""The network of network.pxd."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport lround
from libc.stdint cimport INT16_MAX
from libc.stdlib cimport abs

from cardtable.ai.nn.inputs cimport Input
from cardtable.ai.processor cimport wide, widest

import mmap
from contextlib import suppress


cdef extern from "cardtable/ai/nn/kernels.h" nogil:
    void forward_128(const Layers*, const Input*, const int*, int, float*, int16_t*, float*)
    void forward_256(const Layers*, const Input*, const int*, int, float*, int16_t*, float*)
    void forward_512(const Layers*, const Input*, const int*, int, float*, int16_t*, float*)

cdef enum:
    SAVED_FIRST_STEP = 16  # a file keeps the first layer's weights to 1 in 512, which makes it a third smaller


cdef object zeroed_memory(size):
    """Aligned for any vector, and in huge pages if there are any, since rows are read from all over it."""
    huge_page = 2**21
    memory = mmap.mmap(-1, -(-size // huge_page) * huge_page if size > huge_page else size, mmap.MAP_PRIVATE)
    if hasattr(mmap, "MADV_HUGEPAGE"):
        with suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


cdef void* address_of(memory) except NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(memory, &view, PyBUF_WRITABLE)
    cdef void* address = view.buf
    PyBuffer_Release(&view)
    return address


cdef class Network:
    """Its weights start at zero."""

    def __cinit__(self, int inputs, int width, int depth, int outputs):
        if width not in range(CHUNK, MOST_WIDTH + 1, CHUNK) or depth not in range(BLOCK, MOST_DEPTH + 1, BLOCK):
            raise ValueError(f"there is no kernel for a width of {width} and a depth of {depth}")
        self.inputs, self.layers.width, self.layers.depth, self.layers.outputs = inputs, width, depth, outputs
        self.memory = zeroed_memory(sizeof(int16_t) * (inputs + depth) * width + sizeof(float) * self._last_count)
        self.layers.first = <int16_t*>address_of(self.memory)
        self.layers.second = self.layers.first + inputs * width
        self.layers.last = <float*>(self.layers.second + depth * width)

    @property
    def shape(self):
        return self.layers.width, self.layers.depth

    @property
    def _last_count(self):
        return (1 + self.layers.outputs) * self.layers.depth

    @property
    def saved_size(self):
        return sizeof(int16_t) * ((self.inputs + self.layers.depth) * self.layers.width + self._last_count)

    def save(self):
        """The weights as 16-bit numbers, with all of their low bytes before their high ones, which compresses best."""
        cdef int first = self.inputs * self.layers.width, second = self.layers.depth * self.layers.width
        cdef int count = self.saved_size // 2, i, number
        cdef bytearray data = bytearray(2 * count)
        for i in range(count):
            if i < first:
                number = lround(self.layers.first[i] / <double>SAVED_FIRST_STEP)
            elif i < first + second:
                number = self.layers.first[i]
            else:
                number = max(-INT16_MAX, min(lround(self.layers.last[i - first - second] * WHOLE_WEIGHT), INT16_MAX))
            number = 2 * abs(number) - (number < 0)  # zigzag, so that a small number's high byte is 0
            data[i], data[count + i] = number & 0xFF, number >> 8
        return bytes(data)

    def load(self, bytes data not None):
        if len(data) != self.saved_size:
            raise ValueError(f"expected {self.saved_size} bytes of weights, not {len(data)}")
        cdef int first = self.inputs * self.layers.width, second = self.layers.depth * self.layers.width
        cdef int count = len(data) // 2, i, number
        cdef const unsigned char* saved = data
        for i in range(count):
            number = saved[i] | saved[count + i] << 8
            number = -((number + 1) >> 1) if number & 1 else number >> 1
            if i < first + second:
                self.layers.first[i] = max(-INT16_MAX, min(number * (SAVED_FIRST_STEP if i < first else 1), INT16_MAX))
            else:
                self.layers.last[i - first - second] = number / <float>WHOLE_WEIGHT

    cdef void forward(self, const FeatureBatch* batch, float* outputs, Activations* kept) noexcept nogil:
        cdef int16_t* hidden = &kept.hidden[0] if kept else NULL
        cdef float* deep = &kept.deep[0] if kept else NULL
        if widest:
            forward_512(&self.layers, batch.inputs, batch.ends, batch.options, outputs, hidden, deep)
        elif wide:
            forward_256(&self.layers, batch.inputs, batch.ends, batch.options, outputs, hidden, deep)
        else:
            forward_128(&self.layers, batch.inputs, batch.ends, batch.options, outputs, hidden, deep)
