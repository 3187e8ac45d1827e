"""Matches in Redis. Each operation is one Lua script, in scripts/."""

import asyncio
import contextlib
import hashlib
import heapq
import time
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from redis import exceptions as redis_errors

from cardtable.service.stores.base import (
    LEASE_MS,
    LONGEST_LEASE_MS,
    PARTITIONS,
    Commit,
    Listed,
    Store,
    Stored,
    partition_of,
)
from cardtable.service.stores.redis.batches import Batches
from cardtable.service.stores.redis.diagnosis import explain, risks
from cardtable.service.stores.redis.shards import FAILURES, Command, Shards
from cardtable.service.stores.redis.subscriber import Subscriber
from cardtable.service.stores.redis.url import Address, parse_url
from cardtable.wire.errors import ServiceError

_REPLICA_WAIT_MS = 1000
_RELOCATE_SECONDS = 1
_WORTH_A_SECOND_TRY = (
    redis_errors.ConnectionError,
    redis_errors.MovedError,
    redis_errors.ReadOnlyError,
    ConnectionError,
)


class _Script:
    def __init__(self, name: str) -> None:
        folder = files("cardtable.service.stores.redis") / "scripts"
        flags, _, body = (folder / f"{name}.lua").read_text().partition("\n")
        self.text = "\n".join([flags, (folder / "prelude.lua").read_text(), body])
        self.sha = hashlib.sha1(self.text.encode(), usedforsecurity=False).hexdigest()


_COMMIT, _LOAD, _READ_LOG, _RENEW, _DELETE, _FIND_INVITE, _TAKE_DUE, _LIST_BY_STATUS = map(
    _Script, ("commit", "load", "read_log", "renew", "delete", "find_invite", "take_due", "list_by_status")
)


