"""Back-propagation and Adam, touching only the rows that a batch used.

The forward pass is the network's own, in integers, so training sees the rounding that play will. The weights are
kept here in floats, and each step rounds those that it changed into the network.

A sample has a hundred non-zero inputs and takes microseconds, which is less than a call into a tensor library costs.
"""

from libc.math cimport powf, sqrtf
from libc.stdint cimport int16_t, uint64_t
from libc.string cimport memset

from cardtable.ai.nn.inputs cimport WHOLE_AMOUNT, Input
from cardtable.ai.nn.network cimport (
    CHUNK,
    MOST_WIDTH,
    WHOLE_FIRST_WEIGHT,
    WHOLE_HIDDEN,
    WHOLE_WEIGHT,
    address_of,
    second_index,
    zeroed_memory,
)
from cardtable.ai.processor cimport WidestVoid, WideVoid, wide, widest
from cardtable.engine.rng cimport Rng, fraction

cdef float MEAN_KEPT = 0.8
cdef float SQUARE_KEPT = 0.995
cdef float DECAY = 0.02
cdef float LARGEST_WEIGHT = 3.99  # so that it fits in the network's fixed point
cdef float DENSE_RATE = 0.3  # of the first layer's: a dense layer's weights all push the same way at once
cdef int SETTLED = 1000  # updates, after which Adam needs no correction for its start


