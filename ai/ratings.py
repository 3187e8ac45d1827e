"""The bots as measured. `python -m cardtable.ai.arena.ladder` writes the file."""

import json
from functools import cache
from pathlib import Path

from cardtable.ai.games import learned_ai
from cardtable.ai.levels import NICKNAMES
from cardtable.engine import Rules
from cardtable.engine.games import NAMED_RULES, table_name

RATINGS_FILE = Path(__file__).with_name("ratings.json")
GREEDYS_RATING = 1000


@cache
def _measured() -> dict[str, dict[str, dict[str, float]]]:
    """By the table's name, by measure, by bot."""
    found: dict[str, dict[str, dict[str, float]]] = json.loads(RATINGS_FILE.read_bytes())
    return found


def bot_ratings(table: str) -> dict[str, int]:
    """On Elo's scale, at one of NAMED_TABLES. There are none until it has been measured."""
    if table not in _measured():
        return {}
    ratings = {bot: round(rating) for bot, rating in _measured()[table]["rating"].items()}
    return ratings | {name: ratings[level] for name, level in NICKNAMES.items()}


def error_rates(rules: Rules) -> dict[str, float]:
    """By level: what a review finds it to lose at a decision, at the usual table of the nearest preset.

    Two neighbours may be measured in the wrong order by chance, so the rates are sorted.
    There are none until they have been measured.
    """
    nearest = NAMED_RULES[learned_ai(rules.game).ladder_name(rules, 2)]
    measured = _measured().get(table_name(nearest), {}).get("error_rate", {})
    return dict(zip(measured, sorted(measured.values(), reverse=True), strict=True))
