"""Back-propagation and Adam, touching only the rows that a batch used.

A sample has a hundred non-zero inputs and takes a microsecond, which is less than a call into a tensor library costs.
"""

from libc.math cimport powf, sqrtf
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from cardtable.ai.network cimport DEEP_WIDTH, JUDGE_OUTPUTS, JUDGE_WIDTH, RANKER_WIDTH
from cardtable.engine.rng cimport Rng, fraction

cdef float MEAN_KEPT = 0.8
cdef float SQUARE_KEPT = 0.995
cdef float DECAY = 0.01
cdef int SETTLED = 1000  # updates, after which Adam needs no correction for its start


cdef class Optimiser:
    def __cinit__(self, Network network not None):
        cdef int count = network.rows * network.width
        self.network = network
        self.gradient = <float*>calloc(3 * count, sizeof(float))
        if not self.gradient:
            raise MemoryError
        self.mean, self.square = self.gradient + count, self.gradient + 2 * count

    def __dealloc__(self):
        free(self.gradient)

    def randomise(self, uint64_t seed):
        cdef Rng rng = Rng(seed)
        cdef int i
        for i in range(self.network.rows * self.network.width):
            self.network.weights[i] = (fraction(&rng) - 0.5) * 0.08

    def clear_unused(self):
        """Zero the rows that training never reached, which makes them harmless and lets them compress."""
        cdef int row, width = self.network.width
        for row in range(self.network.rows):
            if not self.updates[row]:
                memset(self.network.weights + row * width, 0, width * sizeof(float))

    cdef void scatter(self, const Input* start, const Input* end, const float* blame) noexcept nogil:
        cdef float own[JUDGE_WIDTH]  # a copy that cannot overlap the gradient, so that the loops use vectors
        cdef float* row
        cdef float amount
        cdef int width = self.network.width, i
        for i in range(width):
            own[i] = blame[i]
        while start < end:
            row, amount = self.gradient + start.row * width, start.amount
            self.pending[start.row] = True
            if width == RANKER_WIDTH:
                for i in range(RANKER_WIDTH):
                    row[i] += amount * own[i]
            else:
                for i in range(JUDGE_WIDTH):
                    row[i] += amount * own[i]
            start += 1

    cdef void blame_scores(self, const Sheet* sheet, const float* hidden, const float* errors) noexcept nogil:
        cdef float* head = self.network.weights + ROWS * RANKER_WIDTH
        cdef float blame[RANKER_WIDTH]
        cdef float shared[RANKER_WIDTH]
        cdef Input output = Input(ROWS, 0)
        cdef int option, i
        memset(shared, 0, sizeof(shared))
        for option in range(sheet.options):
            output.amount = errors[option]
            self.scatter(&output, &output + 1, hidden)
            for i in range(RANKER_WIDTH):
                blame[i] = <float>(hidden[i] > 0) * output.amount * head[i]
                shared[i] += blame[i]
            self.scatter(&sheet.inputs[sheet.ends[option]], &sheet.inputs[sheet.ends[option + 1]], blame)
            hidden += RANKER_WIDTH
        self.scatter(sheet.inputs, &sheet.inputs[sheet.ends[0]], shared)

    cdef void blame_outputs(self, const Sheet* sheet, const float* hidden, const float* errors) noexcept nogil:
        cdef float* head = self.network.weights + ROWS * JUDGE_WIDTH
        cdef float blame[JUDGE_WIDTH]
        cdef Input output
        cdef int which, i
        memset(blame, 0, sizeof(blame))
        for which in range(JUDGE_OUTPUTS):
            if errors[which]:
                output = Input(ROWS + which, errors[which])
                self.scatter(&output, &output + 1, hidden)
                for i in range(JUDGE_WIDTH):
                    blame[i] += <float>(hidden[i] > 0) * output.amount * head[which * JUDGE_WIDTH + i]
        self.blame_deep_layer(hidden, errors, blame)
        self.scatter(sheet.inputs, &sheet.inputs[sheet.ends[0]], blame)

    cdef void blame_deep_layer(self, const float* hidden, const float* errors, float* blame) noexcept nogil:
        """Adds to the first layer's `blame` what reaches it through the second."""
        cdef int links = (ROWS + JUDGE_OUTPUTS) * JUDGE_WIDTH, heads = links + JUDGE_WIDTH * DEEP_WIDTH, unit, i
        cdef float* weights = self.network.weights
        cdef float* gradient = self.gradient
        cdef float deep[DEEP_WIDTH]
        cdef float amount
        memset(deep, 0, sizeof(deep))
        for unit in range(JUDGE_OUTPUTS):
            amount = errors[unit]
            if amount:
                for i in range(DEEP_WIDTH):
                    gradient[heads + i] += amount * hidden[JUDGE_WIDTH + i]
                for i in range(DEEP_WIDTH):  # the kernel's rectifier has a slope of 2
                    deep[i] += <float>(hidden[JUDGE_WIDTH + i] > 0) * 2 * amount * weights[heads + i]
            heads += DEEP_WIDTH
        for unit in range(JUDGE_WIDTH):
            amount = hidden[unit]
            if amount > 0:
                for i in range(DEEP_WIDTH):
                    gradient[links + i] += amount * deep[i]
                amount = 0
                for i in range(DEEP_WIDTH):
                    amount += deep[i] * weights[links + i]
                blame[unit] += amount
            links += DEEP_WIDTH
        for i in range(ROWS + JUDGE_OUTPUTS, ROWS + JUDGE_HEAD):
            self.pending[i] = True

    def step(self, float rate):
        """Apply the gradient gathered since the last step."""
        cdef int width = self.network.width, row, i
        cdef float* weights = self.network.weights
        cdef float* gradient = self.gradient
        cdef float* mean = self.mean
        cdef float* square = self.square
        cdef float stride, kept = 1 - rate * DECAY, a = MEAN_KEPT, b = SQUARE_KEPT
        for row in range(self.network.rows):
            if not self.pending[row]:
                continue
            self.pending[row] = False
            self.updates[row] += 1
            stride = rate
            if self.updates[row] < SETTLED:
                stride *= sqrtf(1 - powf(b, self.updates[row])) / (1 - powf(a, self.updates[row]))
            for i in range(row * width, (row + 1) * width):
                mean[i] = a * mean[i] + (1 - a) * gradient[i] + <float>1e-20  # which keeps clear of denormals
                square[i] = b * square[i] + (1 - b) * gradient[i] * gradient[i] + <float>1e-12
            for i in range(row * width, (row + 1) * width):
                weights[i] = kept * weights[i] - stride * mean[i] / sqrtf(square[i])
            memset(gradient + row * width, 0, width * sizeof(float))
