"""Pools: each has its rules, table shape and clock, and a queue, ratings and a leaderboard of its own."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from cardtable.ai.levels import LEVEL_NAMES
from cardtable.ai.ratings import GREEDYS_RATING, bot_ratings
from cardtable.engine import Rules, RulesError
from cardtable.engine.errors import quote
from cardtable.engine.games import NAMED_TABLES, plain_name, preset_of, rules_named
from cardtable.wire.errors import ServiceError

DEALS_TO_THE_TARGET = {
    "binoklis/2": 3.3,
    "binoklis/3": 6.8,
    "binoklis/4": 7.3,
    "binoklis/2x2": 4.5,
    "tabinet/2": 3.9,
    "tabinet/3": 6.1,
    "tabinet/4": 8.0,
    "tabinet/2x2": 4.0,
    "pinochle/2": 3.7,
    "pinochle/3": 7.4,
    "tablic/2": 7.1,
    "tablic/3": 9.8,
    "tablic/4": 12.2,
    "tablic/2x2": 6.8,
    "partnership-pinochle/2x2": 7.8,
    "double-deck-pinochle/2x2": 8.7,
    "cutthroat-pinochle/3": 9.2,
    "binokel/3": 6.4,
    "kreuzbinokel/2x2": 6.2,
}
"""The mean length of a match between two equal players, at each table."""


class TimeControl(NamedTuple):
    """In milliseconds."""

    initial: int
    increment: int
    turn: int
    """So that one who leaves with a full bank does not keep the others for long."""


FULL_TIME, QUICK_TIME = TimeControl(180_000, 10_000, 90_000), TimeControl(60_000, 5000, 30_000)


class Pool(NamedTuple):
    name: str
    table: str
    """The one of NAMED_TABLES that it is made from."""
    rules: Rules
    players: int
    time: TimeControl = FULL_TIME
    rated: bool = True
    chat: bool = False

    @property
    def preset(self) -> str:
        return self.table.partition("/")[0]

    def bot_ratings(self) -> dict[str, int]:
        """They are measured in full matches. In a shorter one luck counts for more, so they lie closer together."""
        usual, rules = NAMED_TABLES[self.table][0], self.rules
        length = rules.deals / DEALS_TO_THE_TARGET[self.table] if rules.deals else rules.target / usual.target
        return {
            bot: GREEDYS_RATING + round((rating - GREEDYS_RATING) * math.sqrt(length))
            for bot, rating in bot_ratings(self.table).items()
        }

    def level_near(self, rating: float) -> tuple[str, int]:
        """A bot, and its fixed rating. Until the levels have been measured here, only `greedy` has one."""
        if not (ratings := self.bot_ratings()):
            return "greedy", GREEDYS_RATING
        return min(((bot, ratings[bot]) for bot in LEVEL_NAMES), key=lambda level: abs(level[1] - rating))


def quick_rules(rules: Rules) -> Rules:
    """For about a hundred moves, which is five minutes. A deal from a double deck has nearly that many."""
    return replace(rules, deals=1 if preset_of(rules) == "double-deck-pinochle" else 2)


POOLS = {
    pool.name: pool
    for name, (rules, players) in NAMED_TABLES.items()
    for pool in (Pool(name, name, rules, players), Pool(f"{name}/quick", name, quick_rules(rules), players, QUICK_TIME))
}
"""Those of a server that has no file of pools."""


def pool_named(pools: Mapping[str, Pool], name: str) -> Pool:
    if pool := pools.get(plain_name(name[:100])):
        return pool
    raise ServiceError("BAD_REQUEST", f"there is no pool called {quote(name)}: choose from {', '.join(pools)}")


def table_for(preset: str, players: int, *, partnerships: bool) -> str:
    """The name of a full pool. With 0 `players`, it is the preset's usual table."""
    try:
        rules = rules_named(preset)
    except RulesError as error:
        raise ServiceError("BAD_RULES", str(error)) from None
    if partnerships and players not in (0, 4):
        raise ServiceError("BAD_RULES", f"partnerships need 4 players, not {players}")
    in_pairs = partnerships or (rules.partnerships and players in (0, 4))
    return f"{preset_of(rules)}/{'2x2' if in_pairs else players or rules.usual_players}"
