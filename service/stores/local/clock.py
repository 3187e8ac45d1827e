"""The local store's clock, which a step of the wall clock cannot turn against a player."""

import time
from collections.abc import Callable


class LocalClock:
    """It follows the wall clock forwards, and never back. So a step forwards shows as a gap, as a stall does."""

    def __init__(self, wall: Callable[[], int] = time.time_ns) -> None:
        self._wall = wall
        self._offset = wall() - time.monotonic_ns()
        self.looked_at = self.now()
        """When the store was last known to be taking moves."""

    def now(self) -> int:
        wall, steady = self._wall(), time.monotonic_ns()
        self._offset = max(self._offset, wall - steady)
        return (steady + self._offset) // 1_000_000

    def gap(self) -> int:
        return self.now() - self.looked_at
