"""Threads for searches, in lanes, so that one kind of work cannot starve another."""

import asyncio
import contextlib
import math
import os
import sys
import time
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from cardtable.ai.search.stop import Stop
from cardtable.service import metrics
from cardtable.service.overload.fair_queue import FairSemaphore

_T = TypeVar("_T")

_LAG_SECONDS = 1.0
_SLICE_SECONDS = 0.25
_LOOK_SECONDS = 0.05


def _yield_to_other_threads(niceness: int) -> None:
    if sys.platform == "linux":  # elsewhere, niceness is the whole process's
        with contextlib.suppress(OSError):
            os.nice(niceness)


class Lane:
    def __init__(
        self, name: str, threads: int, *, longest_queue: float = math.inf, niceness: int = 0, cuts: bool = False
    ) -> None:
        """If it `cuts`, a search that has had its slice of time is stopped once another tenant is waiting."""
        self._pool = ThreadPoolExecutor(threads, name, _yield_to_other_threads, (niceness,))
        self._turns = FairSemaphore(threads)
        self.queue = self._turns.queue
        self.longest_queue, self._cuts = longest_queue, cuts
        self._wait_seconds = metrics.SEARCH_WAIT_SECONDS.labels(name)
        self._cut = metrics.SEARCHES_CUT.labels(name)

    @property
    def busy(self) -> bool:
        return self._turns.taken

    @property
    def full(self) -> bool:
        return len(self.queue) >= self.longest_queue

    @property
    def lagging(self) -> bool:
        """Whether the lane should be given no work that can be refused."""
        return self.full or self.queue.delay > _LAG_SECONDS

    @asynccontextmanager
    async def turn(self, tenant: Hashable, turns: float = 1) -> AsyncIterator[float]:
        """Wait for a thread. Gives how long that took.

        Holding the turn through other work keeps that work in step too.
        """
        queued_at = time.monotonic()
        await self._turns.acquire(tenant, turns)
        try:
            self._wait_seconds.observe(waited := time.monotonic() - queued_at)
            yield waited
        finally:
            self._turns.release()

    async def run(self, tenant: Hashable, search: Callable[[Stop], _T], stop: Stop) -> _T:
        """Run a search, within a `turn`. If the caller is cancelled, the search stops."""
        searching = asyncio.get_running_loop().run_in_executor(self._pool, search, stop)
        self._look_later(_SLICE_SECONDS, tenant, searching, stop)
        try:
            return await searching
        finally:
            stop.request()

    def _look_later(self, seconds: float, tenant: Hashable, searching: asyncio.Future[_T], stop: Stop) -> None:
        def look() -> None:
            if searching.done():
                return
            if self.queue.has_others_than(tenant):
                self._cut.inc()
                stop.request()
            else:
                self._look_later(_LOOK_SECONDS, tenant, searching, stop)

        if self._cuts:
            searching.get_loop().call_later(seconds, look)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


class Searches:
    def __init__(self, threads: int, most_calls: int) -> None:
        self.opponents = Lane("opponents", threads, cuts=True)
        """Bots that a person is waiting for. They think less as it fills."""
        self.rated = Lane("rated", threads)
        """The same in rated matches, where a bot must play at the level that its rating stands for."""
        self.seeded = Lane("seeded", threads, longest_queue=200 * threads)
        """The same in matches with a bot_seed, whose moves must not depend on the load."""
        # A search holds a call open, so in each of these two, those running and those queued get an eighth at most.
        share = max(1, most_calls // 8)
        analysis_lane = partial(Lane, threads=min(threads, share), longest_queue=min(64 * threads, share), cuts=True)
        self.analysis = analysis_lane("analysis", niceness=10)
        """Hints of about the usual budget."""
        self.long_analysis = analysis_lane("long_analysis", niceness=15)
        """Reviews, and hints of a large budget."""
        self.bots_only = Lane("bots_only", max(1, threads // 2), longest_queue=200 * threads, niceness=10)
        """Play that nobody attends: there is no person, or each let their last turn run out."""

    def close(self) -> None:
        for lane in (self.opponents, self.rated, self.seeded, self.analysis, self.long_analysis, self.bots_only):
            lane.close()
