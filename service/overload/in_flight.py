"""Counts what each caller has under way, for the limits on how much that may be."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager


class InFlight(Counter[Hashable]):
    @contextmanager
    def counting(self, who: Hashable) -> Iterator[None]:
        self[who] += 1
        try:
            yield
        finally:
            self[who] -= 1
            if not self[who]:
                del self[who]
