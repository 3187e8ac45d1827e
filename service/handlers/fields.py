"""Reading the fields that several requests have."""

from cardtable.ai.bots import DEFAULT_BOT, check_bot
from cardtable.v1.match_service_pb2 import GetStateRequest, WatchMatchRequest
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, CONTROL_OPEN, Bot, Seat, SeatState
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.limits import MAX_NAME_LENGTH, MAX_PLAYER_ID_LENGTH, MAX_PLAYER_PAGE_SIZE, check_length

_DEFAULT_PAGE_SIZE = 20


def read_bot(bot: Bot) -> str:
    name = bot.name or DEFAULT_BOT
    check_bot(name)
    return name


def read_occupant(occupant: Seat, seat: int, side: int) -> SeatState:
    check_length("name", occupant.name, MAX_NAME_LENGTH)
    check_length("player_id", occupant.player_id, MAX_PLAYER_ID_LENGTH)
    state = SeatState(seat=seat, side=side, name=occupant.name, player_id=occupant.player_id)
    if occupant.HasField("bot"):
        state.control, state.bot.name = CONTROL_BOT, read_bot(occupant.bot)
    else:
        state.control = CONTROL_OPEN if occupant.open else CONTROL_HUMAN
    return state


def after_version_of(request: GetStateRequest | WatchMatchRequest) -> int | None:
    return required_number(request, "after_version") if request.HasField("after_version") else None


def read_page_size(size: int) -> int:
    if not 0 <= size <= MAX_PLAYER_PAGE_SIZE:
        raise ServiceError("OVER_LIMIT", f"page_size must be from 1 to {MAX_PLAYER_PAGE_SIZE}")
    return size or _DEFAULT_PAGE_SIZE


def bad_page_token() -> ServiceError:
    return ServiceError("BAD_REQUEST", "page_token must be the next_page_token of the same request")
