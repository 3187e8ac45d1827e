"""Threads for searches, in lanes, so that one kind of work cannot starve another."""

import asyncio
import contextlib
import math
import os
import sys
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

from cardtable.ai.search.stop import Stop
from cardtable.service import metrics

_T = TypeVar("_T")

_LAG_SECONDS = 1.0
_BACKGROUND_NICENESS = 10


def _yield_to_other_threads() -> None:
    if sys.platform == "linux":  # elsewhere, niceness is the whole process's
        with contextlib.suppress(OSError):
            os.nice(_BACKGROUND_NICENESS)


class Lane:
    def __init__(self, name: str, threads: int, *, longest_queue: int, background: bool) -> None:
        self._pool = ThreadPoolExecutor(threads, name, _yield_to_other_threads if background else None)
        self._free = asyncio.Semaphore(threads)
        self._longest_queue = longest_queue
        self._queued: dict[object, float] = {}  # oldest first
        self._wait_seconds = metrics.SEARCH_WAIT_SECONDS.labels(name)

    @property
    def lagging(self) -> bool:
        """Whether the lane should be given no work that can be refused."""
        oldest = next(iter(self._queued.values()), math.inf)
        return len(self._queued) >= self._longest_queue or time.monotonic() - oldest > _LAG_SECONDS

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for one of the lane's threads. Holding it through other work keeps that work in step too."""
        ticket, queued_at = object(), time.monotonic()
        self._queued[ticket] = queued_at
        try:
            await self._free.acquire()
        finally:
            del self._queued[ticket]
        self._wait_seconds.observe(time.monotonic() - queued_at)
        try:
            yield
        finally:
            self._free.release()

    async def run(self, search: Callable[[Stop], _T], stop: Stop) -> _T:
        """Run a search, within a `turn`. If the caller is cancelled, the search stops."""
        try:
            return await asyncio.wrap_future(self._pool.submit(search, stop))
        finally:
            stop.request()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


class Searches:
    def __init__(self, threads: int, most_calls: int) -> None:
        self.opponents = Lane("opponents", threads, longest_queue=1000 * threads, background=False)
        """Bots that a person is waiting for."""
        # A search holds a call open, so those running and those queued each get a quarter of the calls at most.
        share = max(1, most_calls // 4)
        self.analysis = Lane("analysis", min(threads, share), longest_queue=min(64 * threads, share), background=True)
        self.bots_only = Lane("bots_only", max(1, threads // 2), longest_queue=200 * threads, background=True)

    def close(self) -> None:
        for lane in (self.opponents, self.analysis, self.bots_only):
            lane.close()
