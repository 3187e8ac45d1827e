"""What happens to every call, whatever its transport: admission, the deadline, errors, metrics and traces."""

import contextlib
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from prometheus_client import Counter

from cardtable.service import metrics
from cardtable.service.access import Access, Caller
from cardtable.service.logs import log, log_fault
from cardtable.service.matches.tokens import MATCH_ID
from cardtable.service.matches.waits import Waits
from cardtable.service.rpc.deadlines import Deadlines
from cardtable.service.rpc.errors import for_caller
from cardtable.service.rpc.move_streams import MoveStream
from cardtable.service.rpc.tracing import Tracing
from cardtable.wire.errors import ServiceError
from cardtable.wire.events import field_name
from cardtable.wire.services import SERVICES

_TIME_TO_REPLY = 0.1
_LONGEST_DEADLINE = 3600
LONGEST_QUEUE_SECONDS = 0.5


class Arrival(NamedTuple):
    """A call, as a transport hands it over."""

    rpc: str
    data: bytes
    headers: Mapping[str, str]
    address: str
    timeout: float | None
    late: bool = False
    """Whether it has waited so long for the event loop that it should be refused."""


class _Route:
    """A handler answers with a message, or with one that it has encoded."""

    def __init__(self, method: MethodDescriptor, handlers: Iterable[object]) -> None:
        name = field_name(method.name)
        self.handler: Callable[[Any, Caller], Any] = next(
            getattr(owner, name) for owner in handlers if hasattr(owner, name)
        )
        self.request_type = GetMessageClass(method.input_type)
        self.may_wait = [
            name for name in ("wait_for_turn", "wait_for_change") if name in method.input_type.fields_by_name
        ]
        self.seconds = metrics.CALL_SECONDS.labels(method.name)


class Dispatcher:
    """Its methods raise nothing but ServiceError, and give replies encoded."""

    def __init__(
        self, handlers: Iterable[object], access: Access, waits: Waits, most_calls: int, tracing: Tracing | None
    ) -> None:
        """The RPC `MakeMove` goes to the one handler that has a method `make_move`."""
        methods = [method for service in SERVICES for method in service.methods if not method.client_streaming]
        self._routes = {method.name: _Route(method, handlers) for method in methods}
        self._access = access
        self._waits = waits
        self._most_calls = most_calls
        self._tracing = tracing
        self._open_calls = 0
        self._deadlines = Deadlines()

    async def call(self, arrival: Arrival, request: Message | None = None, token: str | None = None) -> bytes:
        """A call from a stream comes with its `request` already read, and a `token` of its own."""
        route, began, reason = self._routes[arrival.rpc], time.monotonic(), "CANCELLED"
        span = self._open(arrival)
        try:
            caller = self._admit(arrival, token)
            if request is None:
                request = _read(route, arrival)
            if caller.deadline is None:
                reply = await route.handler(request, caller)
            else:
                reply = await self._deadlines.keep(route.handler(request, caller), caller.deadline)
            reason = "OK"
        except Exception as error:
            refusal = _refusal(error, arrival.rpc, request)
            reason = refusal.reason
            raise refusal from None
        finally:
            self._close(arrival, span, request, reason)
        if not any([getattr(request, name) for name in route.may_wait]):  # noqa: C419 - a generator is slower
            route.seconds.observe(time.monotonic() - began)
        return reply if isinstance(reply, bytes) else reply.SerializeToString()

    async def stream(
        self, arrival: Arrival, requests: AsyncIterator[bytes] | None = None
    ) -> AsyncGenerator[bytes, None]:
        """`requests` are those of StreamMoves."""
        request, reason, span = None, "CANCELLED", self._open(arrival)
        try:
            caller = self._admit(arrival, None)
            if requests is None:
                request = _read(self._routes[arrival.rpc], arrival)
                replies = self._routes[arrival.rpc].handler(request, caller)
            else:
                each = arrival._replace(rpc="MakeMove", timeout=None, late=False)
                replies = MoveStream(requests, partial(self.call, each), self._waits).replies()
            async with contextlib.aclosing(replies):
                async for reply in replies:
                    yield reply if isinstance(reply, bytes) else reply.SerializeToString()
            reason = "OK"
        except Exception as error:
            refusal = _refusal(error, arrival.rpc, request)
            reason = refusal.reason
            raise refusal from None
        finally:
            self._close(arrival, span, request, reason)

    def _open(self, arrival: Arrival) -> Any:
        self._open_calls += 1
        return self._tracing.start(arrival.rpc, arrival.headers) if self._tracing else None

    def _close(self, arrival: Arrival, span: Any, request: Message | None, reason: str) -> None:
        self._open_calls -= 1
        _calls(arrival.rpc, reason).inc()
        if self._tracing:
            self._tracing.end(span, _match_id(request), reason)

    def _admit(self, arrival: Arrival, token: str | None) -> Caller:
        if self._open_calls - self._waits.count > self._most_calls:
            message = f"this instance is at its limit of {self._most_calls} calls at once"
            raise ServiceError("OVERLOADED", message, retry_after=0.2)
        if arrival.late:
            raise ServiceError("OVERLOADED", "this instance has more calls than it can keep up with", retry_after=1)
        headers, timeout = arrival.headers, arrival.timeout
        if token is None:
            scheme, _, token = headers.get("authorization", "").strip().partition(" ")
            token = token if scheme.lower() == "bearer" else ""
        deadline = None
        if timeout is not None and timeout < _LONGEST_DEADLINE:
            deadline = time.monotonic() + timeout - min(_TIME_TO_REPLY, timeout / 10)
        return self._access.admit(
            arrival.address,
            headers.get("x-forwarded-for", ""),
            headers.get("x-api-key", "").strip(),
            token.strip(),
            deadline,
            from_a_page="origin" in headers,
        )


@cache
def _calls(rpc: str, reason: str) -> Counter:
    return metrics.CALLS.labels(rpc, reason)


def _read(route: _Route, arrival: Arrival) -> Message:
    try:
        return route.request_type.FromString(arrival.data)
    except DecodeError:
        raise ServiceError("BAD_REQUEST", f"the message is not a valid {arrival.rpc}Request") from None


def _refusal(error: Exception, rpc: str, request: Message | None) -> ServiceError:
    refusal = for_caller(error)
    if refusal is None:
        log_fault("a call failed", error, rpc=rpc, match_id=_match_id(request))
        refusal = ServiceError("INTERNAL", "the server made a mistake, and has logged it")
    level = logging.ERROR if refusal.reason in ("MATCH_CORRUPT", "NEWER_FORMAT") else logging.DEBUG
    log(level, "a call was refused", rpc=rpc, match_id=_match_id(request), reason=refusal.reason)
    return refusal


def _match_id(request: Message | None) -> str | None:
    """A caller who mixes up their arguments may have put a token here."""
    match_id = getattr(request, "match_id", "")
    return match_id if MATCH_ID.fullmatch(match_id) else None
