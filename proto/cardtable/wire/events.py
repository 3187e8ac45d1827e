"""Events. `TrickWon` in the engine is the field `trick_won` in the contract, with fields of the same names."""

from functools import cache

from cardtable.engine import Event, Exit, ExitCause, Moved, Result
from cardtable.v1 import event_pb2
from cardtable.wire.encoder import Encoder, message_field, number_field
from cardtable.wire.fields import field_name
from cardtable.wire.moves import encode_move

ABORTED = event_pb2.Result(reason=event_pb2.ENDING_ABORTED)
"""The engine has no such result, since no card was dealt."""


def write_cause(cause: ExitCause) -> event_pb2.ExitCause.ValueType:
    return event_pb2.ExitCause.Value(f"EXIT_CAUSE_{cause.name}")


def write_exit(gone: Exit) -> event_pb2.Exit:
    return event_pb2.Exit(side=gone.side, cause=write_cause(gone.cause), total=gone.total)


def write_result(result: Result | None) -> event_pb2.Result | None:
    if result is None:
        return None
    reason = event_pb2.Ending.Value(f"ENDING_{result.reason.name}")
    return event_pb2.Result(winners=result.winners, reason=reason, exits=map(write_exit, result.exits))


def encode_result(result: Result) -> bytes:
    return (write_result(result) or event_pb2.Result()).SerializeToString()


def encode_event(event: Event, version: int, by: event_pb2.MovedBy.ValueType) -> bytes:
    """`event` must already be as its viewer may see it."""
    number, encoder = _encoder_for(type(event).__name__)
    body = encoder.encode(event)
    if type(event) is Moved:
        body += number_field(event_pb2.Moved.BY_FIELD_NUMBER, by)
    return number_field(event_pb2.Event.VERSION_FIELD_NUMBER, version) + message_field(number, body)


@cache
def _encoder_for(class_name: str) -> tuple[int, Encoder]:
    field = event_pb2.Event.DESCRIPTOR.fields_by_name[field_name(class_name)]
    return field.number, Encoder(field.message_type, {"Move": encode_move, "Result": encode_result}, skipped=["by"])
