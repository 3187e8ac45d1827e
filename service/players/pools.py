"""Pools: each is a preset and a table shape, with a queue, ratings and a leaderboard of its own."""

from typing import NamedTuple

from cardtable.ai.levels import LEVEL_NAMES
from cardtable.ai.ratings import bot_ratings
from cardtable.engine import Rules
from cardtable.engine.errors import quote
from cardtable.engine.games import NAMED_RULES, NAMED_TABLES, plain_name
from cardtable.wire.errors import ServiceError


class Pool(NamedTuple):
    name: str
    preset: str
    rules: Rules
    players: int

    def level_near(self, rating: float) -> tuple[str, int]:
        """A bot, and its fixed rating."""
        ratings = bot_ratings(self.name)
        return min(((bot, ratings[bot]) for bot in LEVEL_NAMES), key=lambda level: abs(level[1] - rating))


POOLS = {name: Pool(name, name.partition("/")[0], *table) for name, table in NAMED_TABLES.items()}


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
