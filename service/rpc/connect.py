"""Connect and gRPC-Web: a thin shell on the dispatcher."""

import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Any

from connectrpc.code import Code
from connectrpc.errors import ConnectError
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.protobuf import json_format
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from protobuf.wkt import Any as ConnectAny

from cardtable.service.rpc.dispatcher import LONGEST_QUEUE_SECONDS, Arrival, Dispatcher
from cardtable.wire.connect import method_info
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_MESSAGE_BYTES
from cardtable.wire.services import SERVICES

_Context = RequestContext[Any, Any]
_Reply = tuple[type[Message], bytes]


class _Binary:
    """The dispatcher takes and gives protobuf's bytes, so a codec's job is to go to and from those."""

    def name(self) -> str:
        return "proto"

    def encode(self, message: _Reply) -> bytes:
        return message[1]

    def decode(self, data: bytes | bytearray, message_class: type[Any]) -> Any:
        return bytes(data)


class _Json:
    def name(self) -> str:
        return "json"

    def encode(self, message: _Reply) -> bytes:
        return json_format.MessageToJson(message[0].FromString(message[1]), indent=None).encode()

    def decode(self, data: bytes | bytearray, message_class: type[Any]) -> Any:
        """A field that is not known is an error, since it is most often a misspelt one."""
        try:
            return json_format.Parse(bytes(data).decode("utf-8-sig") or "{}", message_class()).SerializeToString()
        except (json_format.ParseError, ValueError, OverflowError) as error:
            problem = f"the JSON is not a valid {message_class.__name__}: {' '.join(str(error)[:400].split())}"
            raise _for_connect(ServiceError("BAD_REQUEST", problem)) from None


class RpcApplication(ConnectASGIApplication[Dispatcher]):
    def __init__(self, dispatcher: Dispatcher, lag: Callable[[], float]) -> None:
        """`lag` says how long calls are waiting for the event loop."""
        self._dispatcher, self._lag = dispatcher, lag
        # A browser cannot stream its requests.
        methods = [method for service in SERVICES for method in service.methods if not method.client_streaming]
        endpoints = {f"/{m.containing_service.full_name}/{m.name}": self._endpoint(m) for m in methods}
        super().__init__(
            service=dispatcher,
            endpoints=lambda _: endpoints,
            read_max_bytes=MAX_MESSAGE_BYTES,
            codecs=[_Binary(), _Json()],
        )

    @property
    def path(self) -> str:
        return "/cardtable.v1."

    def _endpoint(self, method: MethodDescriptor) -> Any:
        kind = GetMessageClass(method.output_type)

        async def unary(data: bytes, context: _Context) -> _Reply:
            try:
                return kind, await self._dispatcher.call(self._arrival(method.name, data, context))
            except ServiceError as error:
                raise _for_connect(error) from None

        async def stream(data: bytes, context: _Context) -> AsyncIterator[_Reply]:
            try:
                async with contextlib.aclosing(
                    self._dispatcher.stream(self._arrival(method.name, data, context))
                ) as replies:
                    async for reply in replies:
                        yield kind, reply
            except ServiceError as error:
                raise _for_connect(error) from None

        info = method_info(method)
        return Endpoint.server_stream(info, stream) if method.server_streaming else Endpoint.unary(info, unary)

    def _arrival(self, rpc: str, data: bytes, context: _Context) -> Arrival:
        headers = {name: ",".join(context.request_headers.getall(name)) for name in context.request_headers}
        address = (context.client_address or "").rpartition(":")[0].strip("[]")
        timeout = context.timeout_ms
        late = self._lag() > LONGEST_QUEUE_SECONDS
        return Arrival(rpc, data, headers, address, None if timeout is None else timeout / 1000, late)


def _for_connect(error: ServiceError) -> ConnectError:
    details = [ConnectAny(type_url=detail.type_url, value=detail.value) for detail in error.details()]
    return ConnectError(Code[error.status], str(error), details)
