"""One model's course of self-play, which can be put down and taken up again."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import torch

from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.nn.model import Model
from cardtable.ai.nn.weights import load_model, save_model
from cardtable.ai.search.policy import Policy
from cardtable.ai.training.batches import DEVICE
from cardtable.ai.training.learner import Learner
from cardtable.ai.training.losses import belief_loss, policy_loss, value_loss
from cardtable.ai.training.samples import Samples
from cardtable.ai.training.selfplay import SelfPlay
from cardtable.ai.training.trial import LearnedPolicy, win_rate
from cardtable.engine import Match
from cardtable.engine.match import state_of

_RATE = 0.005
_RATE_FROM_WEIGHTS = 0.003
_WARM_UP_BATCHES = 50
_DEALS_IN_A_BATCH = (64, 128)  # at the least and the most
_BATCHES_BEFORE_GROWING = 2000
_BATCHES_BETWEEN_PUBLICATIONS = 4


class CheckpointError(ValueError):
    """It is damaged."""


class CurvePoint(NamedTuple):
    deals: int
    value_error: float
    """In points of a deal, against its targets."""
    policy_error: float
    """In points, against the value of each move on one deal. Most of it is the luck of the hidden cards."""
    against_greedy: float
    """The share of matches that the bare policy wins."""


class Training:
    """It starts from `weights` if there are any, and otherwise from random ones.

    With a `rival`'s weights it learns to beat that frozen policy, at the course's usual table.
    """

    def __init__(
        self,
        game: str,
        course: str,
        deals: int,
        seed: int,
        weights: bytes | None = None,
        *,
        rival: bytes | None = None,
        workers: int = 1,
    ) -> None:
        torch.manual_seed(seed)
        torch.set_num_threads(workers)
        self._game, self._learned = game, learned_ai(game)
        self._course, self._rng = self._learned.courses[course], random.Random(seed)
        self.deals, self.done, self._batches = deals, 0, 0
        self.curve: list[CurvePoint] = []
        features, endgame = self._learned.features, self._learned.endgame
        self.model = Model(features, self._course.widths) if weights is None else load_model(features, weights)
        self._rate = _RATE if weights is None else _RATE_FROM_WEIGHTS
        self._learners = [
            Learner(network, loss, from_nothing=weights is None)
            for network, loss in zip(self.model.networks, (policy_loss, value_loss, belief_loss), strict=True)
        ]
        frozen = load_model(features, rival) if rival else None
        if frozen:
            self._course = replace(self._course, draw_table=None)
            self._learners.append(Learner(frozen.value, value_loss, from_nothing=False))
        self._players = [SelfPlay(self._learned.simulator, self.model, frozen, endgame) for _ in range(workers)]
        self._samples = [[Samples() for _ in range(4)] for _ in self._players]

    def play(self, deals: int) -> None:
        """About so many more, in whole batches."""
        if (goal := min(self.done + deals, self.deals)) <= self.done:
            return
        torch.set_flush_denormal(True)  # or the optimiser's memory of a rare input decays into them, and is slow
        try:
            with ThreadPoolExecutor(len(self._players)) as threads:
                while self.done < goal:
                    self._play_and_fit(threads)
        finally:
            torch.set_flush_denormal(False)
        self._publish()

    def _play_and_fit(self, threads: ThreadPoolExecutor) -> None:
        fewest, most = _DEALS_IN_A_BATCH
        deals = max(fewest, min(self.done // _BATCHES_BEFORE_GROWING, most)) / len(self._players)
        luck = [random.Random(self._rng.getrandbits(64)) for _ in self._players]
        played = sum(threads.map(partial(self._play_matches, deals), self._players, self._samples, luck))
        self._batches += 1
        rate = self._rate * min(1, self._batches / _WARM_UP_BATCHES) * (1 - self.done / self.deals)
        for learner, own in zip(self._learners, zip(*self._samples, strict=True), strict=False):
            learner.fit(own, rate)
        self.done += played
        if self._batches % _BATCHES_BETWEEN_PUBLICATIONS == 0:
            self._publish()

    def _play_matches(self, deals: float, player: SelfPlay, samples: list[Samples], rng: random.Random) -> int:
        searches = self.done >= (1 - self._course.searched_share) * self.deals
        played, horizon = 0, self._course.horizon if searches else 0
        while played < deals:
            table = self._course.draw_table(rng) if self._course.draw_table else self._course.usual_table
            share = self._course.stranger_share
            stranger = GAME_AIS[self._game].greedy if share and rng.random() < share else None
            played += player.play(state_of(Match(*table, seed=0)), rng.getrandbits(64), samples, horizon, stranger)
        return played

    def _publish(self) -> None:
        for learner in self._learners:
            learner.twin.publish()

    def win_rate(self, rival: Policy, pairs: int) -> float:
        """Of the bare policy, at the course's usual table."""
        simulator, table = self._learned.simulator, state_of(Match(*self._course.usual_table, seed=0))
        return win_rate(table, simulator, LearnedPolicy(simulator, self.model), rival, pairs)

    def measure(self, pairs: int) -> CurvePoint:
        policy, value = (self._learned.features.unit * learner.take_error() for learner in self._learners[:2])
        self.curve.append(CurvePoint(self.done, value, policy, self.win_rate(GAME_AIS[self._game].greedy, pairs)))
        return self.curve[-1]

    def weights(self) -> bytes:
        return save_model(self.model)

    def checkpoint(self) -> bytes:
        learners = [(each.twin.state_dict(), each.optimiser.state_dict()) for each in self._learners]
        file = io.BytesIO()
        torch.save((self.done, self._batches, list(map(tuple, self.curve)), self._rng.getstate(), learners), file)
        return file.getvalue()

    def restore(self, checkpoint: bytes) -> None:
        try:
            self.done, self._batches, curve, luck, learners = torch.load(io.BytesIO(checkpoint), DEVICE)
        except Exception as error:  # of many kinds, by where the damage lies
            raise CheckpointError from error
        self.curve = [CurvePoint(*point) for point in curve]
        self._rng.setstate(luck)
        for learner, (twin, optimiser) in zip(self._learners, learners, strict=True):
            learner.twin.load_state_dict(twin)
            learner.optimiser.load_state_dict(optimiser)
        self._publish()
