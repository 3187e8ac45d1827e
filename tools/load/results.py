"""What a run saw, in a form that adds up over processes."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from hdrh.histogram import HdrHistogram

PERCENTILES = (50, 90, 99, 99.9)
_LONGEST_MICROSECONDS = 3_600_000_000
_BUSY = 0.9
_LATE_MS = 10


class Latencies:
    def __init__(self, encoded: bytes | None = None) -> None:
        self._histogram = HdrHistogram(1, _LONGEST_MICROSECONDS, 3)
        if encoded:
            self._histogram.decode_and_add(encoded)

    def __reduce__(self) -> tuple[Any, ...]:
        return Latencies, (self._histogram.encode() if self.count else None,)

    @property
    def count(self) -> int:
        return int(self._histogram.get_total_count())

    def record(self, seconds: float) -> None:
        self._histogram.record_value(max(1, min(int(seconds * 1e6), _LONGEST_MICROSECONDS)))

    def add(self, other: "Latencies") -> None:
        if other.count:
            self._histogram.add(other._histogram)

    def ms(self, percentile: float) -> float:
        return int(self._histogram.get_value_at_percentile(percentile)) / 1000


@dataclass(slots=True)
class Results:
    seconds: float = 0
    latencies: dict[str, Latencies] = field(default_factory=dict)
    """By RPC, of the calls that succeeded."""
    operations: Latencies = field(default_factory=Latencies)
    """Of every move and suggestion, whether or not it succeeded."""
    failures: Latencies = field(default_factory=Latencies)
    lateness: Latencies = field(default_factory=Latencies)
    """How late the generator was to start an operation that nothing else held up."""
    errors: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    """Of moves, matches, suggestions and watchers, and of moves checked and lost, and of matches left behind."""
    in_time: Counter[str] = field(default_factory=Counter)
    """The counts as they stood when the time was up, before the last operations ended."""
    succeeded_in: Counter[int] = field(default_factory=Counter)
    """Operations, by the second of the run."""
    failed_in: Counter[int] = field(default_factory=Counter)
    busiest: float = 0
    """The largest share of a core that one of the generator's processes used."""

    def add(self, other: "Results") -> None:
        for rpc, latencies in other.latencies.items():
            self.latencies.setdefault(rpc, Latencies()).add(latencies)
        for name in ("operations", "failures", "lateness"):
            getattr(self, name).add(getattr(other, name))
        for name in ("errors", "counts", "in_time", "succeeded_in", "failed_in"):
            getattr(self, name).update(getattr(other, name))
        self.seconds, self.busiest = max(self.seconds, other.seconds), max(self.busiest, other.busiest)

    def rate(self, what: str) -> float:
        return self.in_time[what] / self.seconds if self.seconds else 0

    @property
    def error_share(self) -> float:
        calls = self.errors.total() + self.counts["watchers"] + sum(each.count for each in self.latencies.values())
        return self.errors.total() / max(1, calls)

    @property
    def generator_limited(self) -> bool:
        return self.busiest > _BUSY or self.lateness.ms(90) > _LATE_MS
