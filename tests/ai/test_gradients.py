import random
from pathlib import Path

import pytest

from cardtable.ai.nn.network import ScoringNetwork, ValueNetwork
from tests.support.cython import compiled

INPUTS = 6
STEP = 0.01


@pytest.mark.parametrize(("kind", "options", "outputs"), [(ScoringNetwork, 3, 3), (ValueNetwork, 0, 8)])
def test_every_weights_gradient_agrees_with_finite_differences(kind, options, outputs):
    rng, network = random.Random(1), kind(INPUTS)
    parts = [[(row, rng.uniform(-1, 1)) for row in rng.sample(range(INPUTS), 4)] for _ in range(1 + options)]
    probe = compiled(Path(__file__).with_name("network_probe.pyx")).Probe(network, parts)
    count = network.rows * network.width
    for index in range(count):
        probe[index] = rng.uniform(-0.3, 0.3)
    derivatives = [rng.uniform(-1, 1) for _ in range(outputs)]

    def loss_with(index, change):
        weight = probe[index]
        probe[index] = weight + change
        values, active = probe.forward()
        probe[index] = weight
        return sum(value * derivative for value, derivative in zip(values, derivatives, strict=True)), active

    gradient, smooth = probe.gradient(derivatives), 0
    for index in range(count):
        (above, active_above), (below, active_below) = loss_with(index, STEP), loss_with(index, -STEP)
        if active_above == active_below:  # otherwise the step crosses a rectifier's corner
            assert gradient[index] == pytest.approx((above - below) / (2 * STEP), abs=1e-3), index
            smooth += 1
    assert smooth > 0.9 * count and sum(map(bool, gradient)) > count / 4
