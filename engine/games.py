"""The registry of games."""

from collections.abc import Mapping
from types import MappingProxyType

from cardtable.engine.binoklis.game import BINOKLIS
from cardtable.engine.errors import RulesError, type_name
from cardtable.engine.game import Game
from cardtable.engine.rules import Rules
from cardtable.engine.tabinet.game import TABINET

GAMES = {"binoklis": BINOKLIS, "tabinet": TABINET}

PRESETS: Mapping[str, Rules] = MappingProxyType(
    {name: rules for game in GAMES.values() for name, rules in game.presets.items()}
)
"""Well-known sets of house rules, by name."""
NAMED_RULES = {**{name: game.rules() for name, game in GAMES.items()}, **PRESETS}

_BY_RULES: dict[object, Game] = {game.rules: game for game in GAMES.values()}


def game_of(rules: Rules) -> Game:
    if (game := _BY_RULES.get(type(rules))) is None:
        raise RulesError(f"expected the rules of a game, such as TabinetRules(), not a {type_name(rules)}")
    return game
