"""What moves do, and which cards are barred."""

from cardtable.engine import Blocked, Burn, Effect
from cardtable.v1 import effect_pb2
from cardtable.wire.encoder import Encoder
from cardtable.wire.events import write_cause


def _encode_burn(burn: Burn) -> bytes:
    return effect_pb2.Burn(cause=write_cause(burn.cause), total=burn.total, later=burn.later).SerializeToString()


_EFFECTS = Encoder(effect_pb2.Effect.DESCRIPTOR, {"Burn": _encode_burn})


def encode_effect(effect: Effect) -> bytes:
    return _EFFECTS.encode(effect)


def write_effect(effect: Effect) -> effect_pb2.Effect:
    return effect_pb2.Effect.FromString(encode_effect(effect))


def write_blocked(blocked: Blocked) -> effect_pb2.Blocked:
    return effect_pb2.Blocked(card=blocked.card, rule=blocked.rule, text=blocked.text)
