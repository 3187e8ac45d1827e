"""The registry of games."""

import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType

from cardtable.engine.auction.game import AUCTION
from cardtable.engine.binoklis.game import BINOKLIS
from cardtable.engine.errors import PositionError, RulesError, quote, type_name
from cardtable.engine.game import Game
from cardtable.engine.moves import Move, parse_move
from cardtable.engine.position import Position
from cardtable.engine.rules import Rules
from cardtable.engine.tabinet.game import TABINET

GAMES = {"binoklis": BINOKLIS, "tabinet": TABINET, "auction": AUCTION}

PRESETS: Mapping[str, Rules] = MappingProxyType(
    {name: rules for game in GAMES.values() for name, rules in game.presets.items()}
)
"""Well-known sets of house rules, by name."""
NAMED_RULES = {**{name: game.rules() for name, game in GAMES.items()}, **PRESETS}


def _named_tables() -> dict[str, tuple[Rules, int]]:
    tables = {}
    for preset, named_rules in NAMED_RULES.items():
        if preset not in PRESETS and named_rules in PRESETS.values():
            continue
        for shape, players in {"2": 2, "3": 3, "4": 4, "2x2": 4}.items():
            with suppress(RulesError):
                rules = replace(named_rules, partnerships=shape == "2x2")
                rules.sides(players)
                tables[f"{preset}/{shape}"] = rules, players
    return tables


NAMED_TABLES = _named_tables()
"""Rules and a number of players, by names such as `tablic/3` and, for partnerships, `tablic/2x2`."""


_PRESET_OF = {rules: name.partition("/")[0] for name, (rules, _) in NAMED_TABLES.items()}


def preset_of(rules: Rules) -> str:
    """The name in NAMED_RULES of these rules, with or without partnerships, or "" if they have none."""
    return _PRESET_OF.get(rules, "")


def name_at_any_length(rules: Rules) -> str:
    """As `preset_of`, whatever the target or the number of deals, or else the name of the game."""
    for named in NAMED_RULES.values():
        with suppress(RulesError):  # one preset's target may be out of another's range
            if named.game == rules.game and (name := preset_of(replace(rules, target=named.target, deals=0))):
                return name
    return rules.game


def table_name(rules: Rules, players: int = 0) -> str:
    """For rules that have a name. It is one of NAMED_TABLES if so many can play, and 0 is the usual number."""
    return f"{preset_of(rules)}/{'2x2' if rules.partnerships else players or rules.usual_players}"


USUAL_TABLES = {table_name(rules) for rules in NAMED_RULES.values()}
"""The name of each preset's, among NAMED_TABLES."""


def rules_named(name: str) -> Rules:
    if not isinstance(name, str) or (rules := NAMED_RULES.get(plain_name(name[:100]))) is None:
        raise RulesError(f"there is no game or preset called {quote(name)}: choose from {', '.join(NAMED_RULES)}")
    return rules


def plain_name(typed: str) -> str:
    """A name of rules as NAMED_RULES would have it: `Tablić` gives `tablic`."""
    return "".join(
        char for char in unicodedata.normalize("NFD", typed.strip().lower()) if not unicodedata.combining(char)
    )


def game_of(rules: Rules) -> Game:
    game = GAMES.get(getattr(rules, "game", "")) if isinstance(rules, Rules) else None
    if game is None or type(rules) is not game.rules:
        raise RulesError(f"expected the rules of a game, such as TabinetRules(), not a {type_name(rules)}")
    return game


def game_in(position: Position) -> Game:
    if not isinstance(position, Position):
        kind = type_name(position)
        raise PositionError(f"expected the position() of a Match or of a client's handle, not a {kind}")
    if not isinstance(position.rules, Rules):
        raise PositionError(f"rules must be those of a game, such as TabinetRules(), not {quote(position.rules)}")
    return game_of(position.rules)


def legal_moves(position: Position) -> list[Move]:
    """As `Match.legal_moves`, for a player who has only a position."""
    game = game_in(position)
    info_set = game.info_set(position)
    info_set.sample(0)
    return list(map(game.unpack_move, info_set.state.moves()[0])) if position.seat == position.to_move else []


def packed_history(position: Position) -> list[int]:
    return [_packed(position.rules.game, move) for move in position.history]


@lru_cache(maxsize=8192)
def _packed(game: str, notation: str) -> int:
    return GAMES[game].pack_move(parse_move(notation))
