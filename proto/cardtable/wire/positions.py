"""Rules and positions.

A game's options have the same names in the engine and in its proto file, and `must_beat="always"` is MUST_BEAT_ALWAYS.
"""

from dataclasses import asdict, fields
from functools import lru_cache
from typing import Any

from google.protobuf.unknown_fields import UnknownFieldSet

from cardtable.engine import Position, PositionError, Rules, RulesError
from cardtable.engine.games import GAMES
from cardtable.engine.partial import Completion
from cardtable.v1 import position_pb2
from cardtable.wire.encoder import Encoder
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import read_card_lists, read_cards, set_fields
from cardtable.wire.games import GAME_WIRES
from cardtable.wire.limits import MAX_LIST_LENGTH, MAX_POSITION_BYTES, check_length

_ALWAYS_SENT = {"players", "seat", "dealer", "deal_number", "hand_sizes", "stock_size", "scores", "totals", "piles"}


@lru_cache(maxsize=256)
def write_rules(rules: Rules) -> position_pb2.Rules:
    """The result is shared: copy it, do not change it. `deals` is unset in a match that is played to its target."""
    options = asdict(rules) | {"deals": rules.deals or None}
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


@lru_cache(maxsize=256)
def encode_rules(rules: Rules) -> bytes:
    return write_rules(rules).SerializeToString()


_ENCODERS = {
    game: Encoder(position_pb2.Position.DESCRIPTOR, {"Rules": encode_rules}, [game], {"seen", *GAMES} - {game})
    for game in GAMES
}


def encode_position(position: Position) -> bytes:
    return _ENCODERS[position.rules.game].encode(position)


def write_position(position: Position) -> position_pb2.Position:
    return position_pb2.Position.FromString(encode_position(position))


def read_position(message: position_pb2.Position) -> Position:
    """For a whole position, as a server sends it. It may be a spectator's, or from a finished match."""
    rules, given = _read_given(message)
    kind = GAMES[rules.game].partial_position.position_type
    optional = ("seat", "to_move", *GAME_WIRES[rules.game].OPTIONAL_FIELDS)
    unset = {field.name: None if field.name in optional else () for field in fields(kind)}  # type: ignore[arg-type]
    return kind(**{**unset, **given, "rules": rules})


def complete_position(message: position_pb2.Position) -> Completion:
    """For a position to be advised on, which may leave out whatever its writer does not know."""
    rules, given = _read_given(message)
    if "hand" not in given and "to_move" in given and "seat" not in given:
        raise PositionError("the position has no seat and no hand: a spectator holds no cards")
    if "to_move" not in given and given.keys() >= _ALWAYS_SENT:
        raise PositionError("nobody is to move: the match is over, or the position needs to_move")
    game = GAMES[rules.game]
    return game.partial_position(rules, given, game.info_set).complete()


def _read_given(message: position_pb2.Position) -> tuple[Rules, dict[str, Any]]:
    if (size := message.ByteSize()) > MAX_POSITION_BYTES:
        raise ServiceError("OVER_LIMIT", f"the position has {size} bytes, and the limit is {MAX_POSITION_BYTES}")
    check_length("history", message.history, MAX_LIST_LENGTH)
    game = message.WhichOneof("game")
    rules = GAMES[game].rules() if game and not message.rules.WhichOneof("game") else read_rules(message.rules)
    if game not in (None, rules.game):
        raise PositionError(f"the rules are for {rules.game}, but the position has the field {game}")
    given = set_fields(
        message,
        hand=lambda cards: read_cards("hand", cards),
        seen=lambda cards: read_cards("seen", cards),
        piles=lambda lists: read_card_lists("piles", lists),
        known_cards=lambda lists: read_card_lists("known_cards", lists),
        **dict.fromkeys(("hand_sizes", "scores", "totals", "out", "history"), tuple),
    )
    for name in ("rules", rules.game):
        given.pop(name, None)
    return rules, given | GAME_WIRES[rules.game].read(getattr(message, rules.game))
