"""Threads for searches, in lanes, so that one kind of work cannot starve another."""

import asyncio
import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cardtable.ai.search import Stop
from cardtable.service import metrics

_T = TypeVar("_T")

_LAG_SECONDS = 1.0
_BACKGROUND_NICENESS = 10


def _yield_to_other_threads() -> None:
    if sys.platform == "linux":  # elsewhere, niceness is the whole process's
        with contextlib.suppress(OSError):
            os.nice(_BACKGROUND_NICENESS)


class Lane:
    def __init__(self, name: str, threads: int, *, queue_per_thread: int, background: bool) -> None:
        self._pool = ThreadPoolExecutor(threads, name, _yield_to_other_threads if background else None)
        self._longest_queue = threads * queue_per_thread
        self._queued: dict[Stop, float] = {}  # oldest first
        self._lock = threading.Lock()
        self._wait_seconds = metrics.SEARCH_WAIT_SECONDS.labels(name)

    @property
    def lagging(self) -> bool:
        """Whether the lane should be given no work that can be refused."""
        with self._lock:
            oldest = next(iter(self._queued.values()), None)
            full = len(self._queued) >= self._longest_queue
        return full or (oldest is not None and time.monotonic() - oldest > _LAG_SECONDS)

    async def run(self, search: Callable[[Stop], _T], stop: Stop) -> _T:
        """Run a search on one of the lane's threads. If the caller is cancelled, the search stops."""

        def job() -> _T:
            with self._lock:
                self._queued.pop(stop, None)
            self._wait_seconds.observe(time.monotonic() - queued_at)
            return search(stop)

        with self._lock:
            queued_at = self._queued[stop] = time.monotonic()
        try:
            return await asyncio.wrap_future(self._pool.submit(job))
        finally:
            stop.request()
            with self._lock:
                self._queued.pop(stop, None)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


class Searches:
    def __init__(self, threads: int) -> None:
        self.opponents = Lane("opponents", threads, queue_per_thread=1000, background=False)
        """Bots that a person is waiting for."""
        self.analysis = Lane("analysis", threads, queue_per_thread=64, background=True)
        self.bots_only = Lane("bots_only", max(1, threads // 2), queue_per_thread=200, background=True)

    def close(self) -> None:
        for lane in (self.opponents, self.analysis, self.bots_only):
            lane.close()
