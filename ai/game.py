"""What a game hands to the bots."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cardtable.ai.advice import Budget
from cardtable.ai.nn.features import Features
from cardtable.ai.nn.model import Model
from cardtable.ai.nn.weights import load_model
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.simulator import Simulator
from cardtable.engine import Rules


@dataclass(frozen=True, slots=True, kw_only=True)
class LearnedAI:
    """What the levels from `easy` up need."""

    simulator: Simulator
    features: Features
    weights_folder: Path
    budgets: Mapping[str, Budget]
    """By level, for those that search. Strength is set in iterations, so that it is the same on every machine."""
    temperatures: Mapping[str, float]
    """By level, in advantage, for those that play the policy: they take a move the more often the less it loses."""
    horizons: Mapping[int, int]
    """From each number of iterations, the moves in a playout. A longer one is less biased, but noisier and dearer."""
    training_rules: Callable[[int, random.Random], Rules]
    """Draws the rules of a match of self-play, given the number of players."""
    training_deals: tuple[int, int]
    """With two players, and then with more."""

    def weights_path(self, players: int) -> Path:
        return self.weights_folder / ("two-players.weights" if players == 2 else "more-players.weights")

    def model(self, players: int) -> Model:
        return _read_model(self.features, self.weights_path(players))


@cache
def _read_model(features: Features, path: Path) -> Model:
    return load_model(features, path.read_bytes())


@dataclass(frozen=True, slots=True, kw_only=True)
class GameAI:
    lead_scale: float
    """For `plain`: the lead, in points, that multiplies the odds of winning by e."""
    plain: Policy = field(default_factory=Policy)
    """How `plain` plays a deal out. The default picks moves at random."""
    greedy: Policy = field(default_factory=Policy)
    learned: LearnedAI | None = None
    move_numbers: int | None = None
    """If every packed move is below some small number, that number. OpenSpiel then takes them as its actions."""
