"""What the service costs, measured from outside with the load generator. It reads /proc, so it needs Linux."""

import contextlib
import os
import secrets
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import redis
import uvloop

from cardtable.engine.games import NAMED_RULES
from cardtable.service.benchmarks import empty
from cardtable.service.client import CallError, Client
from cardtable.service.load import runs
from cardtable.service.load.local import SERVE, Local, local_server
from cardtable.service.load.plan import Plan
from cardtable.service.load.results import Results
from cardtable.service.load.tables import script

_AT_ONCE = 128
_SECONDS = 3
_WATCHERS = 5000


def _cpu(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1000


class _Run(runs.Observer):
    """A run of the generator, with what it cost the server."""

    def __init__(self, server: Local, game: str = "tabinet", **options: Any) -> None:
        self._pid = server.pid
        self.cpu = 0.0
        self.megabytes: list[float] = []
        plan = Plan(targets=(server.address,), rules=NAMED_RULES[game], concurrency=_AT_ONCE, seconds=_SECONDS)
        self.results: Results = runs.run(replace(plan, **options), self)
        if self.results.counts["lost"]:
            raise runs.LoadError("acknowledged moves were lost")
        self.moves_a_cpu_second = self.results.counts["moves"] / max(self.cpu, 1e-9)

    def started(self, plan: Plan) -> None:
        self.cpu = -_cpu(self._pid)

    def progress(self, seconds: float, moves: int, errors: int) -> None:
        self.megabytes.append(_megabytes(self._pid))

    def ended(self) -> None:
        self.cpu += _cpu(self._pid)


def _row(label: str, figure: str) -> None:
    print(f"{label:<62}{figure}", flush=True)


@contextmanager
def _on_redis(url: str) -> Iterator[tuple[Local, str]]:
    prefix = f"cardtable-bench-{secrets.token_hex(4)}"
    with local_server(*SERVE, "--redis", url, "--redis-prefix", prefix) as server:
        yield server, prefix


def _empty_calls(server: Local) -> float:
    before = _cpu(server.pid)
    return uvloop.run(empty.call_it(server.address, _AT_ONCE, _SECONDS)) / (_cpu(server.pid) - before)


def moves(rounds: int, redis_url: str | None) -> None:
    with ExitStack() as stack:
        yardstick = stack.enter_context(local_server("-m", empty.__name__))
        servers = {"in-process store": stack.enter_context(local_server(*SERVE))}
        if redis_url:
            servers["Redis"], prefix = stack.enter_context(_on_redis(redis_url))
        samples = [
            {"": _empty_calls(yardstick)}
            | {
                f"{name}, {store}": _Run(server, game, protocol=protocol).moves_a_cpu_second
                for store, server in servers.items()
                for name, protocol in (("MakeMove", "grpc"), ("StreamMoves", "stream"))
            }
            for game in (("tabinet", "binoklis") * rounds)[:rounds]
        ]
        print("For each CPU-second of the server")
        _row("calls to an empty grpc.aio handler", f"{statistics.median(sample[''] for sample in samples):>8,.0f}")
        for name in filter(None, samples[0]):
            rate = statistics.median(sample[name] for sample in samples)
            _row(name, f"{rate:>8,.0f}{statistics.median(sample[name] / sample[''] for sample in samples):>7.0%}")
        if redis_url:
            sizes = [_redis_bytes(servers["Redis"], redis_url, prefix, game) for game in ("binoklis", "tabinet")]
            _row("Redis bytes for a match half played: Binoklis, Tabinet", f"{sizes[0]:>8,.0f}{sizes[1]:>7,.0f}")


def _redis_bytes(server: Local, url: str, prefix: str, game: str) -> float:
    with Client(server.address) as client, redis.Redis.from_url(url) as store:
        matches = [client.create_match(game, ["North", "South"], seed=seed) for seed in range(16)]
        for seed, match in enumerate(matches):
            whole = script(NAMED_RULES[game], seed)
            for seat, move in whole[: len(whole) // 2]:
                match.seats[seat].play(move, chosen_from=match.seats[seat].refresh().state)
        sizes: list[Any] = [store.memory_usage(key, samples=0) for key in store.scan_iter(f"{prefix}:*")]
        for match in matches:
            match.owner.delete()
    return float(sum(sizes)) / len(matches)


@contextmanager
def _searching(server: Local) -> Iterator[None]:
    done = threading.Event()

    def ask() -> None:
        while not done.is_set():
            with contextlib.suppress(CallError):
                seat.suggest()

    with Client(server.address) as client:
        seat = client.create_match("binoklis", ["North", "South"]).seats[0]
        askers = [threading.Thread(target=ask) for _ in range(2)]  # so that one is always waiting its turn
        for asker in askers:
            asker.start()
        try:
            yield
        finally:
            done.set()
            for asker in askers:
                asker.join()


def latency(rounds: int, _: str | None) -> None:
    with local_server(*SERVE, "--search-threads", "1") as server:
        half: dict[str, Any] = {"rate": _Run(server).results.rate("moves") / 2, "seconds": 2 * _SECONDS}
        pairs = []
        for _round in range(rounds):
            quiet = _Run(server, **half).results.latencies["MakeMove"].ms(99)
            with _searching(server):
                pairs.append((quiet, _Run(server, **half).results.latencies["MakeMove"].ms(99)))
    _row(
        f"MakeMove p99 in ms at half the top rate, {half['rate']:,.0f}/s",
        f"{statistics.median(p[0] for p in pairs):>8.1f}",
    )
    ratio = statistics.median(busy / quiet for quiet, busy in pairs)
    _row(
        "  with a hard search always running, and times that",
        f"{statistics.median(p[1] for p in pairs):>8.1f}{ratio:>7.2f}",
    )


def watchers(rounds: int, _: str | None) -> None:
    """A run with watchers lasts a whole heartbeat, so that it pays for one to each of them."""
    with local_server(*SERVE) as server:
        pairs = [(_Run(server, seconds=15), _Run(server, seconds=15, watchers=_WATCHERS)) for _round in range(rounds)]
    alone, watched = pairs[0]
    _row(
        f"KB for each of {_WATCHERS:,} idle watchers",
        f"{1000 * (max(watched.megabytes) - max(alone.megabytes)) / _WATCHERS:>8.1f}",
    )
    ratio = statistics.median(alone.moves_a_cpu_second / watched.moves_a_cpu_second for alone, watched in pairs)
    _row("  cost of a move, times that with none", f"{ratio:>8.2f}")


def matches(_: int, redis_url: str | None) -> None:
    """Both runs make about as many moves in each match, since a move costs a little more as a deal goes on."""
    found = {}
    for count in (10_000, 100_000):
        with ExitStack() as stack:
            server = (
                stack.enter_context(_on_redis(redis_url))[0] if redis_url else stack.enter_context(local_server(*SERVE))
            )
            found[count] = run = _Run(server, protocol="stream", matches=count, seconds=count / 3000)
        _row(
            f"{count:,} live matches: moves a CPU-second, MB",
            f"{run.moves_a_cpu_second:>8,.0f}{max(run.megabytes):>7,.0f}",
        )
    _row(
        "  cost of a move, times that with 10,000",
        f"{found[10_000].moves_a_cpu_second / found[100_000].moves_a_cpu_second:>8.2f}",
    )


def overload(minutes: float) -> None:
    """The generator costs about as much as the server. So the server shares one core with three busy loops."""
    cores = sorted(os.sched_getaffinity(0))
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, cores[:1])
        server = stack.enter_context(local_server(*SERVE))
        spin = f"import time\nwhile time.monotonic() < {time.monotonic() + 60 * minutes + 180}: pass"
        for _ in range(3):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", spin], start_new_session=True))
            stack.callback(loop.kill)
        os.sched_setaffinity(0, cores[1:] or cores)
        top = _Run(server, seconds=10).results.rate("moves")
        run = _Run(server, rate=2 * top, concurrency=round(4 * top), seconds=60 * minutes)
    results, tenth = run.results, len(run.megabytes) // 10
    _row(
        f"{minutes:g} minutes at twice the top rate of {top:,.0f}/s: moves/s",
        f"{results.rate('moves'):>8,.0f}{results.rate('moves') / top:>7.0%}",
    )
    _row("  ms to a refusal: p50, p99", f"{results.failures.ms(50):>8,.0f}{results.failures.ms(99):>7,.0f}")
    _row(
        "  MB: most in the second tenth, and in the last",
        f"{max(run.megabytes[tenth : 2 * tenth]):>8,.0f}{max(run.megabytes[-tenth:]):>7,.0f}",
    )
    print(f"  errors: {', '.join(f'{reason} {count:,}' for reason, count in results.errors.most_common()) or 'none'}")
