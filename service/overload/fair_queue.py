"""A queue in which no tenant can hold up the others, by self-clocked fair queueing.

Each job is tagged with the turns that its tenant will have had once it is done, and the lowest tag goes next.
So a tenant with much in the queue waits behind one with little.
"""

import asyncio
import heapq
import itertools
import time
from collections import Counter, OrderedDict
from collections.abc import Hashable

Waiter = asyncio.Future[bool]
"""True once it is called. False if it was turned away."""


class FairQueue:
    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Waiter]] = []
        self._order = itertools.count()
        self._waiting: OrderedDict[Waiter, tuple[Hashable, float]] = OrderedDict()  # oldest first
        self._jobs: Counter[Hashable] = Counter()
        self._last_tags: dict[Hashable, float] = {}
        self._clock = 0.0

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def delay(self) -> float:
        """How long the oldest job has waited."""
        return time.monotonic() - next(iter(self._waiting.values()))[1] if self._waiting else 0

    def backlog_of(self, tenant: Hashable) -> float:
        """About how many of its jobs are waiting."""
        return max(0, self._last_tags.get(tenant, 0) - self._clock)

    def has_others_than(self, tenant: Hashable) -> bool:
        return len(self._jobs) > (tenant in self._jobs)

    def join(self, tenant: Hashable, turns: float = 1) -> Waiter:
        """A job that counts for fewer `turns` passes those that came just before it."""
        waiter: Waiter = asyncio.get_running_loop().create_future()
        tag = self._last_tags[tenant] = self._clock + self.backlog_of(tenant) + turns
        heapq.heappush(self._heap, (tag, next(self._order), waiter))
        self._waiting[waiter] = tenant, time.monotonic()
        self._jobs[tenant] += 1
        waiter.add_done_callback(self._remove)
        return waiter

    def call_next(self) -> bool:
        """False if nobody is waiting."""
        while self._heap:
            tag, _, waiter = heapq.heappop(self._heap)
            if not waiter.done():
                self._clock = tag
                waiter.set_result(True)
                self._remove(waiter)
                return True
        return False

    def turn_away_oldest(self) -> None:
        waiter = next(iter(self._waiting))
        if not waiter.done():
            waiter.set_result(False)
        self._remove(waiter)

    def _remove(self, waiter: Waiter) -> None:
        if (entry := self._waiting.pop(waiter, None)) is None:
            return
        tenant = entry[0]
        self._jobs[tenant] -= 1
        if not self._jobs[tenant]:
            del self._jobs[tenant], self._last_tags[tenant]
        if len(self._heap) > 2 * len(self._waiting) + 100:
            self._heap = sorted(job for job in self._heap if not job[2].done())


class FairSemaphore:
    def __init__(self, places: int) -> None:
        self.queue = FairQueue()
        self._free = places

    @property
    def taken(self) -> bool:
        return not self._free

    async def acquire(self, tenant: Hashable, turns: float = 1) -> None:
        if self._free:
            self._free -= 1
            return
        waiter = self.queue.join(tenant, turns)
        try:
            await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():  # it was called, but too late
                self.release()
            raise

    def release(self) -> None:
        self._free += not self.queue.call_next()
