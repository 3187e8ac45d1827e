"""Running a plan over several processes."""

import contextlib
import math
import multiprocessing
import time
from multiprocessing.connection import Connection, wait

from cardtable.tools.load.plan import Plan
from cardtable.tools.load.results import Results
from cardtable.tools.load.worker import work

MOST_AT_ONCE = 20_000


class LoadError(Exception):
    """A run could not start, or broke off."""


class SetUpError(LoadError):
    """The servers did not take the matches or the people."""


class Interrupted(KeyboardInterrupt):
    def __init__(self, results: Results) -> None:
        self.results = results
        """What had been measured. Its `seconds` is 0 if the timed part had not begun."""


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
    results = Results()
    try:
        _follow(plan, links, observer, results)
    except KeyboardInterrupt:
        raise Interrupted(results) from None
    finally:
        for link in links:
            with contextlib.suppress(OSError, EOFError):
                link.send(None)
        for link in links:
            with contextlib.suppress(OSError, EOFError):
                while (message := link.recv())[0] not in ("done", "failed"):
                    pass
                if message[0] == "done":
                    results.add(message[1])
        for process in processes:
            process.join()
    return results


def _follow(plan: Plan, links: list[Connection], observer: Observer, results: Results) -> None:
    start, waiting = 0.0, list(links)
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


def _until_the_start(plan: Plan) -> float:
    if plan.start_at is None:
        return 0.02
    if (left := plan.start_at - time.time()) < 0:
        raise LoadError(f"it was ready {-left:,.1f} s after the time to start: choose a later one")
    return left
