"""Connect and gRPC-Web: a thin shell on the dispatcher. connectrpc sees only requests that have been admitted."""

import contextlib
import zlib
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from connectrpc.code import Code
from connectrpc.compression.gzip import GzipCompression
from connectrpc.errors import ConnectError
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.protobuf.descriptor import MethodDescriptor
from protobuf.wkt import Any as ConnectAny
from starlette.types import Message as AsgiMessage
from starlette.types import Receive, Scope, Send

from cardtable.service.overload.shedding import too_busy
from cardtable.service.overload.turnstile import Turnstile
from cardtable.service.rpc.dispatcher import Arrival, Dispatcher, turned_away
from cardtable.service.rpc.requests import Body, most_bytes
from cardtable.wire.connect import method_info
from cardtable.wire.errors import ServiceError
from cardtable.wire.json_replies import as_json
from cardtable.wire.services import SERVICES

PATH = "/cardtable.v1."

_Context = RequestContext[Any, Any]
# A browser cannot stream its requests.
METHODS = {
    f"/{service.full_name}/{method.name}": method
    for service in SERVICES
    for method in service.methods
    if not method.client_streaming
}
_ENVELOPE_BYTES = 5
_MOST_REFUSALS_KEPT = 256
_arrival: ContextVar[Arrival] = ContextVar("arrival")


class _Codec:
    """It only notes the form. Parsing may be long work, which the dispatcher keeps off the event loop."""

    def __init__(self, name: str) -> None:
        self._name = name

    def name(self) -> str:
        return self._name

    def encode(self, message: bytes) -> bytes:
        return message

    def decode(self, data: bytes | bytearray, message_class: type[Any]) -> Any:
        return Body(bytes(data), self._name == "json")


class _Gzip(GzipCompression):
    """Its own refusal has no reason, and a status that invites a resend."""

    def decompress(self, data: bytes | bytearray | memoryview, read_max_bytes: int | None = None) -> bytes:
        rpc = _arrival.get().rpc
        try:
            return super().decompress(data, read_max_bytes)
        except ConnectError:
            problem = "OVER_LIMIT", f"this {rpc} request may have {read_max_bytes} bytes once it is unpacked"
        except zlib.error:
            problem = "BAD_REQUEST", "the request is marked as gzip, and is not"
        raise _for_connect(turned_away(rpc, ServiceError(*problem)))


class _Protocols(ConnectASGIApplication[None]):
    def __init__(self, endpoints: dict[str, Any], most_bytes: int, refusal: ServiceError | None = None) -> None:
        codecs: list[Any] = [_Codec("proto"), _Codec("json")]
        super().__init__(
            service=None,
            endpoints=lambda _: endpoints,
            codecs=codecs,
            compressions=[_Gzip()],
            read_max_bytes=most_bytes,
            interceptors=[_Interceptor(refusal)],
        )

    @property
    def path(self) -> str:
        return PATH


class _Interceptor:
    def __init__(self, refusal: ServiceError | None) -> None:
        self._refusal = refusal

    async def on_start(self, context: _Context) -> None:
        """A call that has been refused ends here, so that connectrpc words it for the caller's protocol."""
        if self._refusal:
            raise _for_connect(self._refusal)

    async def on_end(self, token: None, context: _Context, error: Exception | None) -> None:
        """connectrpc keeps an error in a cycle with its frames, and they hold the request."""
        if isinstance(error, ConnectError):
            error.__traceback__ = error.__context__ = error.__cause__ = None


