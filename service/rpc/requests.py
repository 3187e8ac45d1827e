"""How large each RPC's request may be, and reading it."""

from functools import partial
from typing import NamedTuple

from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message

from cardtable.service.callers.access import Caller
from cardtable.service.overload.offload import Offloader
from cardtable.service.rpc.routes import ROUTES
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import JSON_TIMES_LARGER, MAX_REQUEST_BYTES, USUAL_REQUEST_BYTES

# Up to these sizes, even a request of nothing but empty messages is read in a millisecond or two.
_SHORT_BYTES, _SHORT_JSON_BYTES = 32_768, 1024


class Body(NamedTuple):
    data: bytes
    is_json: bool = False


def most_bytes(rpc: str, caller: Caller, *, is_json: bool) -> int:
    may_be_large = not (scope := ROUTES[rpc].scope_to_be_large) or scope in caller.scopes
    binary = MAX_REQUEST_BYTES.get(rpc, USUAL_REQUEST_BYTES) if may_be_large else USUAL_REQUEST_BYTES
    return binary * JSON_TIMES_LARGER if is_json else binary


async def read_request(kind: type[Message], body: Body, caller: Caller, offloader: Offloader) -> Message:
    read = partial(_from_json if body.is_json else _from_bytes, kind, body.data)
    is_short = len(body.data) <= (_SHORT_JSON_BYTES if body.is_json else _SHORT_BYTES)
    return read() if is_short else await offloader.run(caller.tenant, read)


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
