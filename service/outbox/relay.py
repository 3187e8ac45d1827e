"""Takes jobs from the outbox as they fall due. One that fails, or whose instance dies, comes back after its lease."""

import asyncio
import contextlib
import logging

from cardtable.service import metrics
from cardtable.service.live.jobs import Job, result_key
from cardtable.service.live.presence import Presence
from cardtable.service.live.repository import Repository
from cardtable.service.logs import log, log_fault
from cardtable.service.matches.stored_pb2 import FinishedMatch
from cardtable.service.outbox.progress import Progress
from cardtable.service.outbox.results import Results
from cardtable.service.players.stored_pb2 import Relayed
from cardtable.service.stores.keyspace import JOBS, Drop, Keyspace, Lease, Put, Rank, Unrank, Write
from cardtable.wire.errors import ServiceError

_LEASE_MS = 5000
_LOOK_SECONDS = 0.05
_REST_SECONDS = 1
_AT_ONCE_IN_A_PARTITION = 4


class Relay:
    def __init__(self, repository: Repository, results: Results, progress: Progress, presence: Presence) -> None:
        self._repository, self._store, self._results, self._progress = repository, repository.store, results, progress
        self._handlers = {Job.MATCH: self._pass_on, Job.INSTANCE: presence.suspect, Job.DEPARTED: presence.clear}
        """Each is given the job's name and lease, and must unrank the job or put it off."""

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

    async def _do(self, keys: Keyspace, lease: Lease) -> bool:
        kind, _, name = lease.member.partition(":")
        outcome = "failed"
        try:
            await self._handlers[Job(kind)](name, lease)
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

    async def _pass_on(self, match_id: str, lease: Lease) -> None:
        """A commit meanwhile ends the lease, so the job stays due."""
        keys, relayed_key = self._store.keys(match_id), f"relayed:{match_id}"
        live = await self._repository.find(match_id, only_intact=True)  # first, since it may leave a result as it goes
        result, stored = await keys.get(result_key(match_id), relayed_key)
        relayed = Relayed.FromString(stored or b"")
        writes: list[Write] = [Unrank(JOBS, lease.member), Drop(result_key(match_id)), Drop(relayed_key)]
        if result:
            await self._results.record(match_id, FinishedMatch.FromString(result), relayed)
        elif live is None and stored:
            await self._progress.report_gone(match_id, relayed)
        elif live and not live.is_over:
            await self._progress.report(live, relayed)
            writes = [Put(relayed_key, relayed.SerializeToString()), Job.MATCH.due(match_id, live.expires_at + 1)]
        await keys.write(writes, [lease])
