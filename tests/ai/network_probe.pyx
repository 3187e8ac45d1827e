"""Opens a network's forward pass to Python."""

from cardtable.ai.nn.inputs cimport FeatureBatch, Input
from cardtable.ai.nn.network cimport Network
from cardtable.engine.core cimport MAX_MOVES


def forward(Network network, parts):
    """`parts` are lists of (row, amount in fixed point): what the options share, and then each option's own."""
    cdef FeatureBatch batch
    cdef float outputs[MAX_MOVES]
    cdef int count = 0
    batch.options = len(parts) - 1
    for number, part in enumerate(parts):
        for row, amount in part:
            batch.inputs[count] = Input(row, amount)
            count += 1
        batch.ends[number] = count
    network.forward(&batch, outputs)
    return [outputs[i] for i in range(max(1, batch.options) * network.outputs)]
