"""A queue in which no party can hold up the others, by self-clocked fair queueing.

Each job is tagged with the work that its party will have had once it is done, and the lowest tag goes next.
So a party with much in the queue waits behind one with little, and a small job passes a large one.
"""

import asyncio
import heapq
import itertools
import time
from collections import Counter, OrderedDict
from collections.abc import Hashable

Ticket = asyncio.Future[bool]
"""True once it is called. False if it was turned away."""


class FairQueue:
    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Ticket]] = []
        self._order = itertools.count()
        self._waiting: OrderedDict[Ticket, tuple[Hashable, float]] = OrderedDict()  # oldest first
        self._jobs: Counter[Hashable] = Counter()
        self._last_tags: dict[Hashable, float] = {}
        self._clock = 0.0

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def delay(self) -> float:
        """How long the oldest job has waited."""
        return time.monotonic() - next(iter(self._waiting.values()))[1] if self._waiting else 0

    def backlog_of(self, party: Hashable) -> float:
        """The cost of the party's jobs that are waiting."""
        return max(0, self._last_tags.get(party, 0) - self._clock)

    def has_others_than(self, party: Hashable) -> bool:
        return len(self._jobs) > (party in self._jobs)

    def join(self, party: Hashable, cost: float) -> Ticket:
        ticket: Ticket = asyncio.get_running_loop().create_future()
        tag = self._last_tags[party] = self._clock + self.backlog_of(party) + cost
        heapq.heappush(self._heap, (tag, next(self._order), ticket))
        self._waiting[ticket] = party, time.monotonic()
        self._jobs[party] += 1
        ticket.add_done_callback(self._remove)
        return ticket

    def call_next(self) -> bool:
        """False if nobody is waiting."""
        while self._heap:
            tag, _, ticket = heapq.heappop(self._heap)
            if not ticket.done():
                self._clock = tag
                ticket.set_result(True)
                self._remove(ticket)
                return True
        return False

    def turn_away_oldest(self) -> None:
        ticket = next(iter(self._waiting))
        if not ticket.done():
            ticket.set_result(False)
        self._remove(ticket)

    def _remove(self, ticket: Ticket) -> None:
        if (entry := self._waiting.pop(ticket, None)) is None:
            return
        party = entry[0]
        self._jobs[party] -= 1
        if not self._jobs[party]:
            del self._jobs[party], self._last_tags[party]
        if len(self._heap) > 2 * len(self._waiting) + 100:
            self._heap = sorted(job for job in self._heap if not job[2].done())


class FairSemaphore:
    def __init__(self, places: int) -> None:
        self.queue = FairQueue()
        self._free = places

    @property
    def taken(self) -> bool:
        return not self._free

    async def acquire(self, party: Hashable, cost: float) -> None:
        if self._free:
            self._free -= 1
            return
        ticket = self.queue.join(party, cost)
        try:
            await ticket
        except asyncio.CancelledError:
            if not ticket.cancelled():  # it was called, but too late
                self.release()
            raise

    def release(self) -> None:
        self._free += not self.queue.call_next()
