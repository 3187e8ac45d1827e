"""Work for a call that is too long for the event loop: reading a large request, or replaying much of a match.

It is Python, so even on a thread it slows the loop. Hence one piece runs at a time, and a rest follows it.
Work whose length has no useful bound is done in slices, so that it gives way as it goes.
"""

import asyncio
import time
from collections.abc import Callable, Generator, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from cardtable.service.callers.buckets import Buckets
from cardtable.service.overload.fair_queue import FairSemaphore
from cardtable.wire.errors import ServiceError

_T = TypeVar("_T")

_SLICE_SECONDS = 0.001
_REST_FOR_WORK = 3  # so it gets a quarter of a core at the most
_LONGEST_QUEUE = 100  # and as many again from tenants that have nothing in it
_FORKS_A_SECOND, _FORKS_A_SECOND_IN_ALL = 10, 50  # beyond these, with half a second's burst, they wait
_REST_FOR_A_FORK_SECONDS = 0.015


class Offloader:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "offload")
        self._turns = FairSemaphore(1)
        self._forks = Buckets()

    async def run(self, tenant: Hashable, work: Callable[[], _T]) -> _T:
        await self._take_turn(tenant)
        loop = asyncio.get_running_loop()

        def timed() -> _T:
            began = time.thread_time()
            try:
                return work()
            finally:
                rest = _REST_FOR_WORK * (time.thread_time() - began)
                loop.call_soon_threadsafe(loop.call_later, rest, self._turns.release)

        return await asyncio.shield(loop.run_in_executor(self._pool, timed))  # it must run, to pass the turn on

    async def run_in_slices(self, tenant: Hashable, work: Generator[object, None, _T]) -> _T:
        """`work` yields wherever it can be put down. The first slice is done at once, and the rest queue."""
        result = _slice_of(work)
        while not result:
            result = await self.run(tenant, partial(_slice_of, work))
        return result[0]

    async def collect(self, tenant: Hashable, items: Iterable[_T]) -> list[_T]:
        """In slices."""
        return await self.run_in_slices(tenant, _listing(items))

    async def pace_fork(self, tenant: Hashable, asker: str) -> None:
        """Much of a fork has to be done on the loop. So when there have lately been many, it waits for a turn first."""
        rates = (asker, _FORKS_A_SECOND), (None, _FORKS_A_SECOND_IN_ALL)
        if any(self._forks.take(who, rate, rate / 2) for who, rate in rates):
            await self._take_turn(tenant)
            try:
                await asyncio.sleep(_REST_FOR_A_FORK_SECONDS)
            finally:
                self._turns.release()

    def close(self) -> None:
        self._pool.shutdown()

    async def _take_turn(self, tenant: Hashable) -> None:
        queue = self._turns.queue
        if len(queue) >= (_LONGEST_QUEUE if queue.backlog_of(tenant) else 2 * _LONGEST_QUEUE):
            raise ServiceError("OVERLOADED", "too many large requests and replies are waiting", retry_after=1)
        await self._turns.acquire(tenant)


def _listing(items: Iterable[_T]) -> Generator[None, None, list[_T]]:
    found = []
    for item in items:
        found.append(item)
        yield None
    return found


def _slice_of(work: Generator[object, None, _T]) -> tuple[_T] | None:
    """The result, if the work has ended."""
    ends_at = time.perf_counter() + _SLICE_SECONDS
    try:
        while time.perf_counter() < ends_at:
            next(work)
    except StopIteration as end:
        return (end.value,)
    return None
