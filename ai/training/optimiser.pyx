"""Back-propagation and Adam, touching only the rows that a batch used.

A sample has a hundred non-zero inputs and takes a microsecond, which is less than a call into a tensor library costs.
"""

from libc.math cimport powf, sqrtf
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from cardtable.ai.nn.network cimport DEEP_WIDTH, VALUE_OUTPUTS, VALUE_WIDTH, SCORING_WIDTH
from cardtable.engine.rng cimport Rng, fraction

cdef float SLOPE = 2  # of the rectifier in kernels.h
cdef float MEAN_KEPT = 0.8
cdef float SQUARE_KEPT = 0.995
cdef float DECAY = 0.01
cdef int SETTLED = 1000  # updates, after which Adam needs no correction for its start


cdef class Optimiser:
    def __cinit__(self, Network network not None):
        cdef int count = network.rows * network.width
        self.network = network
        self.gradient = <float*>calloc(3 * count, sizeof(float))
        self.row_states = <RowState*>calloc(network.rows, sizeof(RowState))
        if not self.gradient or not self.row_states:
            raise MemoryError
        self.mean, self.square = self.gradient + count, self.gradient + 2 * count

    def __dealloc__(self):
        free(self.gradient)
        free(self.row_states)

    def randomise(self, uint64_t seed):
        cdef Rng rng = Rng(seed)
        cdef int i
        for i in range(self.network.rows * self.network.width):
            self.network.weights[i] = (fraction(&rng) - 0.5) * 0.08

    def clear_unused(self):
        """Zero the rows that training never reached, which makes them harmless and lets them compress."""
        cdef int row, width = self.network.width
        for row in range(self.network.rows):
            if not self.row_states[row].updates:
                memset(self.network.weights + row * width, 0, width * sizeof(float))

    cdef void scatter(self, const Input* start, const Input* end, const float* delta) noexcept nogil:
        cdef float own[VALUE_WIDTH]  # a copy that cannot overlap the gradient, so that the loops use vectors
        cdef float* row
        cdef float amount
        cdef int width = self.network.width, i
        for i in range(width):
            own[i] = delta[i]
        while start < end:
            row, amount = self.gradient + start.row * width, start.amount
            self.row_states[start.row].pending = True
            if width == SCORING_WIDTH:
                for i in range(SCORING_WIDTH):
                    row[i] += amount * own[i]
            else:
                for i in range(VALUE_WIDTH):
                    row[i] += amount * own[i]
            start += 1

    cdef void backward_scores(self, const FeatureBatch* batch, const float* hidden, const float* errors) noexcept nogil:
        cdef float* head = self.network.weights + self.network.inputs * SCORING_WIDTH
        cdef float delta[SCORING_WIDTH]
        cdef float shared[SCORING_WIDTH]
        cdef Input output = Input(self.network.inputs, 0)
        cdef int option, i
        memset(shared, 0, sizeof(shared))
        for option in range(batch.options):
            output.amount = errors[option]
            self.scatter(&output, &output + 1, hidden)
            for i in range(SCORING_WIDTH):
                delta[i] = <float>(hidden[i] > 0) * SLOPE * output.amount * head[i]
                shared[i] += delta[i]
            self.scatter(&batch.inputs[batch.ends[option]], &batch.inputs[batch.ends[option + 1]], delta)
            hidden += SCORING_WIDTH
        self.scatter(batch.inputs, &batch.inputs[batch.ends[0]], shared)

    cdef void backward_value(self, const FeatureBatch* batch, const float* hidden, const float* errors) noexcept nogil:
        cdef float* head = self.network.weights + self.network.inputs * VALUE_WIDTH
        cdef float delta[VALUE_WIDTH]
        cdef Input output
        cdef int which, i
        memset(delta, 0, sizeof(delta))
        for which in range(VALUE_OUTPUTS):
            if errors[which]:
                output = Input(self.network.inputs + which, errors[which])
                self.scatter(&output, &output + 1, hidden)
                for i in range(VALUE_WIDTH):
                    delta[i] += <float>(hidden[i] > 0) * SLOPE * output.amount * head[which * VALUE_WIDTH + i]
        self.backward_deep_layer(hidden, errors, delta)
        self.scatter(batch.inputs, &batch.inputs[batch.ends[0]], delta)

    cdef void backward_deep_layer(self, const float* hidden, const float* errors, float* delta) noexcept nogil:
        """Adds to the first layer's `delta` what reaches it through the second."""
        cdef int links = (self.network.inputs + VALUE_OUTPUTS) * VALUE_WIDTH
        cdef int heads = links + VALUE_WIDTH * DEEP_WIDTH, unit, i
        cdef float* weights = self.network.weights
        cdef float* gradient = self.gradient
        cdef float deep[DEEP_WIDTH]
        cdef float amount
        memset(deep, 0, sizeof(deep))
        for unit in range(VALUE_OUTPUTS):
            amount = errors[unit]
            if amount:
                for i in range(DEEP_WIDTH):
                    gradient[heads + i] += amount * hidden[VALUE_WIDTH + i]
                for i in range(DEEP_WIDTH):
                    deep[i] += <float>(hidden[VALUE_WIDTH + i] > 0) * SLOPE * amount * weights[heads + i]
            heads += DEEP_WIDTH
        for unit in range(VALUE_WIDTH):
            amount = hidden[unit]
            if amount > 0:
                for i in range(DEEP_WIDTH):
                    gradient[links + i] += amount * deep[i]
                amount = 0
                for i in range(DEEP_WIDTH):
                    amount += deep[i] * weights[links + i]
                delta[unit] += SLOPE * amount
            links += DEEP_WIDTH
        for i in range(self.network.inputs + VALUE_OUTPUTS, self.network.rows):
            self.row_states[i].pending = True

    def step(self, float rate):
        """Apply the gradient gathered since the last step."""
        cdef int width = self.network.width, row, updates, i
        cdef float* weights = self.network.weights
        cdef float* gradient = self.gradient
        cdef float* mean = self.mean
        cdef float* square = self.square
        cdef float stride, kept = 1 - rate * DECAY, a = MEAN_KEPT, b = SQUARE_KEPT
        for row in range(self.network.rows):
            if not self.row_states[row].pending:
                continue
            self.row_states[row].pending = False
            self.row_states[row].updates += 1
            stride = rate
            updates = self.row_states[row].updates
            if updates < SETTLED:
                stride *= sqrtf(1 - powf(b, updates)) / (1 - powf(a, updates))
            for i in range(row * width, (row + 1) * width):
                mean[i] = a * mean[i] + (1 - a) * gradient[i] + <float>1e-20  # which keeps clear of denormals
                square[i] = b * square[i] + (1 - b) * gradient[i] * gradient[i] + <float>1e-12
            for i in range(row * width, (row + 1) * width):
                weights[i] = kept * weights[i] - stride * mean[i] / sqrtf(square[i])
            memset(gradient + row * width, 0, width * sizeof(float))
