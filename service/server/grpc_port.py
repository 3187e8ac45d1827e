"""The gRPC transport: a thin shell on the dispatcher, with health checks and reflection."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.rpc import status_pb2
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cardtable.service.rpc.dispatcher import Arrival, Dispatcher
from cardtable.service.rpc.requests import Body
from cardtable.service.server.settings import UNANSWERED_MS, Settings
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_HEADER_BYTES, MAX_REQUEST_BYTES, USUAL_REQUEST_BYTES
from cardtable.wire.services import SERVICES

_Context = grpc.aio.ServicerContext[Any, Any]
_LIVENESS = "liveness"
_NEVER = 2**31 - 1


class GrpcPort:
    def __init__(self, settings: Settings, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._health = health.aio.HealthServicer()
        self._server = grpc.aio.server(
            options=[
                # It is on by default, and lets a second server bind a taken port without a word.
                ("grpc.so_reuseport", int(settings.workers > 1)),
                # Let clients ping, and ping them, so that a phone that has vanished gives up its watch.
                ("grpc.http2.min_ping_interval_without_data_ms", 1000),
                ("grpc.keepalive_permit_without_calls", 1),
                ("grpc.keepalive_time_ms", 60_000),
                ("grpc.keepalive_timeout_ms", UNANSWERED_MS),  # gRPC gives TCP the same, for what it has sent
                ("grpc.max_receive_message_length", max(MAX_REQUEST_BYTES.values())),
                # Between these two, gRPC would refuse calls at random.
                ("grpc.max_metadata_size", MAX_HEADER_BYTES),
                ("grpc.absolute_max_metadata_size", MAX_HEADER_BYTES),
                # A call may send only a usual request's worth before it has been admitted.
                ("grpc.http2.bdp_probe", 0),
                ("grpc.http2.lookahead_bytes", USUAL_REQUEST_BYTES),
                ("grpc.server_handshake_timeout_ms", 10_000),
                ("grpc.max_connection_idle_ms", 300_000),
                # Calls under way go on. It makes a client look the address up again, and so find new instances.
                ("grpc.max_connection_age_ms", round(1000 * settings.max_connection_age) or _NEVER),
                ("grpc.server.max_pending_requests", settings.max_queued),
                ("grpc.server.max_pending_requests_hard_limit", settings.max_queued),
                # In seconds. Without it, a slow server would spend its time on calls that are about to time out.
                ("grpc.server_max_unrequested_time_in_server", 1),
            ]
        )
        for service in SERVICES:
            handlers = {method.name: self._handler(method) for method in service.methods}
            self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [service.full_name for service in SERVICES]
        reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server)
        self._follow_store = ["", *names]

        address, credentials = settings.address(settings.port), read_credentials(settings)
        try:
            if credentials is None:
                self.port = self._server.add_insecure_port(address)
            else:
                self.port = self._server.add_secure_port(address, credentials)
        except RuntimeError:
            raise ValueError(f"cannot listen on {address}: choose another --port or --host") from None

    async def start(self) -> None:
        await self._health.set(_LIVENESS, health_pb2.HealthCheckResponse.SERVING)
        await self.set_healthy(True)
        await self._server.start()

    async def set_healthy(self, healthy: bool) -> None:
        statuses = health_pb2.HealthCheckResponse
        for name in self._follow_store:
            await self._health.set(name, statuses.SERVING if healthy else statuses.NOT_SERVING)

    async def stop(self, grace: float) -> None:
        await self._server.stop(grace)

    def _handler(self, method: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
        """Each is registered as taking a stream of requests, so that it begins before its request has been read."""
        rpc, dispatcher = method.name, self._dispatcher

        async def admit(context: _Context) -> Arrival:
            try:
                return dispatcher.admit(rpc, _headers(context), _address(context.peer()))
            except ServiceError:
                await dispatcher.tarpit.hold()
                raise

        async def unary(_: Any, context: _Context) -> bytes:
            try:
                arrival = await admit(context)
                return await dispatcher.call(
                    arrival, await dispatcher.receive(arrival, _read(context)), context.time_remaining()
                )
            except ServiceError as error:
                status = _status(error)
            # Out here, since gRPC keeps its exception, and all that led to it, in a cycle.
            return await context.abort(*status)

        async def write_replies(requests: AsyncIterator[bytes], context: _Context) -> None:
            arrival = await admit(context)
            sent = requests if method.client_streaming else await dispatcher.receive(arrival, _read(context))
            async with aclosing(dispatcher.stream(arrival, sent, context.time_remaining())) as replies:
                async for reply in replies:
                    await context.write(reply)

        async def stream(requests: AsyncIterator[bytes], context: _Context) -> None:
            try:
                await write_replies(requests, context)
                return
            except (grpc.aio.BaseError, asyncio.InvalidStateError):
                raise asyncio.CancelledError from None  # the caller has gone
            except ServiceError as error:
                status = _status(error)
            await context.abort(*status)

        if method.server_streaming:
            return grpc.stream_stream_rpc_method_handler(stream)
        return grpc.stream_unary_rpc_method_handler(unary)


def read_credentials(settings: Settings) -> grpc.ServerCredentials | None:
    if not settings.tls_cert or not settings.tls_key:
        return None
    pair = settings.tls_key.read_bytes(), settings.tls_cert.read_bytes()
    try:  # gRPC would say only that it could not bind
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, password=bytes)
    except ssl.SSLError:
        files = f"{settings.tls_cert} and {settings.tls_key}"
        raise ValueError(f"{files} are not a PEM certificate and its unencrypted private key") from None
    return grpc.ssl_server_credentials([pair])


async def _read(context: _Context) -> Body:
    if not isinstance(data := await context.read(), bytes):
        raise ServiceError("BAD_REQUEST", "the call ended with no request")
    return Body(data)


def _headers(context: _Context) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in context.invocation_metadata() or ():
        if isinstance(value, str):
            headers[name] = f"{headers[name]},{value}" if name in headers else value
    return headers


@lru_cache(maxsize=4096)
def _address(peer: str) -> str:
    """A peer reads "ipv4:127.0.0.1:4000" or "ipv6:%5B::1%5D:4000"."""
    return unquote(peer.partition(":")[2].rpartition(":")[0]).strip("[]")


def _status(error: ServiceError) -> tuple[grpc.StatusCode, str, Any]:
    code = grpc.StatusCode[error.status]
    status = status_pb2.Status(code=code.value[0], message=str(error), details=error.details())
    return code, str(error), (("grpc-status-details-bin", status.SerializeToString()),)
