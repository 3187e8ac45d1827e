"""Rates, as token buckets."""

import time
from collections import OrderedDict

_MOST_BUCKETS = 100_000


class Buckets:
    """The least recently used are forgotten."""

    def __init__(self) -> None:
        self._levels: OrderedDict[object, tuple[float, float]] = OrderedDict()

    def take(self, who: object, rate: float, burst: float, amount: float = 1) -> float:
        """Take `amount` and return 0, or return how long it will be until there is that much to take."""
        now = time.monotonic()
        level, then = self._levels.pop(who, (burst, now))
        level = min(burst, level + (now - then) * rate)
        wait = 0 if level >= amount else (amount - level) / rate
        self._levels[who] = (level if wait else level - amount, now)
        if len(self._levels) > _MOST_BUCKETS:
            self._levels.popitem(last=False)
        return wait
