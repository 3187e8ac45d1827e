"""What happens to every call, whatever its transport: admission, the deadline, errors, metrics and traces.

A transport has a call admitted by its headers, then receives its request, and then has it answered.
"""

import contextlib
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from cardtable.service import metrics
from cardtable.service.callers.access import Caller
from cardtable.service.callers.tokens import MATCH_ID
from cardtable.service.handlers.parts import Parts
from cardtable.service.logs import log, log_fault
from cardtable.service.overload.shedding import Tarpit
from cardtable.service.overload.uploads import Uploads
from cardtable.service.rpc.audit import log_if_an_admins
from cardtable.service.rpc.deadlines import Deadlines
from cardtable.service.rpc.errors import for_caller
from cardtable.service.rpc.move_streams import MoveStream
from cardtable.service.rpc.requests import Body, most_bytes, read_request
from cardtable.service.rpc.routes import ROUTES
from cardtable.service.rpc.tracing import Tracing
from cardtable.v1.match_service_pb2 import StreamMovesRequest
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import USUAL_REQUEST_BYTES
from cardtable.wire.services import SERVICES

_T = TypeVar("_T")

_TIME_TO_REPLY = 0.1
_LONGEST_DEADLINE = 3600


class Arrival(NamedTuple):
    """A call that has been admitted."""

    rpc: str
    headers: Mapping[str, str]
    address: str
    caller: Caller


class _Method:
    def __init__(self, method: MethodDescriptor, parts: Parts) -> None:
        self.handler = partial(ROUTES[method.name].handler, parts)
        self.is_logged = ROUTES[method.name].logged
        self.request_type = GetMessageClass(method.input_type)
        self.may_wait = [
            name for name in ("wait_for_turn", "wait_for_change") if name in method.input_type.fields_by_name
        ]
        self.seconds = metrics.CALL_SECONDS.labels(method.name)


