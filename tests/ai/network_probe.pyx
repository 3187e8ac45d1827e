"""Opens a network's forward pass and its back-propagation to Python."""

from cardtable.ai.nn.inputs cimport WHOLE_AMOUNT, FeatureBatch, Input
from cardtable.ai.nn.network cimport Activations, Network
from cardtable.ai.training.optimiser cimport Optimiser


cdef class Probe:
    """`parts` are lists of (row, amount): what the options share, and then each option's own."""

    cdef FeatureBatch batch
    cdef Activations kept
    cdef Optimiser optimiser

    def __init__(self, Optimiser optimiser, parts):
        cdef int count = 0
        self.optimiser, self.batch.options = optimiser, len(parts) - 1
        for number, part in enumerate(parts):
            for row, amount in part:
                self.batch.inputs[count] = Input(row, round(amount * WHOLE_AMOUNT))
                count += 1
            self.batch.ends[number] = count

    @property
    def size(self):
        return self.optimiser.parameters.rows * self.optimiser.parameters.layers.width

    def weights(self):
        return [self.optimiser.parameters.weights[i] for i in range(self.size)]

    def forward(self):
        cdef float outputs[64]
        cdef Network network = self.optimiser.network
        network.forward(&self.batch, outputs, &self.kept)
        return [outputs[i] for i in range(max(1, self.batch.options) * network.layers.outputs)]

    def gradient(self, derivatives):
        """Of a loss that has these derivatives by the outputs."""
        cdef float errors[64]
        for i, derivative in enumerate(derivatives):
            errors[i] = derivative
        self.forward()
        self.optimiser.backward(&self.batch, &self.kept, errors)
        return [self.optimiser.parameters.gradient[i] for i in range(self.size)]
