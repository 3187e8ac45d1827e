"""Opens a network's weights, its forward pass and its back-propagation to Python."""

from cardtable.ai.nn.inputs cimport FeatureBatch, Input
from cardtable.ai.nn.network cimport VALUE_OUTPUTS, Network, ScoringNetwork, ValueNetwork
from cardtable.ai.training.optimiser cimport Optimiser


cdef class Probe:
    """`parts` are lists of (row, amount): what the options share, and then each option's own."""

    cdef Network network
    cdef FeatureBatch batch
    cdef float hidden[1024]

    def __init__(self, Network network, parts):
        cdef int count = 0
        self.network, self.batch.options = network, len(parts) - 1
        for number, part in enumerate(parts):
            for row, amount in part:
                self.batch.inputs[count] = Input(row, amount)
                count += 1
            self.batch.ends[number] = count

    def __getitem__(self, int index):
        return self.network.weights[index]

    def __setitem__(self, int index, float weight):
        self.network.weights[index] = weight

    def forward(self):
        """The outputs, and which hidden units are active."""
        cdef float outputs[VALUE_OUTPUTS]
        if isinstance(self.network, ScoringNetwork):
            (<ScoringNetwork>self.network).forward(&self.batch, outputs, self.hidden)
            return list(outputs)[:self.batch.options], [unit > 0 for unit in self.hidden]
        (<ValueNetwork>self.network).forward(&self.batch, outputs, self.hidden)
        return list(outputs), [unit > 0 for unit in self.hidden]

    def gradient(self, derivatives):
        """Of a loss that has these derivatives by the outputs."""
        cdef Optimiser optimiser = Optimiser(self.network)
        cdef float errors[VALUE_OUTPUTS]
        for i, derivative in enumerate(derivatives):
            errors[i] = derivative
        self.forward()
        if isinstance(self.network, ScoringNetwork):
            optimiser.backward_scores(&self.batch, self.hidden, errors)
        else:
            optimiser.backward_value(&self.batch, self.hidden, errors)
        return [optimiser.gradient[i] for i in range(self.network.rows * self.network.width)]
