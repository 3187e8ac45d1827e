"""Running a plan over several processes, once or at rising rates."""

import contextlib
import math
import multiprocessing
import time
from collections.abc import Iterator
from dataclasses import replace
from multiprocessing.connection import Connection, wait

from cardtable.tools.load.plan import Plan
from cardtable.tools.load.results import Results
from cardtable.tools.load.worker import work

MOST_AT_ONCE = 20_000
_RAMP_STEPS = 14
_RAMP_PRECISION = 1.1
_RAMP_ERRORS = 0.001


class LoadError(Exception):
    """A run could not start, or broke off."""


class SetUpError(LoadError):
    """The servers did not take the matches or the people."""


class Observer:
    def started(self, plan: Plan) -> None: ...
    def progress(self, seconds: float, moves: int, errors: int) -> None: ...
    def ended(self) -> None:
        """The timed part is over. Checking and clearing away follow."""


def concurrency_for(rate: float) -> int:
    """Enough to keep to the rate while a call takes a quarter of a second."""
    return min(max(32, math.ceil(rate / 4)), MOST_AT_ONCE)


def run(plan: Plan, observer: Observer) -> Results:
    """If it is interrupted, it clears away its matches before it lets the interruption go on."""
    context, links, processes = multiprocessing.get_context("spawn"), [], []
    for number in range(plan.processes):
        ours, theirs = context.Pipe()
        processes.append(context.Process(target=work, args=(plan.share(number), theirs)))
        processes[-1].start()
        theirs.close()
        links.append(ours)
    try:
        return _follow(plan, links, observer)
    finally:
        for link in links:
            with contextlib.suppress(OSError, EOFError):
                link.send(None)
        for link in links:
            with contextlib.suppress(OSError, EOFError):
                while link.recv()[0] not in ("done", "failed"):
                    pass
        for process in processes:
            process.join()


def _follow(plan: Plan, links: list[Connection], observer: Observer) -> Results:
    results, start, waiting = Results(), 0.0, list(links)
    ready, timed, progress = 0, 0, dict.fromkeys(links, (0, 0))
    while waiting:
        for link in filter(wait(waiting).__contains__, list(waiting)):
            try:
                message = link.recv()
            except (EOFError, OSError):
                raise LoadError("one of the generator's processes died") from None
            match message:
                case ("failed", why):
                    raise SetUpError(f"could not set up the matches: {why}")
                case ("ready",) if (ready := ready + 1) == len(links):
                    observer.started(plan)
                    start = time.monotonic() + _until_the_start(plan)
                    for number, each in enumerate(links):  # staggered, so that their operations interleave
                        each.send(start + (min(number / plan.rate, 1) if plan.rate else 0))
                case ("progress", moves, errors):
                    progress[link] = moves, errors
                    observer.progress(time.monotonic() - start, *map(sum, zip(*progress.values(), strict=True)))
                case ("timed",) if (timed := timed + 1) == len(links):
                    observer.ended()
                case ("done", part):
                    results.add(part)
                    waiting.remove(link)
    return results


def _until_the_start(plan: Plan) -> float:
    if plan.start_at is None:
        return 0.02
    if (left := plan.start_at - time.time()) < 0:
        raise LoadError(f"it was ready {-left:,.1f} s after the time to start: choose a later one")
    return left


def holds(results: Results, p99_ms: float) -> bool:
    is_whole = results.operations.count > 0 and not results.counts["lost"] and not results.counts["people unseated"]
    return results.operations.ms(99) <= p99_ms and results.error_share <= _RAMP_ERRORS and is_whole


def ramp_step(plan: Plan, size: int) -> Plan:
    """The size is how many people an evening has, or else the rate."""
    if plan.is_evening:
        return replace(plan, people=size)
    return replace(plan, rate=size, concurrency=max(plan.concurrency, concurrency_for(size)))


def ramp(plan: Plan, p99_ms: float, observer: Observer) -> Iterator[tuple[int, Results | SetUpError]]:
    """Doubles the size from the plan's until it fails to hold, and then closes in on the highest that does.

    Once a size has held, a larger one that cannot be set up is a step that fails.
    """
    size, good, bad = round(plan.people or plan.rate or 1), 0, math.inf
    for _ in range(_RAMP_STEPS):
        try:
            results = run(ramp_step(plan, size), observer)
        except SetUpError as error:
            if not good:
                raise
            yield size, error
            bad = size
        else:
            yield size, results
            good, bad = (size, bad) if holds(results, p99_ms) else (good, size)
        size = round(2 * good if bad == math.inf else (good + bad) / 2)
        if bad <= good * _RAMP_PRECISION or size in (0, good, bad):
            return
