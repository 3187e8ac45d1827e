"""What a run saw, in a form that adds up over processes and machines."""

import math
from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Any, Self

from hdrh.histogram import HdrHistogram

PERCENTILES = (50, 90, 99, 99.9)
_LONGEST_MICROSECONDS = 3_600_000_000
_MOST_INTERVALS = 60
_BUSY = 0.9
_LATE_MS = 10


class Latencies:
    DIGITS = 3

    def __init__(self, encoded: str | None = None) -> None:
        self._histogram = HdrHistogram(1, _LONGEST_MICROSECONDS, self.DIGITS)
        if encoded:
            self._histogram.decode_and_add(encoded)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.encoded(),)

    def encoded(self) -> str | None:
        return self._histogram.encode().decode() if self.count else None

    @property
    def count(self) -> int:
        return int(self._histogram.get_total_count())

    def record(self, seconds: float) -> None:
        self._histogram.record_value(max(1, min(int(seconds * 1e6), _LONGEST_MICROSECONDS)))

    def add(self, other: Self) -> None:
        if other.count:
            self._histogram.add(other._histogram)

    def ms(self, percentile: float) -> float:
        return int(self._histogram.get_value_at_percentile(percentile)) / 1000


class RoughLatencies(Latencies):
    """An eighth of the size, for where there are many."""

    DIGITS = 2


def interval_for(seconds: float) -> int:
    """How many seconds of a run go into each point of its latency over time."""
    return math.ceil(seconds / _MOST_INTERVALS)


@dataclass(slots=True)
class Results:
    seconds: float = 0
    began_at: float = math.inf
    """By `time.time`."""
    versions: set[str] = field(default_factory=set)
    """Of the servers."""
    latencies: dict[str, Latencies] = field(default_factory=dict)
    """By RPC, of the calls that succeeded."""
    waits: dict[str, Latencies] = field(default_factory=dict)
    """Of what people wait for that is not one call, such as a bot's answer."""
    operations: Latencies = field(default_factory=Latencies)
    """Of every operation, whether or not it succeeded."""
    operations_by_interval: dict[int, RoughLatencies] = field(default_factory=dict)
    failures: Latencies = field(default_factory=Latencies)
    """One for each of `errors`."""
    lateness: Latencies = field(default_factory=Latencies)
    """How late the generator was to start an operation that nothing else held up."""
    errors_by_rpc: dict[str, Counter[str]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    """Of moves, matches, suggestions and watchers, and of moves checked and lost, and of matches left behind."""
    in_time: Counter[str] = field(default_factory=Counter)
    """The counts as they stood when the time was up, before the last operations ended."""
    succeeded_in: Counter[int] = field(default_factory=Counter)
    """Operations, by the second of the run."""
    failed_in: Counter[int] = field(default_factory=Counter)
    busiest: float = 0
    """The largest share of a core that one of the generator's processes used."""

    def add(self, other: Self) -> None:
        for name in ("latencies", "waits", "operations_by_interval"):
            ours = getattr(self, name)
            for key, latencies in getattr(other, name).items():
                ours.setdefault(key, type(latencies)()).add(latencies)
        for rpc, errors in other.errors_by_rpc.items():
            self.errors_by_rpc.setdefault(rpc, Counter()).update(errors)
        for name in ("operations", "failures", "lateness"):
            getattr(self, name).add(getattr(other, name))
        for name in ("versions", "counts", "in_time", "succeeded_in", "failed_in"):
            getattr(self, name).update(getattr(other, name))
        self.seconds, self.busiest = max(self.seconds, other.seconds), max(self.busiest, other.busiest)
        self.began_at = min(self.began_at, other.began_at)

    def note_failure(self, rpc: str, reason: str, seconds: float) -> None:
        self.errors_by_rpc.setdefault(rpc, Counter())[reason] += 1
        self.failures.record(seconds)

    def rate(self, what: str) -> float:
        return self.in_time[what] / self.seconds if self.seconds else 0

    @property
    def errors(self) -> Counter[str]:
        return sum(self.errors_by_rpc.values(), Counter[str]())

    @property
    def error_share(self) -> float:
        calls = self.failures.count + self.counts["watchers"] + sum(each.count for each in self.latencies.values())
        return self.failures.count / max(1, calls)

    @property
    def generator_limited(self) -> bool:
        return self.busiest > _BUSY or self.lateness.ms(90) > _LATE_MS

    def as_json(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: plain(each) for key, each in value.items()}
            if isinstance(value, set):
                return sorted(value)
            return value.encoded() if isinstance(value, Latencies) else value

        return {each.name: plain(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def from_json(cls, kept: dict[str, Any]) -> Self:
        def by_number(name: str) -> dict[int, Any]:
            return {int(key): value for key, value in kept[name].items()}

        return cls(
            seconds=float(kept["seconds"]),
            began_at=float(kept["began_at"]),
            versions=set(kept["versions"]),
            latencies={rpc: Latencies(each) for rpc, each in kept["latencies"].items()},
            waits={name: Latencies(each) for name, each in kept["waits"].items()},
            operations=Latencies(kept["operations"]),
            operations_by_interval={n: RoughLatencies(each) for n, each in by_number("operations_by_interval").items()},
            failures=Latencies(kept["failures"]),
            lateness=Latencies(kept["lateness"]),
            errors_by_rpc={rpc: Counter(errors) for rpc, errors in kept["errors_by_rpc"].items()},
            counts=Counter(kept["counts"]),
            in_time=Counter(kept["in_time"]),
            succeeded_in=Counter(by_number("succeeded_in")),
            failed_in=Counter(by_number("failed_in")),
            busiest=float(kept["busiest"]),
        )
