"""Lets HTTP requests through one at a time, so that a flood of them leaves the event loop free for other work.

Otherwise a turn of the loop would serve every request that had come, and a gRPC call, which takes several turns,
would wait for several such floods.
"""

import asyncio
import time
from collections.abc import Hashable

from cardtable.service.overload.fair_queue import FairQueue

LONGEST_QUEUE_SECONDS = 0.5
_REFUSALS_IN_A_TURN = 4
_SMALL_SHARE = 16
_FREE_TURNS = 6  # of the loop, after each request, unless other work makes them long
_LONG_SECONDS = 0.005
_SMOOTHING = 0.02


class Turnstile:
    def __init__(self) -> None:
        self._queue = FairQueue()
        self._turning = False
        self._seconds_each = 0.0

    @property
    def jammed(self) -> bool:
        """Whether a request that joined now could expect a long wait."""
        return len(self._queue) * self._seconds_each > LONGEST_QUEUE_SECONDS / 2

    def is_flooded_by(self, tenant: Hashable) -> bool:
        return self._queue.backlog_of(tenant) > _SMALL_SHARE

    async def enter(self, tenant: Hashable) -> bool:
        """False if the request has waited too long, and should be refused."""
        if not self._turning:
            self._turning = True
            asyncio.get_running_loop().call_soon(self._turn, time.monotonic())
            return True
        return await self._queue.join(tenant)

    def _turn(self, began: float, free_turns: int = 0) -> None:
        loop, now = asyncio.get_running_loop(), time.monotonic()
        if free_turns and now - began < _LONG_SECONDS:
            loop.call_soon(self._turn, began, free_turns - 1)
            return
        self._seconds_each += _SMOOTHING * (min(now - began, _LONG_SECONDS) - self._seconds_each)
        self._turning = self._queue.call_next()
        for _ in range(_REFUSALS_IN_A_TURN):
            if self._queue.delay <= LONGEST_QUEUE_SECONDS:
                break
            self._queue.turn_away_oldest()
        if self._turning:
            loop.call_soon(self._turn, now, _FREE_TURNS)
