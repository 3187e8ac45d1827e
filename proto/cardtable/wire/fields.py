"""Reading and writing the kinds of field that many messages share."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message

from cardtable.engine import NotationError, PositionError, parse_card
from cardtable.engine.cards import Cards
from cardtable.v1.move_pb2 import CardList
from cardtable.wire.errors import ServiceError


@cache
def field_name(class_name: str) -> str:
    return re.sub("(?<!^)(?=[A-Z])", "_", class_name).lower()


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


def read_card_lists(name: str, lists: Iterable[CardList]) -> tuple[Cards, ...]:
    return tuple(read_cards(name, each.cards) for each in lists)


def set_fields(message: Message, **readers: Callable[[Any], Any]) -> dict[str, Any]:
    """The fields that a message sets, each through its reader if it has one."""
    found = {field.name: value for field, value in message.ListFields()}
    return {name: readers[name](value) if name in readers else value for name, value in found.items()}


def required_number(request: Message, name: str) -> int:
    if not request.HasField(name):
        raise ServiceError("BAD_REQUEST", f"{name} is required")
    number: int = getattr(request, name)
    if number < 0:
        raise ServiceError("BAD_REQUEST", f"{name} cannot be negative")
    return number
