"""Whole matches of self-play, over a mix of rules."""

import random
from collections.abc import Callable, Iterator

from cardtable.ai.games import learned_ai
from cardtable.ai.nn.model import Model
from cardtable.ai.nn.weights import save_model
from cardtable.ai.training.learner import Learner
from cardtable.engine import Rules
from cardtable.engine.core import State
from cardtable.engine.deals import DealStart
from cardtable.engine.games import GAMES

_DEALS_IN_A_BATCH = 16
_RATE = 0.003
_LONGEST_MATCH = 30


def train(game: str, deals: tuple[int, int], seed: int, advance: Callable[[int], object]) -> Iterator[bytes]:
    """Yield the weights for two players, and then those for more, which start from them."""
    rng, learned = random.Random(seed), learned_ai(game)
    model = Model(learned.features)
    learner = Learner(learned.simulator, model, seed)
    optimisers = (learner.policy, learner.value, learner.belief)
    for optimiser in optimisers:
        optimiser.randomise(rng.getrandbits(64))
    for count, player_counts in zip(deals, ((2,), (3, 4, 4)), strict=True):
        for dealt, (state, follows) in zip(range(1, count + 1), _deals(game, player_counts, rng), strict=False):
            learner.play(state, follows)
            if dealt % _DEALS_IN_A_BATCH == 0:
                for optimiser in optimisers:
                    optimiser.step(_RATE * (1 - dealt / count))
                advance(_DEALS_IN_A_BATCH)
        for optimiser in optimisers:
            optimiser.clear_unused()
        yield save_model(model)


def _deals(game: str, player_counts: tuple[int, ...], rng: random.Random) -> Iterator[tuple[State, bool]]:
    """Each deal must be played out before the next is asked for."""
    pack = GAMES[game].pack
    while True:
        players = rng.choice(player_counts)
        rules: Rules = learned_ai(game).training_rules(players, rng)
        dealer, scores, out = players - 1, (0,) * rules.sides(players), tuple[int, ...]()
        for number in range(1, _LONGEST_MATCH):
            deck = tuple(sorted(pack, key=lambda _: rng.random()))
            state = GAMES[game].state(rules, players, DealStart(number, dealer, scores, out, 0, deck))
            yield state, number > 1
            if state.result:
                break
            dealer, scores, out = state.next_dealer(), state.totals, state.out
