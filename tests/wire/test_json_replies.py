"""The JSON that the HTTP port sends, against protobuf's own."""

import json
import random

import pytest
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass

from cardtable.wire.json_replies import as_json
from tests.support.servers import METHODS

TEXTS = ["", "AS", 'a "quoted" \\ name\n', "Tablić ♠ \U0001f0a1", "</script>\u2028"]


def random_scalar(field, rng):
    if field.enum_type:
        return rng.choice(field.enum_type.values).number
    return rng.choice(
        {
            field.TYPE_STRING: TEXTS,
            field.TYPE_BYTES: [b"", rng.randbytes(31)],
            field.TYPE_BOOL: [False, True],
            field.TYPE_DOUBLE: [0, 1, 1e-9, rng.uniform(-2000, 2000)],
            field.TYPE_FLOAT: [0, 1, 1e-9, rng.random()],
            field.TYPE_UINT64: [0, 2**64 - 1],
        }.get(field.type, [0, 1, 999_000_000])
    )


def fill(message, rng):
    for field in (field for field in message.DESCRIPTOR.fields if rng.random() < 0.7):
        held = getattr(message, field.name)
        if field.message_type and field.message_type.GetOptions().map_entry:
            held.update([[random_scalar(part, rng) for part in field.message_type.fields]])
        elif field.message_type:
            for inner in [held.add(), held.add()] if field.is_repeated else [held]:
                inner.SetInParent()
                fill(inner, rng)
        elif field.is_repeated:
            held.extend(random_scalar(field, rng) for _ in range(2))
        else:
            setattr(message, field.name, random_scalar(field, rng))
    return message


@pytest.mark.parametrize("rpc", METHODS)
def test_a_reply_is_the_json_that_the_library_writes(rpc):
    kind, rng = METHODS[rpc].output_type, random.Random(rpc)
    for _ in range(10):
        reply = fill(GetMessageClass(kind)(), rng)
        assert json.loads(as_json(kind, reply.SerializeToString())) == json_format.MessageToDict(reply)
