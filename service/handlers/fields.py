"""Reading the fields that several requests have."""

import re
from collections.abc import Sized

from google.protobuf.timestamp_pb2 import Timestamp

from cardtable.ai.bots import DEFAULT_BOT, check_bot
from cardtable.v1.match_service_pb2 import GetStateRequest, WatchMatchRequest
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, CONTROL_OPEN, CONTROL_RESERVED, Bot, Seat, SeatState
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.limits import MAX_PLAYER_ID_LENGTH, MAX_PLAYER_PAGE_SIZE, MAX_REASON_LENGTH, check_line
from cardtable.wire.names import read_name

_DEFAULT_PAGE_SIZE = 20


def read_bot(bot: Bot) -> str:
    name = bot.name or DEFAULT_BOT
    check_bot(name)
    return name


def read_occupant(occupant: Seat, seat: int, side: int) -> SeatState:
    check_line("player_id", occupant.player_id, MAX_PLAYER_ID_LENGTH)
    state = SeatState(seat=seat, side=side, name=read_name(occupant.name), player_id=occupant.player_id)
    if occupant.HasField("bot"):
        state.control, state.bot.name = CONTROL_BOT, read_bot(occupant.bot)
    elif occupant.HasField("invited_player_id"):
        state.control = CONTROL_RESERVED
        state.invited_player_id = read_player_id(occupant.invited_player_id, "invited_player_id")
    else:
        state.control = CONTROL_OPEN if occupant.open else CONTROL_HUMAN
    return state


def read_player_id(player_id: str, name: str = "player_id") -> str:
    check_line(name, player_id, MAX_PLAYER_ID_LENGTH)
    if not player_id:
        raise ServiceError("BAD_REQUEST", f"{name} is required")
    return player_id


def read_reason(typed: str) -> str:
    """Its lines are run together."""
    check_line("reason", reason := " ".join(typed.split()), MAX_REASON_LENGTH)
    if not reason:
        raise ServiceError("BAD_REQUEST", "reason is required")
    return reason


def read_time(name: str, time: Timestamp, earliest: int, latest: int, allowed: str) -> int:
    if not earliest <= (ms := time.seconds * 1000 + time.nanos // 1_000_000) <= latest:
        raise ServiceError("BAD_REQUEST", f"{name} must be {allowed}")
    return ms


def after_version_of(request: GetStateRequest | WatchMatchRequest) -> int | None:
    return required_number(request, "after_version") if request.HasField("after_version") else None


def read_page_size(size: int) -> int:
    if not 0 <= size <= MAX_PLAYER_PAGE_SIZE:
        raise ServiceError("OVER_LIMIT", f"page_size must be from 1 to {MAX_PLAYER_PAGE_SIZE}")
    return size or _DEFAULT_PAGE_SIZE


def read_page_start(page_token: str) -> int:
    """For a list whose token is a count of the entries so far."""
    if not re.fullmatch("[0-9]{0,9}", page_token):
        raise bad_page_token()
    return int(page_token or 0)


def next_page_token(start: int, size: int, found: Sized) -> str:
    """One more than `size` was asked for."""
    return str(start + size) if len(found) > size else ""


def bad_page_token() -> ServiceError:
    return ServiceError("BAD_REQUEST", "page_token must be the next_page_token of the same request")
