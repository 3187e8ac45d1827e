"""The bots as measured, for two players under each preset. `python -m cardtable.ai.arena.ladder` writes the file."""

import json
from functools import cache
from pathlib import Path

from cardtable.ai.games import learned_ai
from cardtable.ai.levels import NICKNAMES
from cardtable.engine import Rules

RATINGS_FILE = Path(__file__).with_name("ratings.json")


@cache
def _measured() -> dict[str, dict[str, dict[str, float]]]:
    """By preset, by measure, by bot."""
    found: dict[str, dict[str, dict[str, float]]] = json.loads(RATINGS_FILE.read_bytes())
    return found


def bot_ratings() -> list[tuple[str, str, int]]:
    """A preset, a bot and its Elo rating. `greedy` has 1,000."""
    rows = []
    for preset, measured in _measured().items():
        ratings = measured["rating"] | {name: measured["rating"][level] for name, level in NICKNAMES.items()}
        rows += [(preset, bot, round(rating)) for bot, rating in ratings.items()]
    return rows


def error_rates(rules: Rules) -> dict[str, float]:
    """By level: what a review finds it to lose at a decision, under the preset that is nearest to these rules.

    Two neighbours may be measured in the wrong order by chance, so the rates are sorted.
    """
    measured = _measured()[learned_ai(rules.game).model_name(rules, 2)]["error_rate"]
    return dict(zip(measured, sorted(measured.values(), reverse=True), strict=True))
