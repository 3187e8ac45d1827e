"""How moves fare while the server is under some other stress."""

import contextlib
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import grpc

from cardtable.client import CallError, Client
from cardtable.service.server.settings import Settings
from cardtable.tools.bench import harness
from cardtable.tools.bench.harness import Run, row, server_on
from cardtable.tools.load.local import Local
from cardtable.v1.match_service_pb2 import WatchMatchRequest
from cardtable.v1.match_service_pb2_grpc import MatchServiceStub

WATCHERS = 5000
MATCH_COUNTS = (10_000, 100_000)
BUSY_LOOPS = 2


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


def latency(rounds: int, redis_url: str | None) -> None:
    with server_on(redis_url, "--search-threads", "1") as (server, _):
        rate = Run(server).results.rate("moves") / 2

        def p99() -> float:
            return Run(server, rate=rate, may_fail=True).results.operations.ms(99)

        quiet, busy = [], []
        for _round in range(rounds):
            quiet.append(p99())
            with _searching(server):
                busy.append(p99())
    ratio = statistics.median(b / q for b, q in zip(busy, quiet, strict=True))
    row(f"MakeMove p99 in ms at half the top rate, {rate:,.0f}/s", f"{statistics.median(quiet):.1f}")
    row("  with a hard search always running, and times that", f"{statistics.median(busy):.1f}", f"{ratio:.2f}")


@contextmanager
def watching(
    server: Local, *, each_match: int = 10, seated: bool = False, with_signals: bool = False
) -> Iterator[None]:
    """The watchers' heartbeats are not read, and are far too small to fill a stream's window."""
    with Client(server.address) as client, grpc.insecure_channel(server.address) as channel:
        watch: Any = MatchServiceStub(channel).WatchMatch
        streams = []
        for number in range(WATCHERS):
            if number % each_match == 0:
                match = client.create_match("tabinet", ["North", "South"])
            token = (match.seats[number % 2] if seated else match.spectator).token
            request = WatchMatchRequest(match_id=match.match_id, with_signals=with_signals)
            streams.append(watch(request, metadata=[("authorization", f"Bearer {token}")]))
            next(streams[-1])
        yield


def watchers(rounds: int, redis_url: str | None) -> None:
    """Two servers take turns. The costs are totals, since heartbeats fall in some rounds more than in others."""
    with server_on(redis_url) as (alone, _), server_on(redis_url) as (watched, _), watching(watched):
        samples = [(Run(alone), Run(watched)) for _round in range(rounds)]
    without, with_ = (
        sum(run.rise["cpu"] for run in runs) / sum(run.moves for run in runs) for runs in zip(*samples, strict=True)
    )
    grown = max(samples[-1][1].megabytes) - max(samples[-1][0].megabytes)
    row(f"KB for each of {WATCHERS:,} idle watchers", f"{1000 * grown / WATCHERS:.1f}")
    row("  cost of a move, times that with none", f"{with_ / without:.2f}")


def matches(rounds: int, redis_url: str | None) -> None:
    """Two servers run at once, so that a slow spell of the machine falls on both. Each moves in its matches in turn."""
    ready = threading.Barrier(len(MATCH_COUNTS))

    def run(count: int) -> Run:
        try:
            with server_on(redis_url) as (server, _):
                play = partial(Run, server, when_ready=ready.wait, protocol="stream", timeout=30, clear_away=False)
                return play(matches=count, seconds=rounds * harness.SECONDS)
        finally:
            ready.abort()

    with ThreadPoolExecutor(len(MATCH_COUNTS)) as pool:
        few, many = pool.map(run, MATCH_COUNTS)
    row("Live matches", "moves", "µs each", "MB")
    for count, found in zip(MATCH_COUNTS, (few, many), strict=True):
        row(f"{count:,}", f"{found.moves:,}", f"{1e6 * found.for_a_move():,.0f}", f"{max(found.megabytes):,.0f}")
    row("  cost of a move, times that with fewer", "", f"{many.for_a_move() / few.for_a_move():.2f}")


def overload(seconds: float) -> None:
    """The generator costs about as much as the server.

    So the server shares a core with busy loops, and its queue and the calls at once are cut to match.
    """
    cores = sorted(os.sched_getaffinity(0))
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, cores[:1])
        server, _ = stack.enter_context(server_on(None, "--max-queued", str(Settings().max_queued // (BUSY_LOOPS + 1))))
        spin = f"import time\nwhile time.monotonic() < {time.monotonic() + seconds + 180}: pass"
        for _loop in range(BUSY_LOOPS):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", spin], start_new_session=True))
            stack.callback(loop.kill)
        os.sched_setaffinity(0, cores[1:] or cores)
        at_once = harness.AT_ONCE // (BUSY_LOOPS + 1)
        top = Run(server, seconds=min(seconds / 3, 30), concurrency=at_once).results.rate("moves")
        run = Run(server, seconds=seconds, rate=2 * top, concurrency=round(4 * top), clear_away=False, may_fail=True)
    results, tenth = run.results, max(1, len(run.megabytes) // 10)
    rate, served = results.rate("moves"), results.latencies["MakeMove"]
    row(f"{seconds:g} s at twice the top rate of {top:,.0f}/s: moves/s", f"{rate:,.0f}", f"{rate / top:.0%}")
    row("  ms to a refusal: p50, p90, p99", *(f"{results.failures.ms(p):,.0f}" for p in (50, 90, 99)))
    row("  ms to a move", *(f"{served.ms(p):,.0f}" for p in (50, 90, 99)))
    tenths = (run.megabytes[n * tenth : (n + 1) * tenth] for n in (1, 4, 9))
    row("  MB in the second, fifth and last tenth", *(f"{max(each, default=0):,.0f}" for each in tenths))
    print(f"  errors: {', '.join(f'{reason} {count:,}' for reason, count in results.errors.most_common()) or 'none'}")
