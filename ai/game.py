"""What a game hands to the bots."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from cardtable.ai.description import Description
from cardtable.ai.levels import Ladder
from cardtable.ai.nn.features import Features
from cardtable.ai.nn.model import Model
from cardtable.ai.nn.weights import load_model
from cardtable.ai.reasons import Contrasts
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.sense import CardSense
from cardtable.ai.search.simulator import Simulator
from cardtable.engine import Effect, Move, Rules


@dataclass(frozen=True, slots=True, kw_only=True)
class Course:
    """How one of a game's models is trained."""

    usual_table: tuple[Rules, int]
    """The rules and the number of players that it is mostly for."""
    draw_table: Callable[[random.Random], tuple[Rules, int]]
    """Those of one match of self-play: mostly the usual ones, and enough of the rest to play them well."""
    deals: int
    starts_from: str | None = None
    """An earlier course, whose weights it begins with."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LearnedAI:
    """What the levels need."""

    simulator: Simulator
    sense: CardSense
    contrasts: Contrasts
    noticeable_points: float
    """The smallest difference in a deal's points that is worth giving as a reason."""
    blunders: Callable[[Any, Mapping[Move, Effect]], dict[str, set[Move]]]
    """For `arena.blunders`: given a position and its moves' effects, the moves of each kind of blunder."""
    features: Features
    shapes: tuple[tuple[int, int], tuple[int, int], tuple[int, int]]
    """The width and depth of a new policy, value and belief."""
    endgame: Callable[[int], Policy] | None = None
    """A solver of the game's own, for up to so many open cards. Without one, endings go to the general solver."""
    courses: Mapping[str, Course]
    """By the name of the model."""
    model_name: Callable[[Any, int], str]
    """The model for these rules and this number of players."""
    weights_folder: Path
    ladders: Mapping[str, Ladder]
    """By the name of the model."""
    horizons: Mapping[int, int]
    """From each number of iterations, the moves in a playout. A longer one is less biased, but noisier and dearer."""

    def weights_path(self, name: str) -> Path:
        return self.weights_folder / f"{name}.weights"

    def ladder(self, rules: Rules, players: int) -> Ladder:
        return self.ladders[self.model_name(rules, players)]

    def model(self, rules: Rules, players: int) -> Model:
        return read_model(self.features, self.weights_path(self.model_name(rules, players)))


@cache
def read_model(features: Features, path: Path) -> Model:
    return load_model(features, path.read_bytes())


@dataclass(frozen=True, slots=True, kw_only=True)
class GameAI:
    lead_scale: float
    """For `plain`: the lead, in points, that multiplies the odds of winning by e."""
    plain: Policy = field(default_factory=Policy)
    """How `plain` plays a deal out. The default picks moves at random."""
    greedy: Policy = field(default_factory=Policy)
    description: Description | None = None
    """What the environment and OpenSpiel need."""
    learned: LearnedAI | None = None
