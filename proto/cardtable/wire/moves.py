"""Moves. `ThrowIn` in the engine is the field `throw_in` in the contract, with fields of the same names."""

from dataclasses import fields
from functools import lru_cache
from typing import Any

from cardtable import engine
from cardtable.engine import Move, NotationError
from cardtable.v1 import move_pb2
from cardtable.wire.fields import field_name
from cardtable.wire.limits import MAX_LIST_LENGTH, check_length


@lru_cache(maxsize=4096)
def write_move(move: Move) -> move_pb2.Move:
    """The result is shared: copy it, do not change it."""
    parts = {field.name: getattr(move, field.name) for field in fields(move)}  # type: ignore[arg-type]
    action: dict[str, Any] = {field_name(type(move).__name__): parts}
    return move_pb2.Move(notation=str(move), **action)


@lru_cache(maxsize=16_384)
def encode_move(move: Move) -> bytes:
    return write_move(move).SerializeToString()


def read_move(message: move_pb2.Move) -> Move:
    if not (name := message.WhichOneof("action")):
        raise NotationError("the move has no action: set one, such as play, or send the request's notation")
    check_length("capture", message.play.capture, MAX_LIST_LENGTH)
    action = getattr(message, name)
    move: Move = getattr(engine, action.DESCRIPTOR.name)(
        *(getattr(action, field.name) for field in action.DESCRIPTOR.fields)
    )
    return move
