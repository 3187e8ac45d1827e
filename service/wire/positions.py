"""Rules and positions.

A game's options have the same names in the engine and in its proto file, and `must_beat="always"` is MUST_BEAT_ALWAYS.
"""

from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import Any, NamedTuple

from google.protobuf.unknown_fields import UnknownFieldSet

from cardtable.engine import Position, PositionError, Rules, RulesError
from cardtable.engine.games import GAMES
from cardtable.service.errors import ServiceError
from cardtable.service.limits import MAX_LIST_LENGTH, MAX_POSITION_BYTES, check_length
from cardtable.service.wire import binoklis, tabinet
from cardtable.service.wire.fields import known, read_cards
from cardtable.v1 import position_pb2


class _Mapping(NamedTuple):
    read: Callable[..., Position]
    write: Callable[[Any], dict[str, Any]]


_MAPPINGS = {"binoklis": _Mapping(binoklis.read, binoklis.write), "tabinet": _Mapping(tabinet.read, tabinet.write)}


@lru_cache(maxsize=256)
def write_rules(rules: Rules) -> position_pb2.Rules:
    """The result is shared: copy it, do not change it."""
    options = asdict(rules)
    for field in getattr(position_pb2.Rules(), rules.game).DESCRIPTOR.fields:
        if field.enum_type:
            options[field.name] = f"{field.name}_{options[field.name]}".upper()
    game: dict[str, Any] = {rules.game: options}
    return position_pb2.Rules(**game)


def read_rules(message: position_pb2.Rules) -> Rules:
    name = message.WhichOneof("game")
    if name is None:
        raise RulesError(f'rules must name a game, one of {", ".join(GAMES)}, as in {{"tabinet": {{}}}}')
    options = getattr(message, name)
    if len(UnknownFieldSet(options)):
        raise RulesError(f"the rules have an option that this server's {name} does not: see ListGames")
    given = {}
    for field, value in options.ListFields():
        if not field.enum_type:
            given[field.name] = value
        elif value:  # one that this server does not know stays a number, for the engine to refuse
            named = field.enum_type.values_by_number.get(value)
            given[field.name] = named.name.lower().removeprefix(f"{field.name}_") if named else value
    return GAMES[name].rules(**given)


def write_position(position: Position) -> dict[str, Any]:
    game = position.rules.game
    return {
        "rules": write_rules(position.rules),
        "players": position.players,
        "seat": position.seat,
        "to_move": position.to_move,
        "dealer": position.dealer,
        "deal_number": position.deal_number,
        "hand": position.hand,
        "hand_sizes": position.hand_sizes,
        "stock_size": position.stock_size,
        "scores": position.scores,
        "totals": position.totals,
        "out": position.out,
        "history": position.history,
        "piles": [{"cards": cards} for cards in position.piles],
        "known_cards": [{"cards": cards} for cards in position.known_cards],
        game: _MAPPINGS[game].write(position),
    }


def read_position(message: position_pb2.Position) -> Position:
    """Whether a match could be in the position is checked when a bot is given it."""
    if (size := message.ByteSize()) > MAX_POSITION_BYTES:
        raise ServiceError("OVER_LIMIT", f"the position has {size} bytes, and the limit is {MAX_POSITION_BYTES}")
    check_length("history", message.history, MAX_LIST_LENGTH)
    rules = read_rules(message.rules)
    if message.WhichOneof("game") != rules.game:
        raise PositionError(f"the rules are for {rules.game}, so the position needs its {rules.game} field")
    return _MAPPINGS[rules.game].read(
        getattr(message, rules.game),
        rules=rules,
        players=known(message, "players"),
        seat=message.seat if message.HasField("seat") else None,
        to_move=message.to_move if message.HasField("to_move") else None,
        dealer=known(message, "dealer"),
        deal_number=known(message, "deal_number"),
        hand=read_cards("hand", message.hand),
        hand_sizes=tuple(message.hand_sizes),
        stock_size=known(message, "stock_size"),
        scores=tuple(message.scores),
        totals=tuple(message.totals),
        out=tuple(message.out),
        history=tuple(message.history),
        piles=tuple(read_cards("piles", pile.cards) for pile in message.piles),
        known_cards=tuple(read_cards("known_cards", held.cards) for held in message.known_cards),
    )
