"""The HTTP port, on the same event loop as the gRPC one."""

import asyncio
import contextlib
import socket
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import uvicorn

from cardtable.service.callers.access import Access
from cardtable.service.overload.connections import IDLE_SECONDS, Connections
from cardtable.service.overload.shedding import Shedder
from cardtable.service.overload.turnstile import Turnstile
from cardtable.service.rpc.connect import RpcApplication
from cardtable.service.rpc.dispatcher import Dispatcher
from cardtable.service.server.http_app import make_app
from cardtable.service.server.http_connections import Connection
from cardtable.service.server.settings import UNANSWERED_MS, Settings


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the instance drains both ports itself


class HttpPort:
    def __init__(self, settings: Settings, port: int, access: Access, dispatcher: Dispatcher) -> None:
        self._healthy = True
        connections, turnstile = Connections(), Turnstile()
        self.connections = connections
        rpc = RpcApplication(dispatcher, turnstile, connections.is_crowded)
        protocol: Any = partial(Connection, all_of_them=connections, shedder=Shedder(access, turnstile))
        self._server = _Server(
            uvicorn.Config(
                make_app(rpc, turnstile, settings, lambda: self._healthy),
                http=protocol,
                interface="asgi3",
                lifespan="off",
                ws="none",
                log_config=None,
                log_level="error",
                access_log=False,
                proxy_headers=False,  # --trusted-proxies decides what to believe
                server_header=False,
                timeout_keep_alive=IDLE_SECONDS,
                ssl_certfile=settings.tls_cert,
                ssl_keyfile=settings.tls_key,
            )
        )
        try:
            family, _, _, _, address = socket.getaddrinfo(settings.host, port, type=socket.SOCK_STREAM)[0]
            both = family == socket.AF_INET6 and address[0] == "::"
            self._socket = socket.create_server(
                address, family=family, reuse_port=settings.workers > 1, dualstack_ipv6=both
            )
        except OSError:
            raise ValueError(f"cannot listen on {settings.address(port)}: choose another --http-port") from None
        # Connections inherit this. asyncio would set it only on a socket that names its protocol.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if sys.platform == "linux":
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNANSWERED_MS)

    async def start(self) -> None:
        self._serving = asyncio.create_task(self._server.serve([self._socket]))
        while not self._server.started:
            if (await asyncio.wait([self._serving], timeout=0.005))[0]:
                await self._serving

    async def set_healthy(self, healthy: bool) -> None:
        self._healthy = healthy

    async def stop(self, grace: float) -> None:
        self._server.config.timeout_graceful_shutdown = round(grace)
        self._server.should_exit = True
        await self._serving
