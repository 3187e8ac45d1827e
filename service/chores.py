"""Work for a call that is too long for the event loop: reading a large request, or replaying much of a match.

It is Python, so even on a thread it slows the loop. Hence one chore runs at a time, and a rest follows it.
"""

import asyncio
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cardtable.service.fair_queue import FairSemaphore
from cardtable.wire.errors import ServiceError

_T = TypeVar("_T")

_SHORT_SECONDS = 0.001
_REST_FOR_WORK = 3  # so chores get a quarter of a core at the most
_LONGEST_BACKLOG_SECONDS = 0.5
_LONGEST_QUEUE = 100  # and as many again from parties that have nothing in it


class Chores:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "chores")
        self._turns = FairSemaphore(1)

    async def run(self, party: Hashable, seconds: float, work: Callable[[], _T]) -> _T:
        """`seconds` is about the most that `work` could take. If that is short, it is done here and now."""
        if seconds < _SHORT_SECONDS:
            return work()
        queue = self._turns.queue
        backlog = queue.backlog_of(party)
        if len(queue) >= (_LONGEST_QUEUE if backlog else 2 * _LONGEST_QUEUE) or backlog > _LONGEST_BACKLOG_SECONDS:
            raise ServiceError("OVERLOADED", "too many large requests and replies are waiting", retry_after=1)
        await self._turns.acquire(party, seconds)
        loop = asyncio.get_running_loop()

        def timed() -> _T:
            began = time.thread_time()
            try:
                return work()
            finally:
                rest = _REST_FOR_WORK * (time.thread_time() - began)
                loop.call_soon_threadsafe(loop.call_later, rest, self._turns.release)

        return await asyncio.shield(loop.run_in_executor(self._pool, timed))  # it must run, to pass the turn on

    def close(self) -> None:
        self._pool.shutdown()
