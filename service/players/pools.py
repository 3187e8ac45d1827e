"""Pools: each is a preset and a table shape, with a queue, ratings and a leaderboard of its own."""

import contextlib
from dataclasses import replace
from typing import NamedTuple

from cardtable.ai.levels import LEVEL_NAMES
from cardtable.ai.ratings import bot_ratings
from cardtable.engine import Rules, RulesError
from cardtable.engine.errors import quote
from cardtable.engine.games import NAMED_RULES, plain_name
from cardtable.wire.errors import ServiceError

_SHAPES = {"2": (2, False), "3": (3, False), "4": (4, False), "2x2": (4, True)}


class Pool(NamedTuple):
    name: str
    preset: str
    rules: Rules
    players: int

    def level_near(self, rating: float) -> tuple[str, int]:
        """A bot, and its fixed rating."""
        levels = [(bot, fixed) for preset, bot, fixed in bot_ratings() if preset == self.preset and bot in LEVEL_NAMES]
        return min(levels, key=lambda level: abs(level[1] - rating))


def _all_pools() -> dict[str, Pool]:
    pools = {}
    for preset, named_rules in NAMED_RULES.items():
        for shape, (players, partnerships) in _SHAPES.items():
            with contextlib.suppress(RulesError):
                rules = replace(named_rules, partnerships=partnerships)
                rules.sides(players)
                pools[f"{preset}/{shape}"] = Pool(f"{preset}/{shape}", preset, rules, players)
    return pools


POOLS = _all_pools()


def pool_named(name: str) -> Pool:
    if pool := POOLS.get(plain_name(name[:100])):
        return pool
    raise ServiceError("BAD_REQUEST", f"there is no pool called {quote(name)}: choose from {', '.join(POOLS)}")


def pool_for(preset: str, players: int, *, partnerships: bool) -> Pool:
    if plain_name(preset[:100]) not in NAMED_RULES:
        raise ServiceError("BAD_RULES", f"there is no preset {quote(preset)}: choose from {', '.join(NAMED_RULES)}")
    if partnerships and players not in (0, 4):
        raise ServiceError("BAD_RULES", f"partnerships need 4 players, not {players}")
    return pool_named(f"{plain_name(preset)}/{'2x2' if partnerships else players or 2}")
