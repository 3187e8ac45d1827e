"""Pools: each is a preset and a table shape, with a queue, ratings and a leaderboard of its own."""

from typing import NamedTuple

from cardtable.ai.levels import LEVEL_NAMES
from cardtable.ai.ratings import GREEDYS_RATING, bot_ratings
from cardtable.engine import Rules, RulesError
from cardtable.engine.errors import quote
from cardtable.engine.games import NAMED_TABLES, plain_name, preset_of, rules_named
from cardtable.wire.errors import ServiceError


class Pool(NamedTuple):
    name: str
    preset: str
    rules: Rules
    players: int

    def level_near(self, rating: float) -> tuple[str, int]:
        """A bot, and its fixed rating. Until the levels have been measured here, only `greedy` has one."""
        if not (ratings := bot_ratings(self.name)):
            return "greedy", GREEDYS_RATING
        return min(((bot, ratings[bot]) for bot in LEVEL_NAMES), key=lambda level: abs(level[1] - rating))


POOLS = {name: Pool(name, name.partition("/")[0], *table) for name, table in NAMED_TABLES.items()}


def pool_named(name: str) -> Pool:
    if pool := POOLS.get(plain_name(name[:100])):
        return pool
    raise ServiceError("BAD_REQUEST", f"there is no pool called {quote(name)}: choose from {', '.join(POOLS)}")


def pool_for(preset: str, players: int, *, partnerships: bool) -> Pool:
    """With 0 `players`, it is the preset's usual table."""
    try:
        rules = rules_named(preset)
    except RulesError as error:
        raise ServiceError("BAD_RULES", str(error)) from None
    if partnerships and players not in (0, 4):
        raise ServiceError("BAD_RULES", f"partnerships need 4 players, not {players}")
    in_pairs = partnerships or (rules.partnerships and players in (0, 4))
    return pool_named(f"{preset_of(rules)}/{'2x2' if in_pairs else players or rules.usual_players}")
