"""What self-play writes down for one network: the inputs of each position, and what it should say of them."""

from libc.stdlib cimport free, realloc
from libc.string cimport memcpy

from cardtable.ai.nn.inputs cimport Input


cdef class Samples:
    def __dealloc__(self):
        for buffer in range(BUFFERS):
            free(self.buffers[buffer].data)

    def __len__(self):
        return self.buffers[<int>OPTIONS].size // sizeof(int)

    cdef void append(self, int buffer, const void* data, size_t size) noexcept nogil:
        cdef Buffer* to = &self.buffers[buffer]
        cdef void* larger
        if to.size + size >= to.room:
            larger = realloc(to.data, 2 * (to.size + size + 1))
            if not larger:
                self.out_of_memory = True
                return
            to.data, to.room = <char*>larger, 2 * (to.size + size + 1)
        memcpy(to.data + to.size, data, size)
        to.size += size

    cdef void add(self, const FeatureBatch* batch, const void* targets, size_t targets_size) noexcept nogil:
        cdef int shared = batch.ends[0], count, i
        self.append(SHARED_INPUTS, batch.inputs, shared * sizeof(Input))
        self.append(SHARED_COUNTS, &shared, sizeof(int))
        self.append(OPTION_INPUTS, &batch.inputs[shared], (batch.ends[batch.options] - shared) * sizeof(Input))
        for i in range(batch.options):
            count = batch.ends[i + 1] - batch.ends[i]
            self.append(OPTION_COUNTS, &count, sizeof(int))
        self.append(OPTIONS, &batch.options, sizeof(int))
        self.append(TARGETS, targets, targets_size)

    def take(self):
        """Empties it, and gives its arrays of 32-bit numbers, in the order of samples.pxd."""
        if self.out_of_memory:
            raise MemoryError
        arrays = [self.buffers[i].data[:self.buffers[i].size] if self.buffers[i].size else b"" for i in range(BUFFERS)]
        for i in range(BUFFERS):
            self.buffers[i].size = 0
        return arrays
