"""Events. `TrickWon` in the engine is the field `trick_won` in the contract, with fields of the same names."""

import re
from dataclasses import is_dataclass
from functools import cache
from typing import Any

from cardtable.engine import Event, Moved, Result
from cardtable.service.wire.moves import write_move
from cardtable.v1 import event_pb2


def write_result(result: Result | None) -> event_pb2.Result | None:
    if result is None:
        return None
    return event_pb2.Result(winners=result.winners, reason=event_pb2.Ending.Value(f"ENDING_{result.reason.name}"))


def write_event(event: Event, version: int, by: event_pb2.MovedBy.ValueType) -> event_pb2.Event:
    """`event` must already be as its viewer may see it."""
    if isinstance(event, Moved):
        return event_pb2.Event(
            version=version, moved=event_pb2.Moved(seat=event.seat, move=write_move(event.move), by=by)
        )
    return event_pb2.Event(version=version, **{field_name(type(event).__name__): _plain(event)})


@cache
def field_name(class_name: str) -> str:
    return re.sub("(?<!^)(?=[A-Z])", "_", class_name).lower()


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, Result):
        return write_result(value)
    if is_dataclass(value):
        return {name: _plain(getattr(value, name)) for name in value.__dataclass_fields__}
    return value
