"""The matches that this instance has lately seen, each as it was then."""

import heapq
import time
from collections import OrderedDict

from cardtable.service.matches.match import LiveMatch

_IDLE_SECONDS = 600


class MatchCache:
    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[str, tuple[LiveMatch, int, float]] = OrderedDict()  # least recently used first
        self._expiries: list[tuple[int, str]] = []  # a heap, of those that could expire before they are idle

    def get(self, match_id: str) -> LiveMatch | None:
        entry = self._entries.get(match_id)
        return entry[0] if entry else None

    def put(self, live: LiveMatch, weight: int) -> None:
        entries, now = self._entries, time.monotonic()
        old = entries.get(live.id)
        entries[live.id] = live, weight, now
        self._room -= weight - (old[1] if old else 0)
        if old:
            entries.move_to_end(live.id)
        elif live.seating.ttl < 1000 * _IDLE_SECONDS:
            heapq.heappush(self._expiries, (live.expires_at, live.id))
        while self._room < 0:
            self.drop(next(iter(entries)))

    def forget_stale(self, now: int) -> None:
        """Those that have expired by the store's clock `now`, and those that have long been idle."""
        entries, idle_since = self._entries, time.monotonic() - _IDLE_SECONDS
        while entries and next(iter(entries.values()))[2] < idle_since:
            self.drop(next(iter(entries)))
        while self._expiries and self._expiries[0][0] <= now:
            match_id = heapq.heappop(self._expiries)[1]
            if (live := self.get(match_id)) and live.expires_at > now:
                heapq.heappush(self._expiries, (live.expires_at, match_id))
            else:
                self.drop(match_id)

    def drop(self, match_id: str) -> None:
        if entry := self._entries.pop(match_id, None):
            self._room += entry[1]
