"""The compiled networks against their twins in PyTorch, on the samples of real self-play."""

from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from cardtable.ai.games import courses, learned_ai
from cardtable.ai.nn.weights import load_model
from cardtable.ai.processor import limit_vectors
from cardtable.ai.training.samples import Samples
from cardtable.ai.training.selfplay import SelfPlay
from cardtable.engine import Match
from cardtable.engine.match import state_of
from tests.support.cython import compiled


def shipped(name):
    learned = learned_ai(courses()[name])
    return load_model(learned.features, learned.weights_path(name).read_bytes())


def play(name, horizon=0):
    learned, samples = learned_ai(courses()[name]), [Samples() for _ in range(4)]
    player = SelfPlay(learned.simulator, shipped(name), None, learned.endgame)
    player.play(state_of(Match(*learned.courses[name].usual_table)), 1, samples, horizon)
    return samples[:3]


def compiled_outputs(network, samples):
    shared, shared_counts, own, own_counts, options, _ = (np.frombuffer(each, np.int32) for each in samples.take())
    shared_bags, own_bags = (
        iter(np.split(inputs.reshape(-1, 2), counts.cumsum()))
        for inputs, counts in ((shared, shared_counts), (own, own_counts))
    )
    forward = compiled(Path(__file__).with_name("network_probe.pyx")).forward
    return np.concatenate([forward(network, [next(shared_bags), *islice(own_bags, count)]) for count in options])


@pytest.mark.parametrize("name", courses())
def test_self_play_is_seeded_and_every_size_of_vector_gives_the_same_bits(name):
    found = []
    try:
        for bits in (128, 256, 512):
            limit_vectors(bits)
            samples = play(name, horizon=8)
            found.append(np.concatenate(list(map(compiled_outputs, shipped(name).networks, samples))).tolist())
    finally:
        limit_vectors(512)
    assert found[0] == found[1] == found[2] and len(set(found[0])) > 500


@pytest.mark.parametrize("name", courses())
def test_the_twin_for_training_gives_the_compiled_networks_answers_and_its_weights_back(name):
    from cardtable.ai.training.batches import take_batch
    from cardtable.ai.training.networks import Twin

    for network, samples, same_samples in zip(shipped(name).networks, play(name), play(name), strict=True):
        twin, saved = Twin(network), network.save()
        twin.adopt()
        ours = compiled_outputs(network, samples)
        theirs = twin(take_batch([same_samples], network.inputs)).detach().numpy().ravel()
        assert np.allclose(theirs, ours, rtol=0.02, atol=0.05 * ours.std())
        assert (ours - theirs).std() < 0.02 * ours.std()
        twin.publish()
        assert network.save() == saved


def test_the_gradients_for_training_are_those_of_the_same_layers_written_plainly():
    import torch

    from cardtable.ai.training.batches import take_batch
    from cardtable.ai.training.networks import Twin

    def dense(sparse, rows):
        bags = sparse.matrix
        amounts = bags.amounts.float()
        return torch.nn.functional.embedding_bag(bags.rows, rows, bags.offsets, mode="sum", per_sample_weights=amounts)

    torch.manual_seed(1)
    twin = Twin(shipped("tablic").policy)
    batch = take_batch(play("tablic")[:1], twin.network.inputs)
    deep = twin.second(dense(batch.joins, dense(batch.inputs, twin.first)).relu().square())[: len(batch.targets)]
    plain, quick = (
        torch.autograd.grad((outputs * batch.targets[:, 1:]).sum(), twin.parameters())
        for outputs in (deep[:, :1] + twin.last(deep.relu()), twin(batch))
    )
    for expected, found in zip(plain, quick, strict=True):
        assert (found - expected).norm() < 0.05 * expected.norm()
