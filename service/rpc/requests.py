"""How large each RPC's request may be, who may send it, and reading it."""

from functools import partial
from typing import NamedTuple

from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message

from cardtable.service.access import Caller
from cardtable.service.chores import Chores
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import JSON_TIMES_LARGER, MAX_REQUEST_BYTES, USUAL_REQUEST_BYTES

REQUIRED_SCOPES = {"CreateMatch": "create", "ListMatches": "admin", "SearchPlayers": "admin"}
OPEN_TO_PLAYERS = {"CreateMatch"}
SCOPES_TO_BE_LARGE = {
    **dict.fromkeys(("SuggestMove", "ReviewMatch", "ReplayMatch"), "analyse"),
    **dict.fromkeys(("CreateMatch", "ForkMatch"), "create"),
}
"""Without it, a request is held to the usual size, which is room for a match's name or a few dozen decks."""

# The most that each can take, with nothing but empty messages in it.
_SECONDS_FOR_A_BYTE = 3e-8
_SECONDS_FOR_A_JSON_VALUE = 5e-6


class Body(NamedTuple):
    data: bytes
    is_json: bool = False


def most_bytes(rpc: str, caller: Caller, *, is_json: bool) -> int:
    may_be_large = rpc not in SCOPES_TO_BE_LARGE or SCOPES_TO_BE_LARGE[rpc] in caller.scopes
    binary = MAX_REQUEST_BYTES.get(rpc, USUAL_REQUEST_BYTES) if may_be_large else USUAL_REQUEST_BYTES
    return binary * JSON_TIMES_LARGER if is_json else binary


async def read_request(kind: type[Message], body: Body, caller: Caller, chores: Chores) -> Message:
    seconds = len(body.data) * _SECONDS_FOR_A_BYTE
    if body.is_json:
        seconds += body.data.count(b",") * _SECONDS_FOR_A_JSON_VALUE
    return await chores.run(
        caller.party, seconds, partial(_from_json if body.is_json else _from_bytes, kind, body.data)
    )


def _from_bytes(kind: type[Message], data: bytes) -> Message:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise ServiceError("BAD_REQUEST", f"the message is not a valid {kind.__name__}") from None


def _from_json(kind: type[Message], data: bytes) -> Message:
    """A field that is not known is an error, since it is most often a misspelt one."""
    try:
        return json_format.Parse(data.decode("utf-8-sig") or "{}", kind())
    except (json_format.ParseError, ValueError, OverflowError) as error:
        problem = f"the JSON is not a valid {kind.__name__}: {' '.join(str(error)[:400].split())}"
    raise ServiceError("BAD_REQUEST", problem)
