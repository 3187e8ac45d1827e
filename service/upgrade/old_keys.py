"""The keys in which version 0.2 kept players, and what stops an instance of that version from changing them."""

from functools import partial

from cardtable.service.stores.base import partition_of
from cardtable.service.stores.keyspace import Drop, Holds
from cardtable.service.stores.redis.diagnosis import explain
from cardtable.service.stores.redis.keyspace import RedisKeyspace
from cardtable.service.stores.redis.runner import Script
from cardtable.service.stores.redis.shards import FAILURES
from cardtable.service.stores.redis.store import RedisStore

_script = partial(Script, package="cardtable.service.upgrade")
_SHUT_OUT, _FREEZE, _REMOVE = _script("shut_out", each_key=True), _script("freeze_player"), _script("remove_player")
_TOMBSTONE_MS = 86_400_000
_KEYS_IN_A_SCAN = 2000

Marks = dict[bytes, bytes]
"""For each partition in which an old instance has written, by its key: when that was noticed."""


class OldKeys:
    def __init__(self, store: RedisStore) -> None:
        self._shards, self._runner, self._due_keys = store.shards, store.runner, store.due_keys

    async def shut_out(self) -> Marks:
        return {key: mark for key, mark in await self._runner.call_everywhere(_SHUT_OUT, b"due") if mark}

    async def players(self) -> list[str]:
        """Their keys."""
        pattern = self._due_keys[0].partition(b"{")[0] + b"{*}:player:*"
        found: set[str] = set()
        try:
            for primary in self._shards.by_primary():
                cursor = b""
                while cursor != b"0":
                    scan = "SCAN", cursor or b"0", "MATCH", pattern, "COUNT", _KEYS_IN_A_SCAN
                    [reply] = await self._shards.run(primary, [scan])
                    if isinstance(reply, Exception):
                        raise reply
                    cursor, keys = reply
                    found.update(key.rpartition(b":")[2].decode() for key in keys)
        except FAILURES as error:
            raise explain(error) from error
        return sorted(found)

    async def freeze(self, player: str) -> bytes | None:
        """Gives the account, which cannot change from now on. None if it has been removed."""
        account: bytes | None = await self._runner.call(_FREEZE, self._partition_of(player), player, durable=True)
        return account

    async def remove(self, player: str) -> None:
        await self._runner.call(_REMOVE, self._partition_of(player), player, _TOMBSTONE_MS)

    async def clear(self, marks: Marks) -> None:
        """A mark that has been renewed meanwhile stays."""
        for key, mark in marks.items():
            await RedisKeyspace(self._runner, key).write([Drop("unmoved")], [Holds("unmoved", mark)])

    def _partition_of(self, player: str) -> bytes:
        return self._due_keys[partition_of(player)]
