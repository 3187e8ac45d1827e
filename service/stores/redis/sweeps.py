"""Looks through every partition for matches that are due. Each look also shows that moves could be made just then."""

import asyncio
import logging
from collections.abc import Callable

from redis import exceptions as redis_errors

from cardtable.service import metrics
from cardtable.service.logs import log
from cardtable.service.stores import base
from cardtable.service.stores.redis.diagnosis import explain
from cardtable.service.stores.redis.runner import Runner, Script
from cardtable.service.stores.redis.shards import FAILURES, Shards
from cardtable.service.stores.redis.url import Address
from cardtable.wire.errors import ServiceError

_TAKE_DUE = Script("take_due", each_key=True)
_TAKE_DUE_WHEN_FULL = Script("take_due", each_key=True, allow_oom=True)
_STRAGGLER_SECONDS = 0.1


class Sweeps:
    """A primary that is slow to answer does not hold up the next look at the others, which would stop their clocks."""

    def __init__(self, shards: Shards, runner: Runner, note_jobs: Callable[[bytes], None]) -> None:
        self._shards, self._runner, self._note_jobs = shards, runner, note_jobs
        self._counted_at: dict[bytes, int] = {}
        self._looks: dict[Address, asyncio.Task[list[str] | Exception]] = {}
        self._unconfirmed: set[Address] = set()
        self.time_lost: dict[bytes, int] = {}
        """By a partition's key."""

    async def take_due(self, limit: int) -> list[str]:
        try:
            groups = self._shards.by_primary()
        except FAILURES as error:
            raise explain(error) from error
        for address, keys in groups.items():
            if address not in self._looks:
                self._looks[address] = asyncio.create_task(self._look(address, keys, -(-limit // base.PARTITIONS)))
        outcomes: list[list[str] | Exception] = []
        while self._looks and not any(isinstance(outcome, list) for outcome in outcomes):
            await asyncio.wait(self._looks.values(), return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait(self._looks.values(), timeout=_STRAGGLER_SECONDS)
            outcomes += [self._looks.pop(address).result() for address, look in [*self._looks.items()] if look.done()]
        if all(isinstance(outcome, Exception) for outcome in outcomes):
            raise explain(outcomes[0])  # type: ignore[arg-type]
        return [match_id for outcome in outcomes if isinstance(outcome, list) for match_id in outcome]

    def is_behind(self, key: bytes) -> bool:
        """By Redis's clock, so that a step of that clock shows too."""
        return self._runner.now() - self._counted_at.get(key, 0) > base.LONGEST_GAP_MS

    async def catch_up(self, key: bytes) -> None:
        for _ in range(2):  # the first look may only show that the replicas are back
            if not self.is_behind(key):
                return
            try:
                outcome = await self._look(address := self._shards.primary(key), [key], 0)
            except FAILURES as error:
                outcome = error
            if isinstance(outcome, Exception):
                raise explain(outcome)
            if address in self._unconfirmed:
                raise ServiceError("STORE_UNAVAILABLE", "too few Redis replicas are confirming writes: resend")

    async def close(self) -> None:
        for look in self._looks.values():
            look.cancel()
        await asyncio.gather(*self._looks.values(), return_exceptions=True)

    async def _look(self, address: Address, keys: list[bytes], limit: int) -> list[str] | Exception:
        """While Redis is full, or too few replicas confirm a write, moves are refused, and so it is an outage."""
        was_confirmed = address not in self._unconfirmed
        takes_moves = int(was_confirmed)
        timing = base.LEASE_MS, base.LONGEST_LEASE_MS, base.LONGEST_GAP_MS, base.TIME_TO_RESEND_MS
        replies, confirmed = await self._runner.call_each(
            _TAKE_DUE, address, keys, takes_moves, limit, *timing, durable=True
        )
        if any(isinstance(reply, redis_errors.OutOfMemoryError) for reply in replies):
            takes_moves = 0
            replies, confirmed = await self._runner.call_each(
                _TAKE_DUE_WHEN_FULL, address, keys, takes_moves, limit, *timing, durable=True
            )
        if not any(isinstance(reply, list) for reply in replies):
            failure: Exception = replies[0]
            return failure
        if confirmed and not was_confirmed:
            log(logging.INFO, "Redis's replicas are confirming changes again")
        elif was_confirmed and not confirmed:
            log(logging.ERROR, "too few of Redis's replicas are confirming changes, so changes are refused")
        (self._unconfirmed.discard if confirmed else self._unconfirmed.add)(address)
        taken = []
        for key, reply in zip(keys, replies, strict=True):
            if isinstance(reply, list):
                looked_at, self.time_lost[key], expired, match_ids, has_jobs = reply
                if takes_moves:
                    self._counted_at[key] = looked_at
                if has_jobs:
                    self._note_jobs(key)
                metrics.EXPIRED.inc(expired)
                taken += [match_id.decode() for match_id in match_ids]
        metrics.TIME_LOST.set(max(self.time_lost.values(), default=0) / 1000)
        return taken