cdef inline void add_scaled(float* total, const float* part, float amount, int width) noexcept nogil:
    cdef int i
    for i in range(width // CHUNK * CHUNK):  # which tells the compiler that whole vectors will do
        total[i] += amount * part[i]


cdef inline void scatter(const Parameters* p, const Input* start, const Input* end, const float* delta) noexcept nogil:
    cdef int width = p.layers.width
    while start < end:
        p.row_states[start.row].pending = True
        add_scaled(p.gradient + start.row * width, delta, start.amount / <float>WHOLE_AMOUNT, width)
        start += 1


cdef inline void backward_dense(
    const Parameters* p, const int16_t* kept_hidden, const float* deep, const float* errors, float* delta
) noexcept nogil:
    """Through the last two layers, for one option. `delta` gets the loss's derivatives by the first layer's sums."""
    cdef int width = p.layers.width, depth = p.layers.depth, last = (p.inputs + depth) * width, unit, output, i
    cdef float hidden[MOST_WIDTH]
    cdef float back[MOST_WIDTH]
    cdef float error
    for i in range(width):
        hidden[i], back[i] = kept_hidden[i] * (<float>1 / WHOLE_HIDDEN), 0
    for unit in range(depth):
        error = errors[unit] if unit < p.layers.outputs else 0
        if deep[unit] > 0:
            for output in range(p.layers.outputs):
                i = last + (1 + output) * depth + unit
                error += errors[output] * p.weights[i]
                p.gradient[i] += errors[output] * deep[unit]
        if error:
            p.gradient[last + unit] += error
            add_scaled(p.gradient + (p.inputs + unit) * width, hidden, error, width)
            add_scaled(back, p.weights + (p.inputs + unit) * width, error, width)
    for i in range(width):
        error = back[i]
        delta[i] = error if hidden[i] > 0 else 0


cdef inline void back_propagate(
    const Parameters* p, const FeatureBatch* batch, const Activations* kept, const float* errors
) noexcept nogil:
    cdef float delta[MOST_WIDTH]
    cdef float shared[MOST_WIDTH]
    cdef int width = p.layers.width, option
    memset(shared, 0, width * sizeof(float))
    for option in range(max(1, batch.options)):
        backward_dense(p, &kept.hidden[option * width], &kept.deep[option * p.layers.depth], errors, delta)
        errors += p.layers.outputs
        add_scaled(shared, delta, 1, width)
        if batch.options:
            scatter(p, &batch.inputs[batch.ends[option]], &batch.inputs[batch.ends[option + 1]], delta)
    scatter(p, batch.inputs, &batch.inputs[batch.ends[0]], shared)


cdef inline int16_t fixed(float weight, float whole) noexcept nogil:
    """Rounded to the nearest. The offset makes that a truncation, which vectors can do."""
    return <int>(weight * whole + <float>32768.5) - 32768


cdef inline void publish(const Parameters* p, int row) noexcept nogil:
    """Rounds a row into the network."""
    cdef Layers layers = p.layers
    cdef const float* weights = p.weights + row * layers.width
    cdef int unit = row - p.inputs, start = (unit - layers.depth) * layers.width, i
    if row < p.inputs:
        for i in range(layers.width):
            layers.first[row * layers.width + i] = fixed(weights[i], WHOLE_FIRST_WEIGHT)
    elif unit < layers.depth:
        for i in range(layers.width):
            layers.second[second_index(&layers, unit, i)] = fixed(weights[i], WHOLE_WEIGHT)
    else:
        for i in range(min(layers.width, (1 + layers.outputs) * layers.depth - start)):
            layers.last[start + i] = weights[i]


cdef inline void adam_step(const Parameters* p, float rate) noexcept nogil:
    cdef int width = p.layers.width, row, updates, i
    cdef float* weights = p.weights
    cdef float* gradient = p.gradient
    cdef float* mean = p.mean
    cdef float* square = p.square
    cdef float stride, weight, kept = 1 - rate * DECAY, a = MEAN_KEPT, b = SQUARE_KEPT, largest = LARGEST_WEIGHT
    for row in range(p.rows):
        if row < p.inputs and not p.row_states[row].pending:
            continue
        updates = p.row_states[row].updates + 1
        p.row_states[row] = RowState(False, updates)
        stride = rate if row < p.inputs else rate * DENSE_RATE
        if updates < SETTLED:
            stride *= sqrtf(1 - powf(b, updates)) / (1 - powf(a, updates))
        for i in range(row * width, (row + 1) * width):
            mean[i] = a * mean[i] + (1 - a) * gradient[i] + <float>1e-20  # which keeps clear of denormals
            square[i] = b * square[i] + (1 - b) * gradient[i] * gradient[i] + <float>1e-12
        for i in range(row * width, (row + 1) * width):
            weight = kept * weights[i] - stride * mean[i] / sqrtf(square[i])
            weights[i] = max(-largest, min(weight, largest))
        memset(gradient + row * width, 0, width * sizeof(float))
        publish(p, row)


cdef WideVoid backward_wide(
    const Parameters* p, const FeatureBatch* batch, const Activations* kept, const float* errors
) noexcept nogil:
    back_propagate(p, batch, kept, errors)


cdef WidestVoid backward_widest(
    const Parameters* p, const FeatureBatch* batch, const Activations* kept, const float* errors
) noexcept nogil:
    back_propagate(p, batch, kept, errors)


cdef WideVoid adam_step_wide(const Parameters* p, float rate) noexcept nogil:
    adam_step(p, rate)


cdef class Optimiser:
    """It starts from the weights that the network has."""

    def __cinit__(self, Network network not None):
        cdef Parameters* p = &self.parameters
        cdef Layers layers = network.layers
        cdef int last = (1 + layers.outputs) * layers.depth, unit, i
        self.network, p.layers, p.inputs = network, layers, network.inputs
        p.rows = p.inputs + layers.depth + (last + layers.width - 1) // layers.width
        cdef int count = p.rows * layers.width
        self.memory = zeroed_memory(4 * count * sizeof(float) + p.rows * sizeof(RowState))
        p.weights = <float*>address_of(self.memory)
        p.gradient, p.mean, p.square = p.weights + count, p.weights + 2 * count, p.weights + 3 * count
        p.row_states = <RowState*>(p.weights + 4 * count)
        for i in range(p.inputs * layers.width):
            p.weights[i] = layers.first[i] / <float>WHOLE_FIRST_WEIGHT
        for unit in range(layers.depth):
            for i in range(layers.width):
                weight = layers.second[second_index(&layers, unit, i)]
                p.weights[(p.inputs + unit) * layers.width + i] = weight / <float>WHOLE_WEIGHT
        for i in range(last):
            p.weights[(p.inputs + layers.depth) * layers.width + i] = layers.last[i]

    def randomise(self, uint64_t seed):
        cdef Parameters* p = &self.parameters
        cdef Rng rng = Rng(seed)
        cdef int row, i
        for row in range(p.rows):
            for i in range(row * p.layers.width, (row + 1) * p.layers.width):
                p.weights[i] = (fraction(&rng) - 0.5) * (0.06 if row < p.inputs else 0.2)
            publish(p, row)

    def clear_unused(self):
        """Zero the rows that training never reached, which makes them harmless and lets them compress."""
        cdef Parameters* p = &self.parameters
        for row in range(p.inputs):
            if not p.row_states[row].updates:
                memset(p.weights + <int>row * p.layers.width, 0, p.layers.width * sizeof(float))
                publish(p, row)

    def checkpoint(self):
        """All that it has, in this machine's byte order."""
        return self.memory[:]

    def restore(self, bytes checkpoint not None):
        self.memory[:] = checkpoint
        for row in range(self.parameters.rows):
            publish(&self.parameters, row)

    def step(self, float rate):
        """Apply the gradient gathered since the last step."""
        if wide:
            adam_step_wide(&self.parameters, rate)
        else:
            adam_step(&self.parameters, rate)

    cdef void backward(self, const FeatureBatch* batch, const Activations* kept, const float* errors) noexcept nogil:
        if widest:
            backward_widest(&self.parameters, batch, kept, errors)
        elif wide:
            backward_wide(&self.parameters, batch, kept, errors)
        else:
            back_propagate(&self.parameters, batch, kept, errors)