class Dispatcher:
    """Its methods raise nothing but ServiceError, and give replies encoded."""

    def __init__(self, parts: Parts, most_calls: int, tracing: Tracing | None) -> None:
        methods = [method for service in SERVICES for method in service.methods if not method.client_streaming]
        self._methods = {method.name: _Method(method, parts) for method in methods}
        self._access, self._identities = parts.access, parts.identities
        self._waits, self._offloader = parts.waits, parts.offloader
        self._most_calls = most_calls
        self._tracing = tracing
        self._open_calls = 0
        self._deadlines = Deadlines()
        self.uploads, self.tarpit = Uploads(), Tarpit()

    def admit(self, rpc: str, headers: Mapping[str, str], address: str, token: str | None = None) -> Arrival:
        """Checks the rate and the key. A move from a stream has a `token` of its own."""
        if token is None:
            scheme, _, token = headers.get("authorization", "").strip().partition(" ")
            token = token if scheme.lower() == "bearer" else ""
        forwarded_for, key = headers.get("x-forwarded-for", ""), headers.get("x-api-key", "").strip()
        try:
            caller = self._access.admit(address, forwarded_for, key, token.strip())
            route = ROUTES[rpc]
            if route.scope and not (route.open_to_players and self._identities.is_a_players(caller.token)):
                self._access.require(caller, route.scope)
        except ServiceError as error:
            raise turned_away(rpc, error) from None
        return Arrival(rpc, headers, address, caller)

    def check_size(self, arrival: Arrival, size: int, *, is_json: bool) -> None:
        rpc, caller = arrival.rpc, arrival.caller
        if size > USUAL_REQUEST_BYTES and size > (most := most_bytes(rpc, caller, is_json=is_json)):
            if scope := ROUTES[rpc].scope_to_be_large:
                self._access.require(caller, scope)
            form = " in JSON" if is_json else ""
            raise ServiceError(
                "OVER_LIMIT", f"a {rpc} request{form} may have {most} bytes, and this has {size} or more"
            )

    async def receive(self, arrival: Arrival, request: Awaitable[_T]) -> _T:
        try:
            return await self.uploads.receive(request)
        except ServiceError as error:
            raise turned_away(arrival.rpc, error) from None

    async def call(self, arrival: Arrival, sent: Body | Message, timeout: float | None) -> bytes:
        method, began, reason = self._methods[arrival.rpc], time.monotonic(), "CANCELLED"
        request, caller, span = None, arrival.caller, self._open(arrival)
        try:
            self._begin(caller, timeout)
            if self._identities.is_a_players(caller.token):
                await self._identify(arrival)
            request = await self._read(arrival, sent) if isinstance(sent, Body) else sent
            if caller.deadline is None:
                reply = await method.handler(request, caller)
            else:
                reply = await self._deadlines.keep(method.handler(request, caller), caller.deadline)
            reason = "OK"
            if method.is_logged:
                log_if_an_admins(arrival.rpc, request, caller)
        except Exception as error:
            reason = _reason_for(error)
            raise _refusal(error, arrival.rpc, request) from None
        finally:
            self._close(arrival, span, request, reason)
            # A handler may have a rate of its own. A large request is not held, since that would cost its memory.
            if reason == "RATE_LIMITED" and isinstance(sent, Body) and len(sent.data) <= USUAL_REQUEST_BYTES:
                await self.tarpit.hold()
        if not any([getattr(request, name) for name in method.may_wait]):  # noqa: C419 - a generator is slower
            method.seconds.observe(time.monotonic() - began)
        return reply if isinstance(reply, bytes) else reply.SerializeToString()

    async def stream(
        self, arrival: Arrival, sent: Body | AsyncIterator[bytes], timeout: float | None
    ) -> AsyncGenerator[bytes, None]:
        """StreamMoves has `sent` many requests."""
        request, reason, span = None, "CANCELLED", self._open(arrival)
        try:
            self._begin(arrival.caller, timeout)
            if isinstance(sent, Body):
                if self._identities.is_a_players(arrival.caller.token):
                    await self._identify(arrival)
                request = await self._read(arrival, sent)
                replies = self._methods[arrival.rpc].handler(request, arrival.caller)
            else:
                requests, make_move = self._read_each(arrival, sent), partial(self._move_from_stream, arrival)
                replies = MoveStream(requests, make_move, self._waits).replies(arrival.caller)
            async with contextlib.aclosing(replies):
                async for reply in replies:
                    arrival.caller.bans.check(arrival.caller.acting_for)
                    yield reply if isinstance(reply, bytes) else reply.SerializeToString()
            reason = "OK"
        except Exception as error:
            reason = _reason_for(error)
            raise _refusal(error, arrival.rpc, request) from None
        finally:
            self._close(arrival, span, request, reason)

    async def _identify(self, arrival: Arrival) -> None:
        player = arrival.caller.player = await self._identities.identify(arrival.caller.token)
        if not ROUTES[arrival.rpc].open_to_the_banned:
            arrival.caller.act_for(player.key)

    async def _read_each(self, stream: Arrival, sent: AsyncIterator[bytes]) -> AsyncIterator[Any]:
        async for data in sent:
            request: Any = await read_request(StreamMovesRequest, Body(data), stream.caller, self._offloader)
            if not request.calls:  # it counts against the rate all the same
                self.admit(stream.rpc, stream.headers, stream.address)
            yield request

    def _move_from_stream(self, stream: Arrival, request: Message, token: str) -> Awaitable[bytes]:
        return self.call(self.admit("MakeMove", stream.headers, stream.address, token), request, None)

    def _read(self, arrival: Arrival, body: Body) -> Awaitable[Message]:
        self.check_size(arrival, len(body.data), is_json=body.is_json)
        return read_request(self._methods[arrival.rpc].request_type, body, arrival.caller, self._offloader)

    def _open(self, arrival: Arrival) -> Any:
        self._open_calls += 1
        return self._tracing.start(arrival.rpc, arrival.headers) if self._tracing else None

    def _close(self, arrival: Arrival, span: Any, request: Message | None, reason: str) -> None:
        self._open_calls -= 1
        metrics.calls(arrival.rpc, reason).inc()
        if self._tracing:
            self._tracing.end(span, _match_id(request), reason)

    def _begin(self, caller: Caller, timeout: float | None) -> None:
        if self._open_calls - self._waits.count > self._most_calls:
            message = f"this instance is at its limit of {self._most_calls} calls at once"
            raise ServiceError("OVERLOADED", message, retry_after=0.2)
        if timeout is not None and timeout < _LONGEST_DEADLINE:
            caller.deadline = time.monotonic() + timeout - min(_TIME_TO_REPLY, timeout / 10)


def turned_away(rpc: str, error: ServiceError) -> ServiceError:
    """Counts a call that is refused before its request has been read."""
    metrics.calls(rpc, error.reason).inc()
    return _refusal(error, rpc, None)


def _reason_for(error: Exception) -> str:
    return refusal.reason if (refusal := for_caller(error)) else "INTERNAL"


def _refusal(error: Exception, rpc: str, request: Message | None) -> ServiceError:
    """The error loses its past. Those frames hold the request, and often a cycle, which is slow to be collected."""
    refusal = for_caller(error)
    if refusal is None:
        log_fault("a call failed", error, rpc=rpc, match_id=_match_id(request))
        refusal = ServiceError("INTERNAL", "the server made a mistake, and has logged it")
    level = logging.ERROR if refusal.reason in ("MATCH_CORRUPT", "NEWER_FORMAT") else logging.DEBUG
    log(level, "a call was refused", rpc=rpc, match_id=_match_id(request), reason=refusal.reason)
    error.__traceback__ = error.__context__ = error.__cause__ = None
    return refusal


def _match_id(request: Message | None) -> str | None:
    """A caller who mixes up their arguments may have put a token here."""
    match_id = getattr(request, "match_id", "")
    return match_id if MATCH_ID.fullmatch(match_id) else None
