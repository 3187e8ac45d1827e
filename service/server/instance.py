"""One process of the service: its parts put together, started, and drained."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Protocol

from cardtable.service import metrics
from cardtable.service.callers.access import Access
from cardtable.service.callers.api_keys import ApiKey, read_admin_key, read_keys
from cardtable.service.logs import log
from cardtable.service.players.bans import BanFollower
from cardtable.service.rpc.dispatcher import Dispatcher
from cardtable.service.rpc.tracing import Tracing
from cardtable.service.server import upkeep
from cardtable.service.server.assembly import assemble
from cardtable.service.server.grpc_port import GrpcPort
from cardtable.service.server.settings import Settings
from cardtable.service.server.storage import open_storage
from cardtable.service.stores.base import Store
from cardtable.service.supervisor import Supervisor, Work
from cardtable.wire.errors import ServiceError

DEFAULT_RATE_LIMIT = 500
GRACE_SECONDS = 12
"""Above the longest search, so that a call in flight can finish."""
_TURN_GRACE_SECONDS = 2
_LOOK_SECONDS = 0.25


def keys_of(settings: Settings) -> list[ApiKey]:
    if settings.api_keys:
        return read_keys(settings.api_keys)
    return read_admin_key(settings.admin_key) if settings.admin_key else []


def make_access(settings: Settings) -> Access:
    default_rate = 0 if settings.loopback and not settings.trusted_proxies else DEFAULT_RATE_LIMIT
    return Access(
        keys_of(settings),
        is_open=not settings.api_keys,
        proxies=settings.trusted_proxies,
        peer_rate=default_rate if settings.rate_limit is None else settings.rate_limit,
        key_rate=settings.key_rate_limit,
    )


class _Port(Protocol):
    async def start(self) -> None: ...
    async def set_healthy(self, healthy: bool) -> None: ...
    async def stop(self, grace: float) -> None: ...


class _Health:
    """Tells the ports whether the instance is ready: its store answers, its tasks stay up, and it is not draining."""

    def __init__(self, ports: Sequence[_Port]) -> None:
        self._ports = ports
        self._store_up = self._tasks_up = True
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

    async def follow_tasks(self, supervisor: Supervisor) -> None:
        while True:
            failing = sorted(task.get_name() for task in supervisor.failing)
            if self._tasks_up != (not failing):
                self._tasks_up = not failing
                if failing:
                    log(logging.ERROR, "this instance is not ready, since a task cannot stay up", tasks=failing)
                else:
                    log(logging.INFO, "every task is up again")
                await self._tell()
            await asyncio.sleep(_LOOK_SECONDS)

    async def drain(self) -> None:
        self._draining = True
        await self._tell()

    async def _tell(self) -> None:
        for port in self._ports:
            await port.set_healthy(self._store_up and self._tasks_up and not self._draining)


@asynccontextmanager
async def serving(settings: Settings, store: Store | None = None) -> AsyncIterator[tuple[int, list[str]]]:
    """Serve until the block ends, then drain. Gives the port, and warnings about the store.

    `store` takes the place of the one that the settings name.
    """
    async with contextlib.AsyncExitStack() as stack:
        supervisor = Supervisor()
        access = make_access(settings)
        store, database, warnings, storage_tasks = await open_storage(settings, store, supervisor, stack)
        tracing = Tracing(settings.otlp_endpoint) if settings.otlp_endpoint else None
        if tracing:
            stack.callback(tracing.close)
        parts, turns, parts_tasks = assemble(settings, store, database, access, stack)
        await (bans := BanFollower(access.bans, database, store)).look()
        dispatcher = Dispatcher(parts, settings.max_calls, tracing)
        grpc_port = GrpcPort(settings, dispatcher)
        ports: list[_Port] = [grpc_port]
        health = _Health(ports)
        tasks: dict[str, Work] = {
            **storage_tasks,
            **parts_tasks,
            "bans": bans.follow,
            "sweep": partial(turns.sweep_forever, health.store_answered),
            "readiness": partial(health.follow_tasks, supervisor),
            "memory": upkeep.give_memory_back,
        }
        if settings.api_keys or settings.admin_key:
            tasks["api_keys"] = partial(upkeep.follow_keys, partial(keys_of, settings), access)
        if settings.metrics_port:
            tasks["match_counts"] = partial(upkeep.count_matches, store, parts.allowance.share_used)
        if settings.http_port is not None:
            from cardtable.service.server.http_port import HttpPort  # it takes a while to import

            ports.append(http_port := HttpPort(settings, settings.http_port, access, dispatcher))
            tasks["http_connections"] = http_port.connections.close_overdue_forever
        for port in ports:
            await port.start()
        background = [supervisor.start(name, work) for name, work in tasks.items()]
        try:
            yield grpc_port.port, warnings
        finally:
            await health.drain()
            await asyncio.sleep(settings.drain_delay)
            for task in background:
                task.cancel()
            # The ports wait out open calls, so those that would wait for long are ended first.
            stopping = [asyncio.create_task(port.stop(GRACE_SECONDS)) for port in ports]
            parts.waits.drain()
            await asyncio.wait([*background, *stopping])
            await turns.stop(_TURN_GRACE_SECONDS)
