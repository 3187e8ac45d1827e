"""The matches that this instance has lately seen, each as it was then."""

import time
from collections import OrderedDict

from cardtable.service.matches.live import LiveMatch

_IDLE_SECONDS = 600


class MatchCache:
    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[str, tuple[LiveMatch, int, float]] = OrderedDict()  # least recently used first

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
        while entries and (self._room < 0 or (not old and next(iter(entries.values()))[2] < now - _IDLE_SECONDS)):
            self.drop(next(iter(entries)))

    def drop(self, match_id: str) -> None:
        if entry := self._entries.pop(match_id, None):
            self._room += entry[1]
