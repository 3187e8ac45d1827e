"""The hand-written encoder against protobuf's own, which builds each message field by field."""

import random
from dataclasses import fields
from enum import Enum
from itertools import islice
from types import SimpleNamespace

import pytest
from google.protobuf import struct_pb2, wrappers_pb2
from google.protobuf.message_factory import GetMessageClass

from cardtable import engine
from cardtable.service.matches.stored_pb2 import Settings
from cardtable.v1 import event_pb2, match_pb2, position_pb2
from cardtable.v1.match_service_pb2 import MoveResult
from cardtable.wire.encoder import Encoder, message_field, number_field, time_field
from cardtable.wire.events import encode_event, field_name
from cardtable.wire.moves import write_move
from cardtable.wire.positions import encode_position, write_rules
from tests.support.matches import SETUPS, big_table, lively_move, random_play


def by_library(descriptor, value):
    """The message for an object of the engine's. Fields that the message has not got are left out."""
    if descriptor.name in ("Move", "Rules"):
        return write_move(value) if descriptor.name == "Move" else write_rules(value)
    if isinstance(value, tuple):
        given = {descriptor.fields[0].name: value}
    else:
        given = {field.name: getattr(value, field.name) for field in fields(value)}
    known = [field for field in descriptor.fields if field.name in given]
    return GetMessageClass(descriptor)(**{field.name: field_value(field, given[field.name]) for field in known})


def field_value(field, value):
    if isinstance(value, Enum):
        return next(name for name in field.enum_type.values_by_name if name.endswith(f"_{value.name}"))
    if not field.message_type:
        return value
    return (
        [by_library(field.message_type, v) for v in value]
        if field.is_repeated
        else by_library(field.message_type, value)
    )


def check_position(position):
    expected, game = by_library(position_pb2.Position.DESCRIPTOR, position), position.rules.game
    getattr(expected, game).CopyFrom(by_library(getattr(expected, game).DESCRIPTOR, position))
    assert position_pb2.Position.FromString(encode_position(position)) == expected


def test_every_position_is_encoded_as_the_library_does():
    for rules, players in SETUPS:
        for number, match in enumerate(islice(random_play(rules, players, 1), 0, 400, 5)):
            check_position(match.position((None, *range(players))[number % (players + 1)]))
        check_position(match.position(0))
    check_position(big_table(48).position(0))


def test_every_kind_of_event_is_encoded_as_the_library_does():
    seen = set()
    for seed, (rules, players) in enumerate(SETUPS):
        match, rng = engine.Match(rules, players, seed=seed), random.Random(seed)
        events = match.opening_events() + (match.concede(1) if len(match.totals) > 2 and seed % 2 else [])
        while not match.result:
            events += match.play(lively_move(match, rng))
        for version, event in enumerate([*events, engine.LeftoversTaken(None, ()), engine.HandShown(0, ("9C",))]):
            field = event_pb2.Event.DESCRIPTOR.fields_by_name[field_name(type(event).__name__)]
            expected = event_pb2.Event(version=version, **{field.name: by_library(field.message_type, event)})
            if isinstance(event, engine.Moved):
                expected.moved.by = event_pb2.MOVED_BY_BOT
            assert event_pb2.Event.FromString(encode_event(event, version, event_pb2.MOVED_BY_BOT)) == expected
            seen.add(field.name)
    kinds = {field.name for field in event_pb2.Event.DESCRIPTOR.oneofs_by_name["kind"].fields}
    assert kinds - seen == {"match_created", "seat_changed", "cut_made"}  # the library writes these


@pytest.mark.parametrize("number", [1, 127, 128, 16_383, 16_384, 2**31 - 1])
def test_single_fields_are_encoded_as_the_library_does(number):
    state = match_pb2.State
    for value in (number, -number):
        assert number_field(state.VERSION_FIELD_NUMBER, value) == state(version=value).SerializeToString()
    assert number_field(MoveResult.ID_FIELD_NUMBER, 2 * number) == MoveResult(id=2 * number).SerializeToString()
    position = position_pb2.Position(history=["x" * min(number, 20_000)])
    encoded = message_field(state.POSITION_FIELD_NUMBER, position.SerializeToString())
    assert encoded == state(position=position).SerializeToString()
    expected = state()
    expected.expires_at.FromMilliseconds(ms := 1001 * number)
    assert state.FromString(time_field(state.EXPIRES_AT_FIELD_NUMBER, ms)) == expected


@pytest.mark.parametrize("kind", ["Double", "Float", "Int64", "UInt64", "UInt32", "Bytes"])
def test_a_type_of_field_that_it_cannot_write_is_refused(kind):
    with pytest.raises(TypeError, match=f"cannot write google.protobuf.{kind}Value.value"):
        Encoder(getattr(wrappers_pb2, f"{kind}Value").DESCRIPTOR, {})


def test_a_map_is_refused():
    with pytest.raises(TypeError, match="which is a map"):
        Encoder(struct_pb2.Struct.DESCRIPTOR, {})
    with pytest.raises(TypeError, match="labels, which is a map"):
        Encoder(Settings.DESCRIPTOR, {}, skipped=["ttl", "turn_timeout"])


@pytest.mark.parametrize(("value", "error"), [(0.75, TypeError), ("1", TypeError), (2**31, OverflowError)])
def test_a_value_that_is_not_an_int32_is_refused(value, error):
    with pytest.raises(error):
        Encoder(wrappers_pb2.Int32Value.DESCRIPTOR, {}).encode(SimpleNamespace(value=value))
