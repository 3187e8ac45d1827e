"""Running a plan at rising sizes, to find the largest that holds. The size is an evening's people, or else the rate."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from cardtable.tools.load import report, runs
from cardtable.tools.load.plan import Plan
from cardtable.tools.load.results import Results

_MOST_STEPS = 14
_PRECISION = 1.1
_MOST_ERRORS = 0.001


class Step(NamedTuple):
    size: int
    results: Results | None
    """None if it could not be set up."""
    fault: str
    """Why it does not hold, or nothing."""


def fault_in(results: Results, p99_ms: float) -> str:
    if results.counts["lost"]:
        return "acknowledged moves were lost"
    if results.error_share > _MOST_ERRORS:
        errors = ((count, why, rpc) for rpc, reasons in results.errors_by_rpc.items() for why, count in reasons.items())
        _, reason, rpc = max(errors)
        return f"the commonest error was {reason}, from {rpc}"
    if results.counts["people unseated"]:
        return "not everyone got a match"
    if not results.operations.count:
        return "nothing was timed"
    return "too slow" * (results.operations.ms(99) > p99_ms)


def _at_size(plan: Plan, size: int) -> Plan:
    if plan.is_evening:
        return replace(plan, people=size)
    return replace(plan, rate=size, concurrency=max(plan.concurrency, runs.concurrency_for(size)))


def steps(plan: Plan, p99_ms: float, observer: runs.Observer, up_to: float = math.inf) -> Iterator[Step]:
    """Doubles the size from the plan's until it fails to hold, and then closes in on the highest that does.

    Once a size has held, a larger one that cannot be set up is a step that fails.
    """
    size, good, bad = round(min(plan.people or plan.rate or 1, up_to)), 0, math.inf
    for _ in range(_MOST_STEPS):
        try:
            results = runs.run(_at_size(plan, size), observer)
            step = Step(size, results, fault_in(results, p99_ms))
        except runs.SetUpError as error:
            if not good:
                raise
            step = Step(size, None, str(error))
        yield step
        good, bad = (good, size) if step.fault else (size, bad)
        size = round(min(2 * good, up_to) if bad == math.inf else (good + bad) / 2)
        if bad <= good * _PRECISION or size in (0, good, bad):
            return


def figures(plan: Plan, p99_ms: float, taken: Sequence[Step]) -> tuple[dict[str, Any], Results]:
    """Those of the largest step that held, or if none did, of the smallest. The checks are of all the steps."""
    name, by_size = "people" if plan.is_evening else "rate", attrgetter("size")
    good, bad = [step for step in taken if not step.fault], [step for step in taken if step.fault]
    size, best, fault = max(good, key=by_size) if good else min(bad, key=by_size)
    assert best, "a ramp gives up if it cannot set up before a step has held"
    found = report.figures(report.settings(_at_size(plan, size)), best)
    found["ramp"] = [
        {
            name: step.size,
            "p99_ms": step.results and step.results.operations.ms(99),
            "error_share": step.results and step.results.error_share,
            "holds": not step.fault,
            "fault": step.fault,
            "generator_limited": bool(step.results and step.results.generator_limited),
        }
        for step in taken
    ]
    found |= {"ramp_p99_ms": p99_ms, f"highest_{name}": None if fault else size}
    found |= report.checks(sum((step.results.counts for step in taken if step.results), Counter[str]()))
    if bad and (first_to_fail := min(bad, key=by_size).results):
        found["generator_limited"] |= first_to_fail.generator_limited
    return found, best
