"""Lets HTTP requests through one at a time, so that a flood of them leaves the event loop free for other work.

Otherwise a turn of the loop would serve every request that had come, and a gRPC call, which takes several turns,
would wait for several such floods.
"""

import asyncio
from collections.abc import Hashable

from cardtable.service.fair_queue import FairQueue
from cardtable.service.rpc.dispatcher import LONGEST_QUEUE_SECONDS

_REFUSALS_IN_A_TURN = 4
_SMALL_SHARE = 16


class Turnstile:
    def __init__(self) -> None:
        self._queue = FairQueue()
        self._turning = False

    @property
    def jammed(self) -> bool:
        return self._queue.delay > LONGEST_QUEUE_SECONDS / 2

    def is_flooded_by(self, party: Hashable) -> bool:
        return self._queue.backlog_of(party) > _SMALL_SHARE

    async def enter(self, party: Hashable) -> bool:
        """False if the request has waited too long, and should be refused."""
        if not self._turning:
            self._turning = True
            asyncio.get_running_loop().call_soon(self._turn)
            return True
        return await self._queue.join(party, 1)

    def _turn(self) -> None:
        self._turning = self._queue.call_next()
        for _ in range(_REFUSALS_IN_A_TURN):
            if self._queue.delay <= LONGEST_QUEUE_SECONDS:
                break
            self._queue.turn_away_oldest()
        if self._turning:
            asyncio.get_running_loop().call_soon(self._turn)