class RedisStore(Store):
    def __init__(self, url: str, *, prefix: str = "cardtable", replicas: int = 0) -> None:
        """A write is acknowledged once `replicas` replicas have it."""
        super().__init__()
        self._partitions = [f"{prefix}:{{{number}}}:due".encode() for number in range(PARTITIONS)]
        self._shards = Shards(parse_url(url), self._partitions, self._resubscribe)
        self._batches = Batches(self._shards)
        self._confirmed = Batches(self._shards, [("WAIT", replicas, _REPLICA_WAIT_MS)]) if replicas else self._batches
        self._replicas = replicas
        self._subscribers: dict[Address, Subscriber] = {}
        self._last_commits: dict[str, bytes] = {}
        self._clock_offset = time.time() - time.monotonic()
        self._relocating: asyncio.Task[None] | None = None

    async def open(self) -> list[str]:
        self._relocating = self._relocating or asyncio.create_task(self._keep_locating())
        try:
            await self._shards.locate()
            reports = [await self._shards.run(primary, [("INFO",)]) for primary in self._shards.by_primary()]
        except FAILURES as error:
            raise explain(error) from error
        warnings = list(dict.fromkeys(risk for [report] in reports for risk in risks(report, self._replicas)))
        await self.load("")  # shows that scripts may run, and sets the clock
        return warnings

    async def close(self) -> None:
        tasks = [subscriber.task for subscriber in self._subscribers.values()]
        tasks += [self._relocating] if self._relocating else []
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for closing in (self._batches, self._confirmed, self._shards):
            await closing.close()

    def now(self) -> int:
        return int((time.monotonic() + self._clock_offset) * 1000)

    async def load(self, match_id: str, known: bytes = b"") -> Stored | None:
        found = await self._call(_LOAD, partition_of(match_id), match_id, 0)
        if self._replicas and found and found[0] != known:
            # Were this commit shown and then lost, a card that it dealt could go to someone else.
            found = await self._call(_LOAD, partition_of(match_id), match_id, 1, durable=True)
        return None if found is None else Stored(*found)

    async def read_log(self, match_id: str, first: int, last: int) -> list[bytes]:
        return list(await self._call(_READ_LOG, partition_of(match_id), match_id, first, last))

    async def commit(self, commit: Commit) -> int | None:
        match_id = commit.match_id
        arguments = ["" if value is None else value for value in commit]
        if match_id in self._last_commits:
            self._last_commits[match_id] = commit.commit_id
        try:
            return int(await self._call(_COMMIT, partition_of(match_id), *arguments, durable=True)) or None
        finally:
            self.wake(match_id)

    async def renew(self, match_id: str, ttl: int) -> int | None:
        return int(await self._call(_RENEW, partition_of(match_id), match_id, ttl)) or None

    async def delete(self, match_id: str) -> None:
        await self._call(_DELETE, partition_of(match_id), match_id, durable=True)

    async def find_invite(self, partition: int, invite: str) -> str | None:
        found = await self._call(_FIND_INVITE, partition, invite)
        return None if found is None else str(found.decode())

    async def take_due(self, limit: int) -> list[str]:
        replies = await self._call_everywhere(_TAKE_DUE, -(-limit // PARTITIONS), LEASE_MS, LONGEST_LEASE_MS)
        if not any(isinstance(reply, list | redis_errors.OutOfMemoryError) for reply in replies):
            raise explain(replies[0])
        return [match_id.decode() for reply in replies if isinstance(reply, list) for match_id in reply]

    async def list_by_status(self, status: str, after: Listed, limit: int) -> list[Listed]:
        found: list[Listed] = []
        times: list[int] = []
        for reply in await self._call_everywhere(_LIST_BY_STATUS, status, after.since, limit):
            if isinstance(reply, Exception):
                raise explain(reply)
            read_at, pairs = reply
            times.append(read_at)
            found += map(Listed, map(int, pairs[1::2]), map(bytes.decode, pairs[::2]))
        began = min(times)
        return heapq.nsmallest(limit, (entry for entry in found if after < entry and entry.since < began))

    # Running scripts

    async def _call(self, script: _Script, partition: int, *arguments: Any, durable: bool = False) -> Any:
        key = self._partitions[partition]
        try:
            try:
                return await self._try(script, key, arguments, durable)
            except _WORTH_A_SECOND_TRY:
                await self._shards.locate()
                return await self._try(script, key, arguments, durable)
        except FAILURES as error:
            raise explain(error) from error

    async def _try(self, script: _Script, key: bytes, arguments: Sequence[Any], durable: bool) -> Any:
        batches = self._confirmed if durable else self._batches
        address = self._shards.primary(key)
        reply, *confirmed = await batches.run(address, ("EVALSHA", script.sha, 1, key, *arguments))
        if isinstance(reply, redis_errors.NoScriptError):
            reply, *confirmed = await batches.run(address, ("EVAL", script.text, 1, key, *arguments))
        # While a partition's slot is being moved its keys are on two nodes, so there is no following an ASK.
        if isinstance(reply, Exception):
            raise reply
        if confirmed and reply[1] and (isinstance(confirmed[0], Exception) or confirmed[0] < self._replicas):
            raise ServiceError("STORE_UNAVAILABLE", "too few Redis replicas confirmed the write in time: resend")
        return self._unwrap(reply)

    async def _call_everywhere(self, script: _Script, *arguments: Any) -> list[Any]:
        """A result or an exception for each partition, so that a primary that is down does not stop the others."""

        async def on_primary(address: Address, keys: list[bytes]) -> list[Any]:
            commands: list[Command] = [("EVALSHA", script.sha, 1, key, *arguments) for key in keys]
            try:
                replies = await self._shards.run(address, commands)
                if any(isinstance(reply, redis_errors.NoScriptError) for reply in replies):
                    _, *replies = await self._shards.run(address, [("SCRIPT", "LOAD", script.text), *commands])
            except FAILURES as error:
                return [error]
            return [reply if isinstance(reply, Exception) else self._unwrap(reply) for reply in replies]

        try:
            groups = self._shards.by_primary()
        except FAILURES as error:
            return [error]
        batches = await asyncio.gather(*(on_primary(*group) for group in groups.items()))
        return [reply for batch in batches for reply in batch]

    def _unwrap(self, reply: list[Any]) -> Any:
        """Every script returns Redis's time, and then its result."""
        self._clock_offset = reply[0] / 1000 - time.monotonic()
        return reply[1]

    async def _keep_locating(self) -> None:
        """A primary that has been replaced may go on answering, or may say nothing at all."""
        while True:
            await asyncio.sleep(_RELOCATE_SECONDS)
            with contextlib.suppress(*FAILURES):
                await self._shards.locate()

    # Hearing of commits

    def _set_listening(self, match_id: str, listening: bool) -> None:
        if listening:
            self._last_commits[match_id] = b""
        else:
            del self._last_commits[match_id]
        key = self._partitions[partition_of(match_id)]
        with contextlib.suppress(*FAILURES):  # with no primary known, finding one subscribes again
            address = self._shards.primary(key)
            if address not in self._subscribers:
                self._subscribers[address] = Subscriber(self._shards.new_connection(address), self._heard)
            self._subscribers[address].set_wanted(key.removesuffix(b"due") + b"match:" + match_id.encode(), listening)

    def _heard(self, channel: bytes, commit_id: bytes) -> None:
        match_id = channel.rpartition(b":")[2].decode()
        if not commit_id or commit_id != self._last_commits.get(match_id):  # its own commit has woken them already
            self.wake(match_id)

    def _resubscribe(self) -> None:
        while self._subscribers:
            self._subscribers.popitem()[1].task.cancel()
        for match_id in self._watchers:
            self._set_listening(match_id, True)
