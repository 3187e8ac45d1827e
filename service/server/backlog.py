"""Measures how long calls wait inside gRPC for the event loop, which gRPC itself does not say.

They wait in one queue, first in and first out. So while the server is busy it sends itself a probe
every so often, and a call that comes out ahead of a probe has waited at least as long as that probe.
"""

import asyncio
import contextlib
import secrets
import sys
import tempfile
import time

import grpc

_PROBE_SECONDS = 0.1
_CALLS_BETWEEN_PROBES = 20
"""At the least, so that a quiet server sends none."""


class Backlog:
    def __init__(self, server: grpc.aio.Server) -> None:
        # A socket of its own, since a call to a shared port could go to another worker.
        name = f"cardtable-{secrets.token_hex(8)}"
        address = f"unix-abstract:{name}" if sys.platform == "linux" else f"unix:{tempfile.gettempdir()}/{name}"
        server.add_insecure_port(address)
        self._channel = grpc.aio.insecure_channel(address)
        # No such method exists, so it queues with the service's own, which are not registered with gRPC's core either.
        self._send: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary("/cardtable/Probe")
        self._probes: dict[asyncio.Task[None], float] = {}  # those under way, oldest first
        self._last_probe = 0.0
        self._calls = 0

    def waited(self) -> float:
        """The least that the call now being taken from the queue has spent in it."""
        now = time.monotonic()
        self._calls += 1
        if self._calls >= _CALLS_BETWEEN_PROBES and now - self._last_probe >= _PROBE_SECONDS:
            self._calls, self._last_probe = 0, now
            probe = asyncio.create_task(self._probe())
            self._probes[probe] = now
            probe.add_done_callback(self._probes.pop)
        return now - next(iter(self._probes.values()), now)

    async def close(self) -> None:
        await self._channel.close()

    async def _probe(self) -> None:
        with contextlib.suppress(grpc.RpcError, grpc.aio.UsageError):
            await self._send(b"")
