"""Matches in Redis. Each operation is one Lua script, in scripts/."""

import asyncio
import contextlib
import heapq
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from cardtable.service.stores.base import (
    ENTRIES_WITH_A_LOAD,
    PARTITIONS,
    STATUSES,
    Commit,
    Listed,
    Store,
    Stored,
    partition_of,
)
from cardtable.service.stores.keyspace import Write
from cardtable.service.stores.redis.diagnosis import explain, risks
from cardtable.service.stores.redis.keyspace import RedisKeyspace, words_of
from cardtable.service.stores.redis.permissions import check_permissions
from cardtable.service.stores.redis.runner import Runner, Script
from cardtable.service.stores.redis.shards import FAILURES, Shards
from cardtable.service.stores.redis.subscriber import Subscriber
from cardtable.service.stores.redis.survey import Survey
from cardtable.service.stores.redis.sweeps import Sweeps
from cardtable.service.stores.redis.url import Address, parse_url
from cardtable.service.supervisor import Supervisor
from cardtable.wire.errors import ServiceError

_RELOCATE_SECONDS = 1
_COMMIT, _COMMIT_WHEN_FULL = Script("commit", "steps"), Script("commit", "steps", allow_oom=True)
_DELETE = Script("delete", "steps")
_LOAD, _READ_LOG, _RENEW, _FIND_INVITE = map(Script, ("load", "read_log", "renew", "find_invite"))
_LIST_BY_STATUS, _COUNT_BY_STATUS = Script("list_by_status", each_key=True), Script("count_by_status", each_key=True)


