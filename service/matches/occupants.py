"""Reading a `Seat` from a request."""

from cardtable.ai.bots import DEFAULT_BOT, check_bot
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, CONTROL_OPEN, Bot, Seat, SeatState
from cardtable.wire.limits import MAX_NAME_LENGTH, MAX_PLAYER_ID_LENGTH, check_length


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
