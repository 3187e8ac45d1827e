"""What a game hands to the bots."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from cardtable.ai.advice import Reason
from cardtable.ai.description import Description
from cardtable.ai.levels import Ladder
from cardtable.ai.nn.features import Features
from cardtable.ai.nn.model import Model
from cardtable.ai.nn.weights import load_model
from cardtable.ai.reasons import Contrasts, Planner
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.sense import CardSense
from cardtable.ai.search.simulator import Simulator
from cardtable.engine import Effect, Move, Rules


@dataclass(frozen=True, slots=True, kw_only=True)
class Course:
    """How one of a game's models is trained."""

    usual_table: tuple[Rules, int]
    """The rules and the number of players that it is mostly for."""
    draw_table: Callable[[random.Random], tuple[Rules, int]] | None = None
    """Those of one match of self-play: mostly the usual ones, and enough of the rest to play them well."""
    deals: int
    searched_share: float = 0.2
    """Of the deals, the last ones, in which a search teaches the policy. Each takes about four times as long."""
    horizon: int = 8
    """The moves in a playout of that search."""
    widths: tuple[int, int, int] = (256, 256, 256)
    """Of the policy, the value and the belief, if it starts from nothing."""
    stranger_share: float = 0
    """Of the matches, those in which `greedy` has a seat, so that the policy learns to suit any partner."""
    starts_from: str | None = None
    """An earlier course, whose weights it begins with."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LearnedAI:
    """What the levels need. A game can start with the first five, and the plain `Simulator` and `Planes`."""

    simulator: Simulator
    features: Features
    courses: Mapping[str, Course]
    """By the name of the model."""
    weights_folder: Path
    ladders: Mapping[str, Ladder]
    """Those for a preset's usual table are named for the preset."""
    choose_ladder: Callable[[Any, int], str] | None = None
    """The one for these rules and this number of players, if there are several."""
    horizons: Mapping[int, int] = field(default_factory=lambda: {0: 4, 600: 8, 4_000: 16})
    """From each number of iterations, the moves in a playout. A longer one is less biased, but noisier and dearer."""
    solved_tricks: Mapping[int, int] = field(default_factory=lambda: {0: 0})
    """From each number of iterations, the last tricks of a playout that the simulator's `finish` solves."""
    endgame: Callable[[int], Policy] | None = None
    """A solver of the game's own, for up to so many open cards. Without one, endings go to the general solver."""
    sense: CardSense = field(default_factory=CardSense)
    blunders: Callable[[Any, Mapping[Move, Effect]], dict[str, set[Move]]] = lambda *_: {}
    """For `arena.blunders`: given a position and its moves' effects, the moves of each kind of blunder."""
    contrasts: Contrasts = lambda *_: ()
    plan: Planner = lambda *_: None
    appraiser: Callable[[Any, Model, Move], Callable[[Move], Reason | None]] = lambda *_: lambda _: None
    """Given a position, the model and the best move, it gives any move a reason that needs no comparison."""
    noticeable_points: float = 1
    """The smallest difference in a deal's points that is worth giving as a reason."""

    def ladder_name(self, rules: Rules, players: int) -> str:
        return self.choose_ladder(rules, players) if self.choose_ladder else next(iter(self.ladders))

    def weights_path(self, name: str) -> Path:
        return self.weights_folder / f"{name}.weights"

    def ladder(self, rules: Rules, players: int) -> Ladder:
        return self.ladders[self.ladder_name(rules, players)]

    def weights_for(self, rules: Rules, players: int) -> Path:
        return self.weights_path(self.ladder(rules, players).model)

    def model(self, rules: Rules, players: int) -> Model:
        return read_model(self.features, self.weights_for(rules, players))


@cache
def read_model(features: Features, path: Path) -> Model:
    return load_model(features, path.read_bytes())


@dataclass(frozen=True, slots=True, kw_only=True)
class GameAI:
    lead_scale: float
    """For `plain`: the lead, in points, that multiplies the odds of winning by e."""
    point_size: Callable[[Any], float] = lambda _: 1
    """How many points, under these rules, count as one of those."""
    plain: Policy = field(default_factory=Policy)
    """How `plain` plays a deal out. The default picks moves at random."""
    greedy: Policy = field(default_factory=Policy)
    description: Description | None = None
    """What the environment and OpenSpiel need."""
    learned: LearnedAI | None = None

    def lead_for(self, rules: Rules) -> float:
        return self.lead_scale * self.point_size(rules)
