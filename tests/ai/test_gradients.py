"""The integer networks and their hand-written gradients, against a twin in plain floating point."""

import random
from pathlib import Path

import numpy as np
import pytest

from cardtable.ai.nn.network import Network
from cardtable.ai.processor import limit_vectors
from cardtable.ai.training.optimiser import Optimiser
from tests.support.cython import compiled

INPUTS = 6
STEP = 1e-6
MARGIN = 0.003  # nearer to zero than this, rounding can put a unit on the other side of its rectifier


class Case:
    def __init__(self, width, depth, outputs, options):
        rng, self.shape = random.Random(1), (width, depth, outputs)
        self.parts = [
            [(row, rng.randint(-16, 24) / 4) for row in rng.sample(range(INPUTS), 4)] for _ in range(1 + options)
        ]
        optimiser = Optimiser(Network(INPUTS, width, depth, outputs))
        self.probe = compiled(Path(__file__).with_name("network_probe.pyx")).Probe(optimiser, self.parts)
        for seed in range(100):
            optimiser.randomise(seed)
            self.weights = np.array(self.probe.weights())
            if np.abs(self.twin(self.weights)[2]).min() > MARGIN:
                break

    def twin(self, weights):
        """The outputs, and both layers' sums before they are rectified."""
        (width, depth, outputs), (shared, *options) = self.shape, self.parts
        rows = weights.reshape(-1, width)
        last = rows[INPUTS + depth :].flat[: (1 + outputs) * depth].reshape(-1, depth)
        sums = np.array([sum(amount * rows[row] for row, amount in shared + own) for own in options or [[]]])
        deep = np.maximum(sums, 0) @ rows[INPUTS : INPUTS + depth].T + last[0]
        return (deep[:, :outputs] + np.maximum(deep, 0) @ last[1:].T).ravel(), sums, deep


@pytest.fixture(params=[(128, 16, 1, 3), (256, 32, 8, 0)], ids=["options", "outputs"])
def case(request):
    yield Case(*request.param)
    limit_vectors(512)


def test_every_size_of_vector_gives_the_same_bits_and_nearly_the_twins_outputs(case):
    found = []
    for bits in (128, 256, 512):
        limit_vectors(bits)
        found.append(case.probe.forward())
    assert found[0] == found[1] == found[2] == pytest.approx(case.twin(case.weights)[0], abs=0.003)


@pytest.mark.parametrize("bits", [128, 512])
def test_every_weights_gradient_agrees_with_finite_differences(case, bits):
    limit_vectors(bits)
    outputs, sums, deep = case.twin(case.weights)
    derivatives = np.random.default_rng(1).uniform(-1, 1, len(outputs))
    gradient, width = case.probe.gradient(list(derivatives)), case.shape[0]
    assert np.abs(deep).min() > MARGIN
    clear = np.abs(sums).min(axis=0) > MARGIN
    checked = [index for index in range(len(gradient)) if index >= INPUTS * width or clear[index % width]]
    for index in checked:
        moved = case.weights.copy()
        moved[index] += STEP
        assert gradient[index] == pytest.approx((case.twin(moved)[0] - outputs) @ derivatives / STEP, abs=0.01), index
    assert len(checked) > 0.9 * len(gradient) and sum(abs(each) > 0.03 for each in gradient) > len(gradient) / 20
