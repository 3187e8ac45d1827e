"""Decides when calls have waited too long inside gRPC for the event loop, which gRPC itself does not say.

They wait in one queue, first in and first out. So while the server is busy it sends itself a probe
every so often, and a call that comes out ahead of a probe has waited at least as long as that probe.

Refusing a call here costs over half of what serving it does. That clears a burst, but under a lasting flood
it would leave no time to serve anyone. So after a second of refusals, calls are served again until
the queue is short. Meanwhile gRPC turns the excess away, far more cheaply, but as CANCELLED with no reason.
"""

import asyncio
import secrets
import sys
import tempfile
import time

import grpc

from cardtable.service.rpc.dispatcher import LONGEST_QUEUE_SECONDS

_REFUSING_SECONDS = 1
_PROBE_SECONDS = 0.1
_CALLS_BETWEEN_PROBES = 20
"""At the least, so that a quiet server sends none."""


def queue_options(most_queued: int) -> list[tuple[str, int]]:
    return [
        ("grpc.server.max_pending_requests", most_queued),
        ("grpc.server.max_pending_requests_hard_limit", most_queued),
        # In seconds. Without it, a slow server would spend its time on calls that are about to time out.
        ("grpc.server_max_unrequested_time_in_server", 1),
    ]


class Backlog:
    def __init__(self, server: grpc.aio.Server) -> None:
        # A socket of its own, since a call to a shared port could go to another worker.
        name = f"cardtable-{secrets.token_hex(8)}"
        address = f"unix-abstract:{name}" if sys.platform == "linux" else f"unix:{tempfile.gettempdir()}/{name}"
        server.add_insecure_port(address)
        self._channel = grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        # No such method exists, so it queues with the service's own, which are not registered with gRPC's core either.
        self._send: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary("/cardtable/Probe")
        self._probes: dict[asyncio.Task[None], float] = {}  # those under way, oldest first
        self._last_probe = self._last_call = 0.0
        self._calls = 0
        self._refusing_until: float | None = None

    def should_refuse(self) -> bool:
        """For the call now being taken from the queue."""
        now = time.monotonic()
        if now - self._last_call > _REFUSING_SECONDS:
            self._refusing_until = None
        self._calls, self._last_call = self._calls + 1, now
        if self._calls >= _CALLS_BETWEEN_PROBES and now - self._last_probe >= _PROBE_SECONDS:
            self._calls, self._last_probe = 0, now
            probe = asyncio.create_task(self._probe())
            self._probes[probe] = now
            probe.add_done_callback(self._probes.pop)
        if not self._probes or now - next(iter(self._probes.values())) <= LONGEST_QUEUE_SECONDS:
            return False
        self._refusing_until = self._refusing_until or now + _REFUSING_SECONDS
        return now < self._refusing_until

    async def close(self) -> None:
        await self._channel.close()

    async def _probe(self) -> None:
        began = time.monotonic()
        try:
            await self._send(b"")
        except grpc.aio.AioRpcError as error:
            got_through = error.code() == grpc.StatusCode.UNIMPLEMENTED
            if got_through and time.monotonic() - began <= _PROBE_SECONDS:
                self._refusing_until = None
        except grpc.aio.UsageError:
            pass  # the channel has been closed
