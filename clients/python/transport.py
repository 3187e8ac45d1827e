"""Sends calls, and sends them again until they get an answer.

The logic is written once, as coroutines. The blocking transport never suspends, so the blocking
client runs the same coroutines with no event loop.
"""

import asyncio
import random
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import grpc
from google.protobuf.message import Message
from google.rpc import error_details_pb2, status_pb2

from cardtable.client.moves import MoveRefused, MoveSender
from cardtable.v1.admin_service_pb2_grpc import AdminServiceStub
from cardtable.v1.analysis_service_pb2_grpc import AnalysisServiceStub
from cardtable.v1.match_service_pb2_grpc import MatchServiceStub
from cardtable.v1.player_service_pb2_grpc import PlayerServiceStub
from cardtable.v1.tournament_service_pb2_grpc import TournamentServiceStub
from cardtable.wire.limits import MAX_WAIT_SECONDS

Token = str | Callable[[], str]
"""A function is asked before each call, so that it can give a fresh JWT."""

ATTEMPT_SECONDS = 5.0
SEARCH_SECONDS = 12
"""What a call that searches is given besides."""
_CHANNEL_OPTIONS = [
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),  # the default of 30 s is a long stall when all pods are new
    # Pings find out that a server has frozen or vanished under a quiet watch.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 5000),
    ("grpc.http2.ping_timeout_ms", 5000),
    ("grpc.http2.max_pings_without_data", 0),
]
_GONE = {"DeleteMatch": "MATCH_NOT_FOUND", "DeletePlayer": "PLAYER_NOT_FOUND"}
_PASSING = {grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED}
# With no reason attached, these come from a connection that broke, not from the service.
_BROKEN = {
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}


