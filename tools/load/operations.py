"""The scenarios that make one operation after another, at a fixed rate or a fixed number at once."""

import asyncio
import contextlib
import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Sequence

from cardtable.tools.load.connections import Connection, Failure
from cardtable.tools.load.meter import Meter
from cardtable.tools.load.plan import SCENARIOS, Plan
from cardtable.tools.load.tables import SCRIPTS, Table, script
from cardtable.tools.load.traffic import clearing_seconds, for_each, patiently

_WATCHERS_OF_A_MATCH = 10
_PAUSE_AFTER_FAILURE = 0.05


class Operations:
    def __init__(self, plan: Plan, connections: Sequence[Connection], meter: Meter) -> None:
        self._plan, self._meter, self._results = plan, meter, meter.results
        kinds = SCENARIOS[plan.scenario]
        for seed in range(SCRIPTS if kinds else 0):
            script(plan.rules, seed)
        playing = list(itertools.islice(itertools.cycle(kinds), max(plan.concurrency, plan.matches)))
        idle = ["humans"] * math.ceil(plan.watchers / _WATCHERS_OF_A_MATCH)
        self._tables = [
            Table(kind, n, plan, connections if plan.scatter else [connections[n % len(connections)]], meter)
            for n, kind in enumerate(playing + idle)
        ]
        self._playing, self._idle = deque(self._tables[: len(playing)]), self._tables[len(playing) :]
        self._watches: list[asyncio.Task[None]] = []
        self._slots = itertools.count()

    async def set_up(self, is_called_off: Callable[[], bool]) -> None:
        async def prepare(table: Table) -> None:
            if not is_called_off():
                await patiently(table.prepare)

        await for_each(self._tables, prepare)
        await for_each(itertools.islice(itertools.cycle(self._idle), self._plan.watchers), self._watch)
        self._results.counts["watchers asked for"] = self._plan.watchers

    async def _watch(self, table: Table) -> None:
        self._watches.append(watch := asyncio.create_task(table.watch(opened := asyncio.Event())))
        try:
            await asyncio.wait_for(opened.wait(), self._plan.timeout)
        except TimeoutError:
            watch.cancel()
            self._results.note_failure("WatchMatch", "DEADLINE_EXCEEDED", self._plan.timeout)

    async def play(self) -> None:
        await asyncio.gather(*(self._player() for _ in range(self._plan.concurrency if self._playing else 0)))

    async def _player(self) -> None:
        """At a fixed rate it takes the next start time that nobody has, even if that is past.

        It makes one attempt however late it starts, so that a starved generator still reports something.
        """
        rate, meter, first = self._plan.rate, self._meter, True
        while (now := time.monotonic()) < meter.end or first:
            due, first = None, False
            if rate:
                if (due := meter.start + next(self._slots) / rate) >= meter.end:
                    return
                if due > now:
                    await self._sleep_until(due)
                    if due >= meter.end:
                        return
                    self._results.lateness.record((now := time.monotonic()) - due)
                    due = min(due, now)  # a timer can fire a little early
            table, succeeded = self._playing.popleft(), True
            try:
                await table.prepare()
                await table.operate(due)
            except Failure:
                succeeded = False
            finally:
                self._playing.append(table)
            meter.note_operation(due or now, succeeded=succeeded)
            if not succeeded and not rate:
                await asyncio.sleep(_PAUSE_AFTER_FAILURE)

    async def _sleep_until(self, due: float) -> None:
        while (left := min(due, self._meter.end) - time.monotonic()) > 0.0005:  # noqa: ASYNC110 - the end may come early
            await asyncio.sleep(min(left, 1))

    def stop(self) -> None:
        """An operation that was due and never started has waited all this time, which a slow server answers for."""
        rate, meter, now = self._plan.rate, self._meter, time.monotonic()
        if not rate or not SCENARIOS[self._plan.scenario]:
            return
        while (due := meter.start + next(self._slots) / rate) < meter.end - 0.1:
            self._results.note_failure("MakeMove", "NOT_SENT", now - due)
            self._results.operations.record(now - due)

    async def clear_away(self) -> None:
        for task in self._watches:
            task.cancel()
        await asyncio.gather(*self._watches, return_exceptions=True)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(clearing_seconds(len(self._tables))):
                await for_each((each for each in self._tables if each.is_open and self._plan.clear_away), Table.close)
        self._results.counts["left behind"] = sum(table.is_open for table in self._tables)
        self._results.counts["unchecked"] = sum(table.unchecked for table in self._tables)
