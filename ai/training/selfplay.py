"""One model's course of self-play, which can be put down and taken up again."""

import pickle
import random
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.nn.model import Model
from cardtable.ai.nn.weights import load_model, save_model
from cardtable.ai.training.learner import SOLVED_CARDS, Learner
from cardtable.ai.training.matches import endless_deals, win_rate
from cardtable.ai.training.trial import LearnedPolicy

DEALS_IN_A_BATCH = 32
_RATE = 0.0015
_WARM_UP_BATCHES = 50


class CurvePoint(NamedTuple):
    deals: int
    value_error: float
    """In points of a deal, against its targets."""
    policy_error: float
    """In points, against the value of each move on one deal. Most of it is the luck of the hidden cards."""
    against_greedy: float
    """The share of matches that the bare policy wins."""


class Training:
    """It starts from `weights` if there are any, and otherwise from random ones."""

    def __init__(self, game: str, course: str, deals: int, seed: int, weights: bytes | None = None) -> None:
        self._game, self._learned = game, learned_ai(game)
        self._course, self._rng = self._learned.courses[course], random.Random(seed)
        self.deals, self.done = deals, 0
        self.curve: list[CurvePoint] = []
        features, endgame = self._learned.features, self._learned.endgame
        self.model = load_model(features, weights) if weights else Model(features, self._learned.shapes)
        self._learner = Learner(self._learned.simulator, self.model, endgame and endgame(SOLVED_CARDS), seed)
        self._optimisers = [self._learner.policy, self._learner.value, self._learner.belief]
        self._trained_before = bool(weights)
        self._rate = _RATE * (0.7 if weights else 1)
        if not weights:
            for optimiser in self._optimisers:
                optimiser.randomise(self._rng.getrandbits(64))

    def face(self, weights: bytes) -> None:
        """Learn to beat this frozen policy, at the course's usual table."""
        self._learner.face(load_model(self._learned.features, weights))
        self._optimisers.append(self._learner.rival_value)
        table = self._course.usual_table
        self._course = replace(self._course, draw_table=lambda _: table)

    def play(self, deals: int) -> None:
        """About so many more, in whole batches."""
        states = endless_deals(self._course, self._rng)
        goal = min(self.done + deals, self.deals)
        while self.done < goal:
            for state in islice(states, DEALS_IN_A_BATCH):
                self._learner.play(state, state.start.number > 1)
            warmth = min(1, (1 + self.done // DEALS_IN_A_BATCH) / _WARM_UP_BATCHES)
            for optimiser in self._optimisers:
                optimiser.step(self._rate * warmth * (1 - self.done / self.deals))
            self.done += DEALS_IN_A_BATCH

    def measure(self, pairs: int) -> CurvePoint:
        policy = LearnedPolicy(self._learned.simulator, self.model)
        rate = win_rate(*self._course.usual_table, policy, GAME_AIS[self._game].greedy, pairs)
        self.curve.append(CurvePoint(self.done, *self._learner.errors(), rate))
        return self.curve[-1]

    def weights(self) -> bytes:
        for optimiser in () if self._trained_before else self._optimisers:
            optimiser.clear_unused()
        return save_model(self.model)

    def checkpoint(self) -> bytes:
        return pickle.dumps((self.done, self.curve, self._rng, [each.checkpoint() for each in self._optimisers]))

    def restore(self, checkpoint: bytes) -> None:
        self.done, self.curve, self._rng, saved = pickle.loads(checkpoint)
        for optimiser, state in zip(self._optimisers, saved, strict=True):
            optimiser.restore(state)