class RedisStore(Store):
    def __init__(
        self, url: str, *, prefix: str = "cardtable", replicas: int | None = None, supervisor: Supervisor | None = None
    ) -> None:
        """A write is acknowledged once `replicas` replicas have it, or by default those that there are."""
        super().__init__()
        self.due_keys = [f"{prefix}:{{{number}}}:due".encode() for number in range(PARTITIONS)]
        self.shards = Shards(parse_url(url), self.due_keys, self._resubscribe, find_replicas=replicas is None)
        self._survey = Survey(self.shards, replicas)
        self.runner = Runner(self.shards, self._survey.replicas_needed)
        self._sweeps = Sweeps(self.shards, self.runner, lambda key: self.with_jobs.add(self.due_keys.index(key)))
        self.partitions = [RedisKeyspace(self.runner, key) for key in self.due_keys]
        self._prefix, self._supervisor = prefix, supervisor or Supervisor()
        self._subscribers: dict[Address, Subscriber] = {}
        self._last_commits: dict[str, bytes] = {}
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def share_used(self) -> float:
        return self._survey.share_used

    async def open(self, upgrade: Callable[[], Awaitable[object]] | None = None) -> list[str]:
        """`upgrade` comes before the first sweep."""
        try:
            await self.shards.locate()
            reports = {primary: await self._survey.look_at(primary) for primary in self.shards.by_primary()}
        except FAILURES as error:
            raise explain(error) from error
        warnings: list[str] = []
        for primary, keys in self.shards.by_primary().items():
            replicas = self._survey.replicas_needed(primary)
            warnings += risks(reports[primary], replicas)
            await check_permissions(self.runner, keys[0], self._prefix, replicas=replicas)
        if upgrade:
            with contextlib.suppress(ServiceError):  # as while a slot moves; it is done again every few seconds
                await upgrade()
        work = {"redis_primaries": self._keep_locating, "redis_survey": self._survey.follow}
        self._tasks = self._tasks or [self._supervisor.start(*named) for named in work.items()]
        await self.take_due(0)  # counts the outage, if every instance was down
        return list(dict.fromkeys(warnings))

    async def close(self) -> None:
        tasks = [*self._tasks, *(subscriber.task for subscriber in self._subscribers.values())]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for closing in (self._sweeps, self.runner, self.shards):
            await closing.close()

    def now(self) -> int:
        return self.runner.now()

    def time_lost(self, match_id: str) -> int:
        return self._sweeps.time_lost.get(self.due_keys[partition_of(match_id)], 0)

    def may_have_missed_an_outage(self, match_id: str) -> bool:
        return self._sweeps.is_behind(self.due_keys[partition_of(match_id)])

    async def count_outage(self, match_id: str) -> None:
        await self._sweeps.catch_up(self.due_keys[partition_of(match_id)])

    async def load(self, match_id: str, known: bytes = b"", version: int = 0) -> Stored | None:
        asked = partition_of(match_id), match_id, known, version, ENTRIES_WITH_A_LOAD
        found = await self._call(_LOAD, *asked, 0)
        if found and found[0] != known and self._survey.replicas_needed(self.shards.primary(self.due_keys[asked[0]])):
            # Were this commit shown and then lost, a card that it dealt could go to someone else.
            found = await self._call(_LOAD, *asked, 1, durable=True)
        return None if found is None else Stored(*found)

    async def read_log(self, match_id: str, first: int, last: int) -> list[bytes]:
        return list(await self._call(_READ_LOG, partition_of(match_id), match_id, first, last))

    async def commit(self, commit: Commit) -> int | None:
        match_id, parent_id, commit_id, snapshot, version, entries, status, due_in, ttl, invite, writes, *_ = commit
        script = _COMMIT_WHEN_FULL if commit.even_if_full else _COMMIT
        times = ("" if due_in is None else due_in, "" if ttl is None else ttl)
        arguments = (
            match_id,
            parent_id,
            commit_id,
            snapshot,
            version,
            status,
            *times,
            invite,
            commit.log_of,
            len(entries),
            *entries,
        )
        if (topic := "match:" + match_id) in self._last_commits:
            self._last_commits[topic] = commit_id
        made = 0
        try:
            made = await self._call(script, partition_of(match_id), *arguments, *words_of(writes), durable=True)
            return int(made) or None
        finally:
            if not made and topic in self._last_commits:  # it may yet be made, and then Redis's word of it is needed
                self._last_commits[topic] = b""
            self.tell(topic, commit_id if made else b"")

    async def renew(self, match_id: str, ttl: int) -> int | None:
        return int(await self._call(_RENEW, partition_of(match_id), match_id, ttl)) or None

    async def delete(self, match_id: str, only_at: bytes = b"", writes: Sequence[Write] = ()) -> bool:
        return bool(
            await self._call(_DELETE, partition_of(match_id), match_id, only_at, *words_of(writes), durable=True)
        )

    async def find_invite(self, partition: int, invite: str) -> str | None:
        found = await self._call(_FIND_INVITE, partition, invite)
        return None if found is None else str(found.decode())

    async def take_due(self, limit: int) -> list[str]:
        return await self._sweeps.take_due(limit)

    async def list_by_status(self, status: str, after: Listed, limit: int) -> list[Listed]:
        found: list[Listed] = []
        times: list[int] = []
        for read_at, pairs in await self.runner.call_everywhere(_LIST_BY_STATUS, status.encode(), after.since, limit):
            times.append(read_at)
            found += map(Listed, map(int, pairs[1::2]), map(bytes.decode, pairs[::2]))
        began = min(times)
        return heapq.nsmallest(limit, (entry for entry in found if after < entry and entry.since < began))

    async def count_by_status(self) -> dict[str, int]:
        return {each: sum(await self.runner.call_everywhere(_COUNT_BY_STATUS, each.encode())) for each in STATUSES}

    def _call(self, script: Script, partition: int, *arguments: Any, durable: bool = False) -> Awaitable[Any]:
        return self.runner.call(script, self.due_keys[partition], *arguments, durable=durable)

    async def _keep_locating(self) -> None:
        """A primary that has been replaced may go on answering, or may say nothing at all."""
        while True:
            await asyncio.sleep(_RELOCATE_SECONDS)
            with contextlib.suppress(*FAILURES):
                await self.shards.locate()

    # Hearing from other instances

    def _set_listening(self, topic: str, listening: bool) -> None:
        if listening:
            self._last_commits[topic] = b""
        else:
            del self._last_commits[topic]
        key = self.due_keys[partition_of(topic.partition(":")[2])]
        with contextlib.suppress(*FAILURES):  # with no primary known, finding one subscribes again
            address = self.shards.primary(key)
            if address not in self._subscribers:
                self._subscribers[address] = Subscriber(
                    self.shards.new_connection(address), self._heard, self._supervisor
                )
            self._subscribers[address].set_wanted(key.removesuffix(b"due") + topic.encode(), listening)

    def _heard(self, channel: bytes, message: bytes) -> None:
        topic = channel.partition(b"}:")[2].decode()
        if not message or message != self._last_commits.get(topic):  # its own commit has woken them already
            self.tell(topic, message)

    def _resubscribe(self) -> None:
        while self._subscribers:
            self._subscribers.popitem()[1].task.cancel()
        for topic in self._listeners:
            self._set_listening(topic, True)
