"""What happens to every call, whatever its transport: admission, the deadline, errors, metrics and traces."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from cardtable.service import metrics
from cardtable.service.access import Access, Caller
from cardtable.service.errors import ServiceError, for_caller
from cardtable.service.logs import log, log_fault
from cardtable.service.matches.tokens import MATCH_ID
from cardtable.service.matches.waits import Waits
from cardtable.service.tracing import Tracing
from cardtable.service.wire.events import field_name
from cardtable.v1 import analysis_service_pb2, match_service_pb2

SERVICES = (
    match_service_pb2.DESCRIPTOR.services_by_name["MatchService"],
    analysis_service_pb2.DESCRIPTOR.services_by_name["AnalysisService"],
)
_TIME_TO_REPLY = 0.1
_LONGEST_DEADLINE = 3600
_LONGEST_QUEUE_SECONDS = 0.5


class Arrival(NamedTuple):
    """A call, as a transport hands it over."""

    rpc: str
    data: bytes
    headers: Mapping[str, str]
    address: str
    timeout: float | None
    queued: float
    """How long it has already waited for the event loop, as far as is known."""


@dataclass(slots=True)
class _Route:
    request_type: type[Message]
    handler: Callable[[Any, Caller], Any]


class Dispatcher:
    def __init__(
        self, handlers: Iterable[object], access: Access, waits: Waits, most_calls: int, tracing: Tracing | None
    ) -> None:
        """The RPC `MakeMove` goes to the one handler that has a method `make_move`."""
        self._routes = {method.name: _route(method, handlers) for service in SERVICES for method in service.methods}
        self._access = access
        self._waits = waits
        self._most_calls = most_calls
        self._tracing = tracing
        self._open_calls = 0

    async def call(self, arrival: Arrival) -> Message:
        """Raises nothing but ServiceError."""
        began = time.monotonic()
        with self._admitted(arrival) as (request, caller):
            try:
                async with asyncio.timeout_at(caller.deadline):
                    reply: Message = await self._routes[arrival.rpc].handler(request, caller)
            except TimeoutError:
                message = "the store or a search did not answer within the call's deadline: it is safe to resend"
                raise ServiceError("TIMED_OUT", message) from None
        if not getattr(request, "wait_for_turn", False) and not getattr(request, "wait_for_change", False):
            metrics.CALL_SECONDS.labels(arrival.rpc).observe(time.monotonic() - began)
        return reply

    async def stream(self, arrival: Arrival) -> AsyncGenerator[Message, None]:
        """Raises nothing but ServiceError."""
        with self._admitted(arrival) as (request, caller):
            replies: AsyncGenerator[Message, None] = self._routes[arrival.rpc].handler(request, caller)
            async with contextlib.aclosing(replies):
                async for reply in replies:
                    yield reply

    @contextmanager
    def _admitted(self, arrival: Arrival) -> Iterator[tuple[Message, Caller]]:
        reason, request = "CANCELLED", None
        span = self._tracing.start(arrival.rpc, arrival.headers) if self._tracing else None
        self._open_calls += 1
        try:
            if self._open_calls - self._waits.count > self._most_calls:
                message = f"this instance is at its limit of {self._most_calls} calls at once"
                raise ServiceError("OVERLOADED", message, retry_after=0.2)
            if arrival.queued > _LONGEST_QUEUE_SECONDS:
                raise ServiceError("OVERLOADED", "this instance has more calls than it can keep up with", retry_after=1)
            caller = self._caller(arrival)
            try:
                request = self._routes[arrival.rpc].request_type.FromString(arrival.data)
            except DecodeError:
                raise ServiceError("BAD_REQUEST", f"the message is not a valid {arrival.rpc}Request") from None
            yield request, caller
            reason = "OK"
        except Exception as error:
            refusal = for_caller(error)
            if refusal is None:
                log_fault("a call failed", error, rpc=arrival.rpc, match_id=_match_id(request))
                refusal = ServiceError("INTERNAL", "the server made a mistake, and has logged it")
            reason = refusal.reason
            level = logging.ERROR if reason in ("MATCH_CORRUPT", "NEWER_FORMAT") else logging.DEBUG
            log(level, "a call was refused", rpc=arrival.rpc, match_id=_match_id(request), reason=reason)
            raise refusal from None
        finally:
            self._open_calls -= 1
            metrics.CALLS.labels(arrival.rpc, reason).inc()
            if self._tracing and span:
                self._tracing.end(span, _match_id(request), reason)

    def _caller(self, arrival: Arrival) -> Caller:
        headers, timeout = arrival.headers, arrival.timeout
        scheme, _, token = headers.get("authorization", "").strip().partition(" ")
        deadline = None
        if timeout is not None and timeout < _LONGEST_DEADLINE:
            deadline = time.monotonic() + timeout - min(_TIME_TO_REPLY, timeout / 10)
        return self._access.admit(
            arrival.address,
            headers.get("x-forwarded-for", ""),
            headers.get("x-api-key", "").strip(),
            token.strip() if scheme.lower() == "bearer" else "",
            deadline,
            from_a_page="origin" in headers,
        )


def _route(method: MethodDescriptor, handlers: Iterable[object]) -> _Route:
    name = field_name(method.name)
    [handler] = [getattr(owner, name) for owner in handlers if hasattr(owner, name)]
    return _Route(GetMessageClass(method.input_type), handler)


def _match_id(request: Message | None) -> str | None:
    """A caller who mixes up their arguments may have put a token here."""
    match_id = getattr(request, "match_id", "")
    return match_id if MATCH_ID.fullmatch(match_id) else None