class RpcApplication:
    def __init__(self, dispatcher: Dispatcher, turnstile: Turnstile, is_crowded: Callable[[str], bool]) -> None:
        """`is_crowded` says whether the port is short of connections for an RPC."""
        self._dispatcher, self._turnstile, self._is_crowded = dispatcher, turnstile, is_crowded
        self._endpoints = {path: self._endpoint(method) for path, method in METHODS.items()}
        self._protocols = cache(partial(_Protocols, self._endpoints))
        self._refusals: dict[tuple[object, ...], list[AsgiMessage]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers: dict[str, str] = {}
        for name, value in scope["headers"]:
            name, value = name.decode("latin-1"), value.decode("latin-1")
            headers[name] = f"{headers[name]},{value}" if name in headers else value
        scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]  # it reads UTF-8
        most = 0
        if method := METHODS.get(scope["path"]):
            is_json = scope["method"] == "GET" or "json" in headers.get("content-type", "").lower()
            try:
                arrival = await self._admit(method.name, headers, scope)
                body = await self._dispatcher.receive(arrival, self._read_body(arrival, receive, is_json))
            except ServiceError as error:
                await self._refuse(error, scope, headers, send)
                return
            _arrival.set(arrival)
            most, receive = most_bytes(method.name, arrival.caller, is_json=is_json), _replaying(body, receive)
        await self._protocols(most)(scope, receive, send)

    async def _admit(self, rpc: str, headers: dict[str, str], scope: Scope) -> Arrival:
        try:
            arrival = self._dispatcher.admit(rpc, headers, address_of(scope))
            if self._is_crowded(rpc):
                raise turned_away(rpc, ServiceError("OVERLOADED", "this instance is short of files", retry_after=1))
            if not await self._turnstile.enter(arrival.caller.tenant):
                raise turned_away(rpc, too_busy())
        except ServiceError:
            await self._dispatcher.tarpit.hold()
            raise
        return arrival

    async def _read_body(self, arrival: Arrival, receive: Receive, is_json: bool) -> list[AsgiMessage]:
        check = partial(self._dispatcher.check_size, arrival, is_json=is_json)
        check(int(arrival.headers.get("content-length", 0)) - _ENVELOPE_BYTES)
        body, uploads = bytearray(), self._dispatcher.uploads
        try:
            while (message := await receive())["type"] == "http.request":
                body += message["body"]
                uploads.bytes_held += len(message["body"])
                check(len(body) - _ENVELOPE_BYTES)
                if not message["more_body"]:
                    return [message | {"body": bytes(body)}]  # type: ignore[operator]
                uploads.require_room(len(body))
            return [message]
        finally:
            uploads.bytes_held -= len(body)

    async def _refuse(self, error: ServiceError, scope: Scope, headers: dict[str, str], send: Send) -> None:
        """What connectrpc makes of it is kept, since in a flood a refusal has to be cheap."""
        kind = headers.get("content-type", "") if scope["method"] == "POST" else "application/json"
        key = scope["path"], kind[:100], str(error), error.retry_after and round(error.retry_after, 3)
        if (messages := self._refusals.get(key)) is None:
            kept: list[AsgiMessage] = []

            async def keep(message: Any) -> None:
                kept.append(message)

            bare: Any = {**scope, "method": "POST", "headers": [(b"content-type", kind.encode())]}
            await _Protocols(self._endpoints, 0, error)(bare, _nothing, keep)
            if len(self._refusals) >= _MOST_REFUSALS_KEPT:
                self._refusals.clear()
            messages = self._refusals[key] = kept
        for message in messages:
            await send({**message, "headers": list(message.get("headers", ()))})

    def _endpoint(self, method: MethodDescriptor) -> Any:
        kind = method.output_type

        async def unary(body: Body, context: _Context) -> bytes:
            try:
                reply = await self._dispatcher.call(_arrival.get(), body, _timeout(context))
                return as_json(kind, reply) if body.is_json else reply
            except ServiceError as error:
                raise _for_connect(error) from None

        async def stream(body: Body, context: _Context) -> AsyncIterator[bytes]:
            try:
                async with contextlib.aclosing(
                    self._dispatcher.stream(_arrival.get(), body, _timeout(context))
                ) as replies:
                    async for reply in replies:
                        yield as_json(kind, reply) if body.is_json else reply
            except ServiceError as error:
                raise _for_connect(error) from None

        info = method_info(method)
        return Endpoint.server_stream(info, stream) if method.server_streaming else Endpoint.unary(info, unary)


def address_of(scope: Scope) -> str:
    return str(scope["client"][0]) if scope["client"] else ""


def _timeout(context: _Context) -> float | None:
    timeout = context.timeout_ms
    return None if timeout is None else timeout / 1000


def _replaying(messages: list[AsgiMessage], receive: Receive) -> Receive:
    async def again() -> AsgiMessage:
        return messages.pop() if messages else await receive()

    return again


async def _nothing() -> Any:
    return {"type": "http.disconnect"}


def _for_connect(error: ServiceError) -> ConnectError:
    details = [ConnectAny(type_url=detail.type_url, value=detail.value) for detail in error.details()]
    return ConnectError(Code[error.status], str(error), details)
