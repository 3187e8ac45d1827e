"""The matches that this instance has lately seen, each as it was then."""

from collections import OrderedDict

from cardtable.service.matches.live import LiveMatch

CACHED_MATCHES = 10_000


class MatchCache:
    def __init__(self, capacity: int = CACHED_MATCHES) -> None:
        self._room = capacity
        self._entries: OrderedDict[str, tuple[LiveMatch, int]] = OrderedDict()  # least recently used first

    def get(self, match_id: str) -> LiveMatch | None:
        entry = self._entries.get(match_id)
        return entry[0] if entry else None

    def put(self, live: LiveMatch, weight: int) -> None:
        self.drop(live.id)
        self._entries[live.id] = live, weight
        self._room -= weight
        while self._room < 0:
            self.drop(next(iter(self._entries)))

    def drop(self, match_id: str) -> None:
        if entry := self._entries.pop(match_id, None):
            self._room += entry[1]
