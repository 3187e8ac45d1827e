"""Runs the Lua scripts in scripts/, each on the primary that holds its partition."""

import asyncio
import hashlib
import time
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any

from redis import exceptions as redis_errors

from cardtable.service.stores.redis.batches import Batches
from cardtable.service.stores.redis.connections import Command
from cardtable.service.stores.redis.diagnosis import explain
from cardtable.service.stores.redis.shards import FAILURES, Shards
from cardtable.service.stores.redis.url import Address
from cardtable.wire.errors import ServiceError

_PACKAGE = "cardtable.service.stores.redis"
_REPLICA_WAIT_MS = 1000
_WORTH_A_SECOND_TRY = (
    redis_errors.ConnectionError,
    redis_errors.MovedError,
    redis_errors.ReadOnlyError,
    ConnectionError,
)


class Script:
    def __init__(
        self, name: str, *libraries: str, allow_oom: bool = False, each_key: bool = False, package: str = _PACKAGE
    ) -> None:
        """With `each_key`, it is for `call_each`. It is in the scripts/ of `package`."""
        folder = files(_PACKAGE) / "scripts"
        flags, _, body = (files(package) / "scripts" / f"{name}.lua").read_text().partition("\n")
        shared = [(folder / f"{library}.lua").read_text() for library in ("prelude", *libraries)]
        parts = [*shared, body]
        if each_key:
            parts = ["local function on(KEYS)", *parts, "end", (folder / "each_key.lua").read_text()]
        self.text = "\n".join(["#!lua flags=allow-oom" if allow_oom else flags, *parts])
        self.sha = hashlib.sha1(self.text.encode(), usedforsecurity=False).hexdigest()


class Runner:
    def __init__(self, shards: Shards, replicas_needed: Callable[[Address], int]) -> None:
        self._shards, self._replicas_needed = shards, replicas_needed
        self._batches: dict[int, Batches] = {}  # by the replicas that they wait for
        self._clock_offset = time.time() - time.monotonic()

    def now(self) -> int:
        return int((time.monotonic() + self._clock_offset) * 1000)

    async def close(self) -> None:
        for batches in [*self._batches.values()]:
            await batches.close()

    async def call(self, script: Script, key: bytes, *arguments: Any, durable: bool = False) -> Any:
        """A `durable` call succeeds only once the replicas have it."""
        try:
            try:
                return await self._try(script, key, arguments, durable)
            except _WORTH_A_SECOND_TRY:
                await self._shards.locate()
                return await self._try(script, key, arguments, durable)
        except FAILURES as error:
            raise explain(error) from error

    async def call_each(
        self, script: Script, address: Address, keys: Sequence[bytes], *arguments: Any, durable: bool = False
    ) -> tuple[list[Any], bool]:
        """A result or an exception for each key, and whether the replicas, if they had to, confirmed it all."""
        groups = [[key] for key in keys] if self._shards.is_cluster else [keys]  # there, a script has one slot
        commands: list[Command] = [("EVALSHA", script.sha, len(group), *group, *arguments) for group in groups]
        replicas = self._replicas_needed(address) if durable else 0
        commands += _wait_for(replicas)
        try:
            replies = await self._shards.run(address, commands)
            if any(isinstance(reply, redis_errors.NoScriptError) for reply in replies):
                _, *replies = await self._shards.run(address, [("SCRIPT", "LOAD", script.text), *commands])
        except FAILURES as error:
            return [error] * len(keys), False
        results = [each for group, reply in zip(groups, replies, strict=False) for each in self._spread(reply, group)]
        return results, _is_confirmed(replies[len(groups) :], replicas)

    async def call_everywhere(self, script: Script, suffix: bytes, *arguments: Any) -> list[Any]:
        """On one key of each partition, in no set order. It follows a key whose slot is being moved."""

        async def on_primary(address: Address, partitions: list[bytes]) -> list[Any]:
            keys = [due_key.removesuffix(b"due") + suffix for due_key in partitions]
            results, _ = await self.call_each(script, address, keys, *arguments)
            for place, (key, result) in enumerate(zip(keys, results, strict=True)):
                if isinstance(result, redis_errors.AskError):  # MovedError is one too
                    asking: list[Command] = [("ASKING",), ("EVAL", script.text, 1, key, *arguments)]
                    _, reply = await self._shards.run((result.host or address[0], result.port), asking)
                    result = results[place] = self._spread(reply, [key])[0]
                if isinstance(result, Exception):
                    raise result
            return results

        try:
            batches = await asyncio.gather(*(on_primary(*group) for group in self._shards.by_primary().items()))
        except FAILURES as error:
            raise explain(error) from error
        return [result for batch in batches for result in batch]

    async def _try(self, script: Script, key: bytes, arguments: Sequence[Any], durable: bool) -> Any:
        address = self._shards.primary(key)
        replicas = self._replicas_needed(address) if durable else 0
        if (batches := self._batches.get(replicas)) is None:
            batches = self._batches[replicas] = Batches(self._shards, _wait_for(replicas))
        reply, *confirmed = await batches.run(address, ("EVALSHA", script.sha, 1, key, *arguments))
        if isinstance(reply, redis_errors.NoScriptError):
            reply, *confirmed = await batches.run(address, ("EVAL", script.text, 1, key, *arguments))
        # While a partition's slot is being moved its keys are on two nodes, so there is no following an ASK.
        if isinstance(reply, Exception):
            raise reply
        if confirmed and reply[1] and not _is_confirmed(confirmed, replicas):
            raise ServiceError("STORE_UNAVAILABLE", "too few Redis replicas confirmed the write in time: resend")
        return self._unwrap(reply)

    def _spread(self, reply: list[Any] | Exception, keys: Sequence[bytes]) -> list[Any]:
        if isinstance(reply, Exception):
            return [reply] * len(keys)
        return [each if isinstance(each, Exception) else self._unwrap(each) for each in reply]

    def _unwrap(self, reply: list[Any]) -> Any:
        """Every script returns Redis's time, and then its result."""
        self._clock_offset = reply[0] / 1000 - time.monotonic()
        return reply[1]


def _wait_for(replicas: int) -> list[Command]:
    return [("WAIT", replicas, _REPLICA_WAIT_MS)] if replicas else []


def _is_confirmed(waits: Sequence[Any], replicas: int) -> bool:
    return all(isinstance(count, int) and count >= replicas for count in waits)
