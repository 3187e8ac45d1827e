"""A partition's keyspace in Redis, where a ranking is a sorted set."""

from collections.abc import Sequence
from typing import Any

from cardtable.service.stores.keyspace import Drop, Guard, Holds, Keyspace, Lease, Publish, Put, Rank, Unrank, Write
from cardtable.service.stores.redis.runner import Runner, Script

_READ, _LEASE = Script("read_keys"), Script("lease")
_WRITE, _WRITE_WHEN_FULL = Script("write_keys", "steps"), Script("write_keys", "steps", allow_oom=True)


def words_of(steps: Sequence[Guard | Write]) -> list[str | bytes | float]:
    """As scripts/steps.lua reads them."""
    words: list[str | bytes | float] = []
    for step in steps:
        match step:
            case Holds(key, value):
                words += ("lacks", key, "", "", "") if value is None else ("holds", key, value, "", "")
            case Lease(key, member, score):
                words += ("scores", key, member, score, "")
            case Put(key, value, ttl):
                words += ("put", key, value, ttl, "")
            case Drop(key):
                words += ("drop", key, "", "", "")
            case Rank(key, member, score, only_if_ranked, unless_filled):
                words += ("rerank" if only_if_ranked else "rank", key, member, score, unless_filled)
            case Unrank(key, member):
                words += ("unrank", key, member, "", "")
            case Publish(topic, message):
                words += ("publish", topic, message, "", "")
    return words


class RedisKeyspace(Keyspace):
    def __init__(self, runner: Runner, partition: bytes) -> None:
        self._runner, self._partition = runner, partition

    async def get(self, *keys: str) -> list[bytes | None]:
        return await self._read("GET", keys)

    async def count(self, *keys: str) -> list[int]:
        return await self._read("ZCARD", keys)

    async def above(self, key: str, score: float, limit: int) -> list[tuple[str, float]]:
        return await self._by_score(key, limit, score, "+inf")

    async def below(self, key: str, score: float, limit: int) -> list[tuple[str, float]]:
        return await self._by_score(key, limit, f"({score}", "-inf", "REV")

    async def write(
        self, writes: Sequence[Write], guards: Sequence[Guard] = (), *, durable: bool = True, even_if_full: bool = False
    ) -> bool:
        needs_room = not even_if_full and any(isinstance(write, Put) for write in writes)
        script = _WRITE if needs_room else _WRITE_WHEN_FULL
        return bool(await self._runner.call(script, self._partition, *words_of([*guards, *writes]), durable=durable))

    async def lease(self, key: str, limit: int, ms: int) -> list[Lease]:
        until, members = await self._runner.call(_LEASE, self._partition, key, limit, ms)
        if members:  # what is about to be passed on must not be lost in a failover
            await self.confirm()
        return [Lease(key, member.decode(), until) for member in members]

    async def _by_score(self, key: str, limit: int, *bounds: str | float) -> list[tuple[str, float]]:
        [pairs] = await self._read("ZRANGE", [key], *bounds, "BYSCORE", "LIMIT", 0, limit, "WITHSCORES")
        return [(member.decode(), float(score)) for member, score in zip(pairs[::2], pairs[1::2], strict=True)]

    async def _read(self, command: str, keys: Sequence[str], *arguments: str | float) -> list[Any]:
        found: list[Any] = await self._runner.call(_READ, self._partition, command, len(keys), *keys, *arguments)
        return found