class CallError(Exception):
    """The server refused a call, or gave no answer in time. `reason` is empty if it gave none.

    For ILLEGAL_MOVE, `rule` is a code for the one that the move breaks.
    """

    def __init__(self, status: grpc.StatusCode, reason: str, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason
        self.rule = rule

    def __reduce__(self) -> tuple[Any, ...]:
        return CallError, (self.status, self.reason, str(self), self.rule)


def text_of(token: Token) -> str:
    return token if isinstance(token, str) else token()


def read_error(error: Any) -> tuple[CallError, float | None]:
    """The error, and how long to wait before a resend, or None if one would not help."""
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    if isinstance(error, MoveRefused):
        code, message, info.reason = grpc.StatusCode[error.error.status], error.error.message, error.error.reason
        retry.retry_delay.CopyFrom(error.error.retry_delay)
        info.metadata.update(error.error.metadata)
    else:
        code, message = error.code(), error.details() or error.code().name
        for name, value in error.trailing_metadata() or ():
            if name == "grpc-status-details-bin":
                for detail in status_pb2.Status.FromString(value).details:
                    _ = detail.Unpack(info) or detail.Unpack(retry)
    passing = (code in _PASSING and "larger than max" not in message) or (code in _BROKEN and not info.reason)
    message = message if info.reason else unquote(message)  # gRPC percent-encodes the addresses in its own
    delay = retry.retry_delay.ToMilliseconds() / 1000 if passing else None
    return CallError(code, info.reason, message, info.metadata.get("rule", "")), delay


class Transport(ABC):
    _library: Any

    def __init__(
        self,
        target: str | Sequence[str],
        api_key: str | None,
        tls: bool | grpc.ChannelCredentials,
        retry_for: float,
    ) -> None:
        targets = [target] if isinstance(target, str) else list(target)
        if not targets:
            raise ValueError("a client needs the address of at least one server")
        self._targets = targets
        self._credentials = grpc.ssl_channel_credentials() if tls is True else tls
        self._channels: list[Any] = []
        self._methods: dict[str, dict[str, Any]] = {}
        self._current = 0
        self._api_key = api_key and api_key.strip()  # one that was read from a file ends in a newline
        self._retry_for = retry_for
        self._closed = False
        self.stream_moves = False
        self.with_effects = False

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def read(self, stream: Any) -> Any:
        """The next message, or None at the end."""

    @abstractmethod
    async def attempt(self, rpc: str, request: Any, token: Token, timeout: float) -> Any:
        """One try at a unary call. Raises grpc.RpcError."""

    @abstractmethod
    async def _sleep(self, seconds: float) -> None: ...

    def start(self, rpc: str, request: Message | None, token: Token, timeout: float | None) -> Any:
        metadata = [("authorization", f"Bearer {text_of(token)}")] if token else []
        metadata += [("x-api-key", self._api_key)] if self._api_key else []
        if self._closed:
            raise ValueError("the client is closed")
        target = self._targets[self._current]
        return (self._methods.get(target) or self._connect(target))[rpc](request, metadata=metadata, timeout=timeout)

    def _connect(self, target: str) -> dict[str, Any]:
        """At the first call, since an asyncio channel belongs to the event loop that is running when it is made."""
        if self._credentials:
            channel = self._library.secure_channel(target, self._credentials, _CHANNEL_OPTIONS)
        else:
            channel = self._library.insecure_channel(target, _CHANNEL_OPTIONS)
        self._channels.append(channel)
        services = MatchServiceStub, AnalysisServiceStub, PlayerServiceStub, TournamentServiceStub, AdminServiceStub
        stubs = {name: method for service in services for name, method in vars(service(channel)).items()}
        return self._methods.setdefault(target, stubs)

    async def call(self, rpc: str, request: Message, token: Token = "", *, extra_seconds: float = 0) -> Any:
        resends = Resends(self)
        while True:
            try:
                return await self.attempt(rpc, request, token, ATTEMPT_SECONDS + extra_seconds)
            except grpc.RpcError as error:
                if resends.count and read_error(error)[0].reason == _GONE.get(rpc):
                    return None  # an earlier try deleted it
                await resends.after(error)

    async def entries(self, rpc: str, request: Any, field: str, token: Token = "") -> AsyncGenerator[Any, None]:
        """Those of a repeated field, from every page."""
        while True:
            for entry in getattr(reply := await self.call(rpc, request, token), field):
                yield entry
            if not reply.next_page_token:
                return
            request.page_token = reply.next_page_token

    async def stream(self, rpc: str, request: Message, token: Token) -> AsyncGenerator[Any, None]:
        """A stream that breaks is begun again, so a message may come twice."""
        resends = Resends(self)
        while True:
            stream = self.start(rpc, request, token, None)
            try:
                while (reply := await self.read(stream)) is not None:
                    resends = Resends(self)
                    yield reply
                return
            except grpc.RpcError as error:
                await resends.after(error)
            finally:
                stream.cancel()


class Resends:
    """The tries of one call. They go round the servers, ever further apart."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._server = transport._current
        self._give_up_at = 0.0
        self.count = 0

    async def after(self, failure: grpc.RpcError) -> None:
        """Returns when it is time for another try, or raises CallError."""
        transport = self._transport
        error, asked = read_error(failure)
        if not self.count:
            self._give_up_at = time.monotonic() + transport._retry_for
        delay = max(asked or 0, min(0.02 * 2 ** min(self.count, 6), 1)) * random.uniform(1, 1.5)
        if asked is None or transport._closed or time.monotonic() + delay > self._give_up_at:
            raise error from None
        self.count += 1
        if transport._current == self._server:  # unless another call has moved on from this server already
            transport._current = (self._server + 1) % len(transport._targets)
        await transport._sleep(delay)
        self._server = transport._current


class AsyncTransport(Transport):
    _library = grpc.aio

    @cached_property
    def _senders(self) -> dict[int, MoveSender]:
        """By server."""
        return {}

    async def close(self) -> None:
        self._closed = True
        for sender in self._senders.values():
            sender.close()
        for channel in self._channels:
            await channel.close()

    async def read(self, stream: Any) -> Any:
        message = await stream.read()
        return None if message is grpc.aio.EOF else message

    async def attempt(self, rpc: str, request: Any, token: Token, timeout: float) -> Any:
        if not self.stream_moves or rpc != "MakeMove":
            return await self.start(rpc, request, token, timeout)
        if not (sender := self._senders.get(self._current)) or not sender.open:
            sender = self._senders[self._current] = MoveSender(self.start("StreamMoves", None, "", None))
        return await sender.send(request, text_of(token), timeout + MAX_WAIT_SECONDS * request.wait_for_turn)

    async def _sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


class BlockingTransport(Transport):
    _library = grpc

    async def close(self) -> None:
        self._closed = True
        for channel in self._channels:
            channel.close()

    async def read(self, stream: Any) -> Any:
        return next(stream, None)

    async def attempt(self, rpc: str, request: Any, token: Token, timeout: float) -> Any:
        return self.start(rpc, request, token, timeout)

    async def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251
