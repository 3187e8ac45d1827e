"""Takes jobs from the store as they fall due. One that fails, or whose instance dies, comes back after its lease."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Mapping

from cardtable.service import metrics
from cardtable.service.logs import log, log_fault
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import JOBS, Keyspace, Rank, Scores
from cardtable.wire.errors import ServiceError

_LEASE_MS = 5000
_LOOK_SECONDS = 0.05
_REST_SECONDS = 1
_AT_ONCE_IN_A_PARTITION = 4

Handler = Callable[[str, Scores], Awaitable[None]]
"""It is given the job's name and lease, and must unrank the job or put it off."""


class Jobs:
    def __init__(self, store: Store, handlers: Mapping[str, Handler]) -> None:
        self._store, self._handlers = store, handlers

    async def run_forever(self) -> None:
        """Each partition has a task of its own, so that one whose Redis is away holds up no other."""
        store = self._store
        working: dict[int, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                await asyncio.sleep(_LOOK_SECONDS)
                while store.with_jobs:
                    number = store.with_jobs.pop()
                    if number not in working or working[number].done():
                        working[number] = group.create_task(self._work(store.partitions[number]))

    async def _work(self, keys: Keyspace) -> None:
        with contextlib.suppress(ServiceError):  # the sweep reports an outage
            while leases := await keys.lease(JOBS, _AT_ONCE_IN_A_PARTITION, _LEASE_MS):
                if not all(await asyncio.gather(*(self._do(keys, lease) for lease in leases))):
                    await asyncio.sleep(_REST_SECONDS)  # or a backlog for a database that is away would slow moves
                    return
                if len(leases) < _AT_ONCE_IN_A_PARTITION:
                    return

    async def _do(self, keys: Keyspace, lease: Scores) -> bool:
        kind, _, name = lease.member.partition(":")
        outcome = "failed"
        try:
            await self._handlers[kind](name, lease)
            outcome = "done"
        except ServiceError as error:
            if error.reason == "NO_DATABASE":  # it is for an instance that has it
                await keys.write([Rank(JOBS, lease.member, self._store.now())], [lease], durable=False)
                return False
            if error.reason not in ("STORE_UNAVAILABLE", "STORE_FULL"):  # those have their own reports
                log(logging.WARNING, "a job will be tried again", kind=kind, reason=error.reason)
        except Exception as error:
            log_fault("a job failed", error, kind=kind)
        metrics.JOBS.labels(kind, outcome).inc()
        return outcome == "done"
