"""Servers and runs of the load generator, watched from outside. It reads /proc, so it needs Linux."""

import secrets
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import redis

from cardtable.engine.games import NAMED_RULES
from cardtable.tools.load import runs
from cardtable.tools.load.local import SERVE, Local, local_server
from cardtable.tools.load.plan import Plan

AT_ONCE = 128
SECONDS = 3
_MOST_ERRORS = 0.001
_TRIES = 3  # in a slow spell of the machine, AT_ONCE calls can queue for long enough to be refused

Gauge = Callable[[], float]


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # the clock that clock_getcpuclockid(3) gives, which Python lacks


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) * 1024 / 1e6


def loopback_bytes() -> float:
    return int(Path("/proc/net/dev").read_text().partition("lo:")[2].split()[0])


def at_once(protocol: str) -> int:
    """For the dearest calls. On a slow machine, AT_ONCE of them would queue for long enough to be refused."""
    return AT_ONCE if protocol == "stream" else AT_ONCE // 2


def row(label: str, *figures: str) -> None:
    print(f"{label:<58}" + "".join(f"{figure:>9}" for figure in figures), flush=True)


@contextmanager
def server_on(
    redis_url: str | None, *flags: str, program: Sequence[str] = SERVE, env: Mapping[str, str] = {}
) -> Iterator[tuple[Local, str]]:
    """Also gives the prefix of its keys, which are deleted afterwards."""
    prefix = f"cardtable-bench-{secrets.token_hex(4)}"
    store = ("--redis", redis_url, "--redis-prefix", prefix) if redis_url else ()
    with local_server(*program, *store, *flags, env=env) as server:
        try:
            yield server, prefix
        finally:
            if redis_url:
                with redis.Redis.from_url(redis_url) as client:
                    keys = client.scan_iter(f"{prefix}:*", 1000)
                    while some := list(islice(keys, 1000)):
                        client.unlink(*some)


@contextmanager
def two_instances(redis_url: str, program: Sequence[str] = SERVE) -> Iterator[tuple[Local, Local]]:
    with (
        tempfile.TemporaryDirectory() as data,
        server_on(redis_url, program=program, env=(env := {"CARDTABLE_DATA": data})) as (first, prefix),
        local_server(*program, "--redis", redis_url, "--redis-prefix", prefix, env=env) as second,
    ):
        yield first, second


class Run(runs.Observer):
    """A run of the generator, with how far the server's CPU time and any other `gauges` rose during it."""

    def __init__(
        self,
        server: Local,
        game: str = "tabinet",
        *,
        gauges: dict[str, Gauge] | None = None,
        when_ready: Callable[[], object] = lambda: None,
        may_fail: bool = False,
        **options: Any,
    ) -> None:
        self._pid, self._when_ready = server.pid, when_ready
        self._gauges = {"cpu": lambda: cpu_seconds(server.pid), **(gauges or {})}
        self.rise: dict[str, float] = {}
        self.megabytes: list[float] = []
        plan = Plan(targets=(server.address,), rules=NAMED_RULES[game], concurrency=AT_ONCE, seconds=SECONDS)
        for tries_left in reversed(range(_TRIES)):
            self.results = runs.run(replace(plan, **options), self)
            if self.results.counts["lost"]:
                raise runs.LoadError("acknowledged moves were lost")
            if may_fail or self.results.error_share <= _MOST_ERRORS:
                break
            errors = {rpc: dict(reasons) for rpc, reasons in self.results.errors_by_rpc.items()}
            problem = f"too many calls failed for a fair figure: {errors}"
            if not tries_left:
                raise runs.LoadError(problem)
            print(f"A run is taken again, since {problem}", file=sys.stderr)
        self.moves = self.results.counts["moves"]

    def for_a_move(self, gauge: str = "cpu") -> float:
        return self.rise[gauge] / max(1, self.moves)

    def started(self, plan: Plan) -> None:
        self._when_ready()
        self.rise = {name: -read() for name, read in self._gauges.items()}

    def progress(self, seconds: float, moves: int, errors: int) -> None:
        self.megabytes.append(megabytes(self._pid))

    def ended(self) -> None:
        self.rise = {name: self.rise[name] + read() for name, read in self._gauges.items()}
