"""What moves do, and which cards are barred."""

from dataclasses import fields
from functools import cache

from cardtable.engine import Blocked, Burn, Effect
from cardtable.v1 import effect_pb2
from cardtable.wire.encoder import Encoder
from cardtable.wire.events import write_cause


def _encode_burn(burn: Burn) -> bytes:
    return effect_pb2.Burn(cause=write_cause(burn.cause), total=burn.total, later=burn.later).SerializeToString()


@cache
def _encoder_for(kind: type) -> Encoder:
    message = effect_pb2.Effect.DESCRIPTOR
    of_other_games = set(message.fields_by_name) - {field.name for field in fields(kind)}
    return Encoder(message, {"Burn": _encode_burn}, skipped=of_other_games)


def encode_effect(effect: Effect) -> bytes:
    kind: type = type(effect)
    return _encoder_for(kind).encode(effect)


def write_effect(effect: Effect) -> effect_pb2.Effect:
    return effect_pb2.Effect.FromString(encode_effect(effect))


def write_blocked(blocked: Blocked) -> effect_pb2.Blocked:
    return effect_pb2.Blocked(card=blocked.card, rule=blocked.rule, text=blocked.text)
