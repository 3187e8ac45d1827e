"""The registry of what the bots know about each game."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cardtable.ai.binoklis import policies as binoklis
from cardtable.ai.binoklis import practice as binoklis_practice
from cardtable.ai.binoklis.insight import BinoklisInsight
from cardtable.ai.insight import Insight
from cardtable.ai.model import Model
from cardtable.ai.policy import Policy
from cardtable.ai.tabinet import policies as tabinet
from cardtable.ai.tabinet import practice as tabinet_practice
from cardtable.ai.tabinet.insight import TabinetInsight
from cardtable.engine import Rules


@dataclass(frozen=True, slots=True)
class Knowledge:
    plain: Policy
    greedy: Policy
    lead_scale: float
    """For `plain`: the lead, in points, that multiplies the odds of winning by e."""
    insight: Insight
    horizons: tuple[tuple[int, int], ...]
    """From each number of iterations, the moves in a playout. A longer one is less biased, but noisier and dearer."""
    practice_rules: Callable[[int, random.Random], Rules]
    training_deals: tuple[int, int]
    """With two players, and then with more."""


KNOWLEDGE = {
    "binoklis": Knowledge(
        binoklis.Plain(),
        binoklis.Greedy(),
        lead_scale=150,
        insight=BinoklisInsight(),
        horizons=((0, 8), (200, 16), (500, 32), (3_000, 64)),
        practice_rules=binoklis_practice.practice_rules,
        training_deals=(1_600_000, 250_000),
    ),
    "tabinet": Knowledge(
        tabinet.Plain(),
        tabinet.Greedy(),
        lead_scale=8,
        insight=TabinetInsight(),
        horizons=((0, 12), (200, 40), (2_000, 96)),
        practice_rules=tabinet_practice.practice_rules,
        training_deals=(2_000_000, 300_000),
    ),
}


def weights_path(game: str, players: int) -> Path:
    return Path(__file__).parent / game / ("two-players.weights" if players == 2 else "more-players.weights")


def model_for(game: str, players: int) -> Model:
    return _load(game, weights_path(game, players))


@cache
def _load(game: str, path: Path) -> Model:
    model = Model(KNOWLEDGE[game].insight)
    model.load(path.read_bytes())
    return model
