"""The network of network.pxd."""

from libc.string cimport memcpy

from cardtable.ai.nn.inputs cimport WHOLE_AMOUNT, Input
from cardtable.ai.processor cimport wide, widest

import mmap
from contextlib import suppress


cdef extern from "cardtable/ai/nn/kernels.h" nogil:
    void forward_128(const Layers*, const Input*, const int*, int, float*)
    void forward_256(const Layers*, const Input*, const int*, int, float*)
    void forward_512(const Layers*, const Input*, const int*, int, float*)

# For the trainer.
cpdef enum Fixed:
    AMOUNT = WHOLE_AMOUNT
    FIRST_WEIGHT = WHOLE_FIRST_WEIGHT
    LATER_WEIGHT = WHOLE_WEIGHT
    SUM_LIMIT = LARGEST_SUM
    DEEP_UNITS = DEPTH


cdef object zeroed_memory(size):
    """Aligned for any vector, and in huge pages if there are any, since rows are read from all over it."""
    huge_page = 2**21
    memory = mmap.mmap(-1, -(-size // huge_page) * huge_page if size > huge_page // 2 else size, mmap.MAP_PRIVATE)
    if hasattr(mmap, "MADV_HUGEPAGE"):
        with suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


cdef int second_index(int width, int index) noexcept:
    """Where the second layer keeps a weight that is saved by deep unit and then by hidden unit."""
    cdef int unit = index % width
    cdef int hidden = unit // 2 + (0 if unit & 1 else width // 2)
    return (hidden & ~1) * DEPTH + index // width * 2 + (hidden & 1)


cdef class Network:
    """Its weights start at zero.

    They are saved as the first layer's, [input][width] in 8 bits, and then in 16 bits the second's, [DEPTH][width],
    and the last's.
    """

    def __cinit__(self, int inputs, int width, int outputs):
        if width not in range(CHUNK, MOST_WIDTH + 1, CHUNK):
            raise ValueError(f"a width is a multiple of {CHUNK} up to {MOST_WIDTH}, not {width}")
        self.inputs, self.layers.width, self.layers.outputs = inputs, width, outputs
        self.memory = zeroed_memory((inputs + sizeof(int16_t) * DEPTH) * width + sizeof(float) * (1 + outputs) * DEPTH)
        cdef unsigned char[::1] memory = self.memory
        self.layers.first = <int8_t*>&memory[0]
        self.layers.second = <int16_t*>(self.layers.first + inputs * width)
        self.layers.last = <float*>(self.layers.second + DEPTH * width)

    @property
    def width(self):
        return self.layers.width

    @property
    def outputs(self):
        return self.layers.outputs

    @property
    def saved_size(self):
        return self.inputs * self.width + sizeof(int16_t) * DEPTH * (self.width + 1 + self.outputs)

    def save(self):
        cdef int width = self.layers.width, i
        cdef bytearray data = bytearray(self.saved_size)
        cdef int16_t* later = <int16_t*>(<char*>data + self.inputs * width)
        memcpy(<char*>data, self.layers.first, self.inputs * width)
        for i in range(DEPTH * width):
            later[i] = self.layers.second[second_index(width, i)]
        for i in range(DEPTH * (1 + self.layers.outputs)):
            later[DEPTH * width + i] = <int16_t>(self.layers.last[i] * WHOLE_WEIGHT)
        return bytes(data)

    def load(self, bytes data not None):
        if len(data) != self.saved_size:
            raise ValueError(f"expected {self.saved_size} bytes of weights, not {len(data)}")
        cdef int width = self.layers.width, i
        cdef const int16_t* later = <const int16_t*>(<const char*>data + self.inputs * width)
        memcpy(self.layers.first, <const char*>data, self.inputs * width)
        for i in range(DEPTH * width):
            self.layers.second[second_index(width, i)] = later[i]
        for i in range(DEPTH * (1 + self.layers.outputs)):
            self.layers.last[i] = later[DEPTH * width + i] / <float>WHOLE_WEIGHT

    cdef void forward(self, const FeatureBatch* batch, float* outputs) noexcept nogil:
        if widest:
            forward_512(&self.layers, batch.inputs, batch.ends, batch.options, outputs)
        elif wide:
            forward_256(&self.layers, batch.inputs, batch.ends, batch.options, outputs)
        else:
            forward_128(&self.layers, batch.inputs, batch.ends, batch.options, outputs)
