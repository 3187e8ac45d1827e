"""One process of the generator: it sets up its matches, plays until the time is up, checks, and clears away."""

import asyncio
import contextlib
import gc
import itertools
import math
import os
import signal
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from multiprocessing.connection import Connection

import uvloop

from cardtable.tools.load.connections import Failure, open_connections
from cardtable.tools.load.plan import SCENARIOS, Plan
from cardtable.tools.load.tables import SCRIPTS, Meter, Table, script

_AT_ONCE = 64  # while setting up and clearing away
_WATCHERS_OF_A_MATCH = 10
_PROGRESS_SECONDS = 0.25
_PAUSE_AFTER_FAILURE = 0.05
_PATIENCE = 20  # tries at a refused set-up call
_CLEARING_SECONDS = 30


def work(plan: Plan, parent: Connection) -> None:
    """Sends ("ready",) and waits for a start time. Then sends ("progress", ...), ("timed",) and ("done", results).

    It sends ("failed", why) if it cannot set up. Anything more from the parent, or its death, ends the run early.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    with contextlib.suppress(BrokenPipeError):
        uvloop.run(_Worker(plan, parent).run())


async def _each(tables: Iterable[Table], job: Callable[[Table], Awaitable[None]]) -> None:
    rest = iter(tables)

    async def some() -> None:
        for table in rest:
            await job(table)

    async with asyncio.TaskGroup() as group:
        for _ in range(_AT_ONCE):
            group.create_task(some())


class _Worker:
    def __init__(self, plan: Plan, parent: Connection) -> None:
        self._plan, self._parent, self._meter = plan, parent, Meter()
        self._results = self._meter.results
        self._start = self._end = 0.0
        self._slots = itertools.count()

    async def run(self) -> None:
        plan, connections = self._plan, open_connections(self._plan)
        kinds = SCENARIOS[plan.scenario]
        for seed in range(SCRIPTS if kinds else 0):
            script(plan.rules, seed)
        playing = list(itertools.islice(itertools.cycle(kinds), max(plan.concurrency, plan.matches)))
        idle = ["humans"] * math.ceil(plan.watchers / _WATCHERS_OF_A_MATCH)
        tables = [
            Table(kind, n, plan, connections[n % len(connections)], self._meter)
            for n, kind in enumerate(playing + idle)
        ]
        watches: list[asyncio.Task[None]] = []

        async def watch(table: Table) -> None:
            watches.append(asyncio.create_task(table.watch(opened := asyncio.Event())))
            try:
                await asyncio.wait_for(opened.wait(), plan.timeout)
            except TimeoutError:
                self._results.errors["DEADLINE_EXCEEDED"] += 1

        problem = None
        try:
            await _each(tables, self._set_up)
            await _each(itertools.islice(itertools.cycle(tables[len(playing) :]), plan.watchers), watch)
            gc.freeze()
            gc.set_threshold(50_000)
            self._parent.send(("ready",))
            if start := await asyncio.to_thread(self._parent.recv):
                await self._play(deque(tables[: len(playing)]), start)
        except* Failure as failures:
            problem = str(failures.exceptions[0])
        except* (EOFError, BrokenPipeError):
            pass  # the parent has gone, and the matches must still be cleared away
        for task in watches:
            task.cancel()
        await asyncio.gather(*watches, return_exceptions=True)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CLEARING_SECONDS + len(tables) / 100):
                await _each((table for table in tables if table.is_open and plan.clear_away), Table.close)
        self._results.counts["left behind"] = sum(table.is_open for table in tables)
        self._results.counts["unchecked"] = sum(table.unchecked for table in tables)
        for connection in connections:
            await connection.close()
        self._parent.send(("failed", problem) if problem else ("done", self._results))

    async def _set_up(self, table: Table) -> None:
        for left in reversed(range(0 if self._parent.poll() else _PATIENCE)):
            try:
                return await table.prepare()
            except Failure as failure:
                if not left or failure.reason not in ("RATE_LIMITED", "OVERLOADED", "CANCELLED"):
                    raise
            await asyncio.sleep(0.25)
        return None

    async def _play(self, tables: deque[Table], start: float) -> None:
        plan, results = self._plan, self._results
        self._start, self._end = start, start + plan.seconds
        await asyncio.sleep(start - time.monotonic())
        self._meter.running, used = True, time.process_time()
        players = [asyncio.create_task(self._player(tables)) for _ in range(plan.concurrency if tables else 0)]
        while (left := self._end - time.monotonic()) > 0:
            await asyncio.sleep(min(left, _PROGRESS_SECONDS))
            if self._parent.poll():
                self._end = min(self._end, time.monotonic())
            with contextlib.suppress(BrokenPipeError):
                self._parent.send(("progress", results.counts["moves"], results.errors.total()))
        results.in_time = results.counts.copy()
        results.busiest = (time.process_time() - used) / (time.monotonic() - start)
        if players:
            await asyncio.wait(players, timeout=2 * plan.timeout)
        for player in players:
            if not player.cancel():
                player.result()
        self._meter.running, results.seconds = False, self._end - start
        self._count_unsent()
        self._parent.send(("timed",))

    async def _player(self, tables: deque[Table]) -> None:
        """At a fixed rate it takes the next start time that nobody has, even if that is past.

        It makes one attempt however late it starts, so that a starved generator still reports something.
        """
        rate, results, first = self._plan.rate, self._results, True
        while (now := time.monotonic()) < self._end or first:
            due, first = None, False
            if rate:
                if (due := self._start + next(self._slots) / rate) >= self._end:
                    return
                if due > now:
                    await self._sleep_until(due)
                    if due >= self._end:
                        return
                    results.lateness.record((now := time.monotonic()) - due)
                    due = min(due, now)  # a timer can fire a little early
            table = tables.popleft()
            outcome = results.succeeded_in
            try:
                await table.prepare()
                await table.operate(due)
            except Failure:
                outcome = results.failed_in
            finally:
                tables.append(table)
            ended = time.monotonic()
            outcome[int(ended - self._start)] += 1
            results.operations.record(ended - (due or now))
            if outcome is results.failed_in and not rate:
                await asyncio.sleep(_PAUSE_AFTER_FAILURE)

    async def _sleep_until(self, due: float) -> None:
        while (left := min(due, self._end) - time.monotonic()) > 0.0005:  # noqa: ASYNC110 - the end may come early
            await asyncio.sleep(min(left, 1))

    def _count_unsent(self) -> None:
        """An operation that was due and never started has waited all this time, which a slow server answers for."""
        rate, now = self._plan.rate, time.monotonic()
        while (
            rate
            and SCENARIOS[self._plan.scenario]
            and (due := self._start + next(self._slots) / rate) < self._end - 0.1
        ):
            self._results.errors["NOT_SENT"] += 1
            self._results.operations.record(now - due)
