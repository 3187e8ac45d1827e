"""Reading and writing the kinds of field that many messages share."""

from collections.abc import Iterable
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message

from cardtable.engine import NotationError, PositionError, parse_card
from cardtable.engine.cards import Cards
from cardtable.service.errors import ServiceError


def seconds_and_nanos(ms: int) -> dict[str, int]:
    """The fields of a Duration or a Timestamp."""
    return {"seconds": ms // 1000, "nanos": ms % 1000 * 1_000_000}


def read_duration(name: str, duration: Duration, low: int, high: int) -> int:
    """Milliseconds, or 0 for a duration that is unset or zero."""
    ms = duration.seconds * 1000 + duration.nanos // 1_000_000
    if (duration.seconds or duration.nanos) and not low <= ms <= high:
        raise ServiceError("OVER_LIMIT", f"{name} must be from {low / 1000:g} to {high // 1000} seconds")
    return ms


def read_cards(name: str, cards: Iterable[str]) -> Cards:
    """The cards in one field of a position."""
    try:
        return tuple(map(parse_card, cards))
    except NotationError as error:
        raise PositionError(f"{name}: {error}") from None


def known(message: Message, name: str) -> Any:
    """A field of a position that has to be given."""
    if not message.HasField(name):
        raise PositionError(f"the position needs {name}: send it as GetState returned it")
    return getattr(message, name)


def required_number(request: Message, name: str) -> int:
    if not request.HasField(name):
        raise ServiceError("BAD_REQUEST", f"{name} is required")
    number: int = getattr(request, name)
    if number < 0:
        raise ServiceError("BAD_REQUEST", f"{name} cannot be negative")
    return number
