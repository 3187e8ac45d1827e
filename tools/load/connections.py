"""One connection to one target. It resends nothing, so that every failure is counted."""

import asyncio
from collections.abc import AsyncGenerator
from functools import cache
from typing import Any, Protocol

import grpc
from connectrpc.client import ConnectClient
from connectrpc.compat import google_protobuf_binary_codec, google_protobuf_json_codec
from connectrpc.errors import ConnectError
from connectrpc.method import MethodInfo
from google.protobuf.message import Message
from google.rpc import error_details_pb2
from pyqwest import Client, HTTPTransport

from cardtable.client.transport import AsyncTransport, read_error
from cardtable.tools.load.plan import Plan
from cardtable.wire.connect import method_info
from cardtable.wire.services import SERVICES


class Failure(Exception):
    """`reason` is the server's, or if it gave none, the status."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Connection(Protocol):
    async def call(self, rpc: str, request: Message, token: str) -> Any: ...
    def stream(self, rpc: str, request: Message, token: str) -> AsyncGenerator[Any, None]: ...
    async def close(self) -> None: ...


class GrpcConnection:
    def __init__(self, plan: Plan, target: str) -> None:
        tls = grpc.ssl_channel_credentials(plan.tls_ca) if plan.tls_ca else plan.tls
        self._transport, self._timeout = AsyncTransport(target, plan.api_key, tls, 0), plan.timeout
        self._transport.stream_moves = plan.protocol == "stream"

    async def call(self, rpc: str, request: Message, token: str) -> Any:
        try:
            return await self._transport.attempt(rpc, request, token, self._timeout)
        except grpc.RpcError as error:
            raise _grpc_failure(error) from None

    async def stream(self, rpc: str, request: Message, token: str) -> AsyncGenerator[Any, None]:
        stream = self._transport.start(rpc, request, token, None)
        try:
            while (reply := await self._transport.read(stream)) is not None:
                yield reply
        except grpc.RpcError as error:
            raise _grpc_failure(error) from None
        finally:
            stream.cancel()

    async def close(self) -> None:
        await self._transport.close()


def _grpc_failure(failure: grpc.RpcError) -> Failure:
    error, _ = read_error(failure)
    return Failure(error.reason or error.status.name, str(error))


class ConnectConnection:
    def __init__(self, plan: Plan, target: str) -> None:
        url = target.rstrip("/") if "://" in target else f"http{'s' * plan.tls}://{target}"
        self._transport = HTTPTransport(tls_ca_cert=plan.tls_ca, tls_include_system_certs=not plan.tls_ca)
        codec = google_protobuf_json_codec() if plan.protocol == "connect-json" else google_protobuf_binary_codec()
        self._client = ConnectClient(
            url, codec=codec, send_compression=None, accept_compression=(), http_client=Client(self._transport)
        )
        self._key = {"x-api-key": plan.api_key} if plan.api_key else {}
        self._timeout_ms = round(1000 * plan.timeout)

    async def call(self, rpc: str, request: Message, token: str) -> Any:
        try:
            return await self._client.execute_unary(
                request=request, method=_method(rpc), headers=self._headers(token), timeout_ms=self._timeout_ms
            )
        except ConnectError as error:
            raise _connect_failure(error) from None

    async def stream(self, rpc: str, request: Message, token: str) -> AsyncGenerator[Any, None]:
        method, headers = _method(rpc), self._headers(token)
        try:
            async for reply in self._client.execute_server_stream(request=request, method=method, headers=headers):
                yield reply
        except ConnectError as error:
            raise _connect_failure(error) from None

    async def close(self) -> None:
        await self._transport.aclose()

    def _headers(self, token: str) -> dict[str, str]:
        return self._key | ({"authorization": f"Bearer {token}"} if token else {})


@cache
def _method(rpc: str) -> MethodInfo[Any, Any]:
    return method_info(next(method for service in SERVICES for method in service.methods if method.name == rpc))


def _connect_failure(error: ConnectError) -> BaseException:
    if (task := asyncio.current_task()) and task.cancelling():  # connectrpc makes an error of that
        return asyncio.CancelledError()
    infos = (detail.message_bytes for detail in error.details if detail.type_name == "google.rpc.ErrorInfo")
    return Failure(error_details_pb2.ErrorInfo.FromString(next(infos, b"")).reason or error.code.name, error.message)


def open_connections(plan: Plan) -> list[Connection]:
    kind = ConnectConnection if plan.is_over_http else GrpcConnection
    return [kind(plan, target) for _ in range(plan.connections) for target in plan.targets]
