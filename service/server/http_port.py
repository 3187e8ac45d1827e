"""The HTTP port, on the same event loop as the gRPC one."""

import asyncio
import contextlib
import socket
import time
from collections.abc import Iterator

import uvicorn

from cardtable.service.rpc.connect import RpcApplication
from cardtable.service.rpc.dispatcher import Dispatcher
from cardtable.service.server.http_app import make_app
from cardtable.service.server.settings import Settings

_IDLE_SECONDS = 75  # above the 60 s that most balancers keep a connection for
_TICK_SECONDS = 0.1


class _Server(uvicorn.Server):
    ticked_at = called_at = 0.0

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the instance drains both ports itself

    async def on_tick(self, counter: int) -> bool:
        self.ticked_at = time.monotonic()
        return await super().on_tick(counter)

    def lag(self) -> float:
        """How long the call now arriving has waited behind others.

        Every request that has been read is a task, so a backlog shows as a late tick. It is measured at the call
        before, so that the time taken to parse a call does not count against it.
        """
        before, self.called_at = self.called_at, time.monotonic()
        return max(0.0, before - self.ticked_at - _TICK_SECONDS) if self.ticked_at else 0.0


class HttpPort:
    def __init__(self, settings: Settings, port: int, dispatcher: Dispatcher) -> None:
        self._healthy = True
        rpc = RpcApplication(dispatcher, lambda: self._server.lag())
        self._server: _Server = _Server(
            uvicorn.Config(
                make_app(rpc, settings.cors_origins, lambda: self._healthy),
                interface="asgi3",
                lifespan="off",
                ws="none",
                log_config=None,
                log_level="error",
                access_log=False,
                proxy_headers=False,  # --trusted-proxies decides what to believe
                server_header=False,
                timeout_keep_alive=_IDLE_SECONDS,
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
