"""One process of the service: its parts put together, started, and drained."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Protocol

from cardtable.service import metrics
from cardtable.service.access import Access, read_keys
from cardtable.service.logs import log
from cardtable.service.rpc.dispatcher import Dispatcher
from cardtable.service.rpc.tracing import Tracing
from cardtable.service.server import upkeep
from cardtable.service.server.grpc_port import GrpcPort
from cardtable.service.server.parts import Parts
from cardtable.service.server.settings import Settings
from cardtable.service.stores.base import Store
from cardtable.service.stores.memory import MemoryStore
from cardtable.wire.errors import ServiceError

DEFAULT_RATE_LIMIT = 500
GRACE_SECONDS = 12
"""Above the longest search, so that a call in flight can finish."""
_TURN_GRACE_SECONDS = 2


def make_store(settings: Settings) -> Store:
    if not settings.redis:
        return MemoryStore()
    from cardtable.service.stores.redis.store import RedisStore  # redis takes a while to import

    return RedisStore(settings.redis, prefix=settings.redis_prefix, replicas=settings.redis_replicas)


def make_access(settings: Settings) -> Access:
    loopback = settings.loopback
    default_rate = 0 if loopback and not settings.trusted_proxies else DEFAULT_RATE_LIMIT
    return Access(
        read_keys(settings.api_keys) if settings.api_keys else (),
        loopback=loopback,
        proxies=settings.trusted_proxies,
        peer_rate=default_rate if settings.rate_limit is None else settings.rate_limit,
        key_rate=settings.key_rate_limit,
    )


class _Port(Protocol):
    async def start(self) -> None: ...
    async def set_healthy(self, healthy: bool) -> None: ...
    async def stop(self, grace: float) -> None: ...


class _Health:
    """Tells the ports when the store goes and comes back, and when the instance drains."""

    def __init__(self, ports: Sequence[_Port]) -> None:
        self._ports = ports
        self._store_up = True
        self._draining = False

    async def store_answered(self, error: ServiceError | None) -> None:
        metrics.STORE_UP.set(error is None)
        if self._store_up != (error is None):
            self._store_up = error is None
            if error:
                log(logging.ERROR, "the store is down", cause=str(error))
            else:
                log(logging.INFO, "the store is back")
            await self._tell()

    async def drain(self) -> None:
        self._draining = True
        await self._tell()

    async def _tell(self) -> None:
        for port in self._ports:
            await port.set_healthy(self._store_up and not self._draining)


@asynccontextmanager
async def serving(settings: Settings, store: Store | None = None) -> AsyncIterator[tuple[int, list[str]]]:
    """Serve until the block ends, then drain. Gives the port, and warnings about the store.

    `store` takes the place of the one that the settings name.
    """
    async with contextlib.AsyncExitStack() as stack:
        access, store = make_access(settings), store or make_store(settings)
        stack.push_async_callback(store.close)
        try:
            warnings = await store.open()
        except ServiceError as error:
            raise ValueError(f"{error}: check --redis") from None
        tracing = Tracing(settings.otlp_endpoint) if settings.otlp_endpoint else None
        if tracing:
            stack.callback(tracing.close)
        parts = Parts(settings, store, access, stack)
        waits, turns, chores = parts.waits, parts.turns, parts.chores
        dispatcher = Dispatcher(parts.handlers, access, parts.identities, waits, chores, settings.max_calls, tracing)
        grpc_port = GrpcPort(settings, dispatcher)
        ports: list[_Port] = [grpc_port]
        if settings.http_port is not None:
            from cardtable.service.server.http_port import HttpPort  # it takes a while to import

            ports.append(HttpPort(settings, settings.http_port, access, dispatcher, chores))
        for port in ports:
            await port.start()
        health = _Health(ports)
        always = (
            turns.sweep_forever(health.store_answered),
            upkeep.give_memory_back(),
            *(work() for work in parts.background),
        )
        background = [asyncio.create_task(work) for work in always]
        if settings.api_keys:
            background.append(asyncio.create_task(upkeep.follow_keys(settings.api_keys, access)))
        if settings.metrics_port:
            background.append(asyncio.create_task(upkeep.count_matches(store)))
        try:
            yield grpc_port.port, warnings
        finally:
            await health.drain()
            await asyncio.sleep(settings.drain_delay)
            for task in background:
                task.cancel()
            # The ports wait out open calls, so those that would wait for long are ended first.
            stopping = [asyncio.create_task(port.stop(GRACE_SECONDS)) for port in ports]
            waits.drain()
            await asyncio.wait([*background, *stopping])
            await turns.stop(_TURN_GRACE_SECONDS)
