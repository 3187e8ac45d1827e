"""Putting the JSON reports of several runs together, or side by side."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cardtable.tools.load import report
from cardtable.tools.load.results import Results
from cardtable.tools.load.runs import LoadError

Report = dict[str, Any]

_ALIKE = ("scenario", "game", "protocol")
_SIZES = ("people", "rate", "concurrency")
_FLAGS = {"think_seconds": "think", "ramp_p99_ms": "ramp", "interval_seconds": "duration"}
_MOST_SECONDS_APART = 2
_NOISE_MS = 1
_NOISE_IN_ERRORS = 0.001


class Change(NamedTuple):
    measure: str
    before: float
    after: float
    is_worse: bool


def _require_alike(reports: Sequence[Report], names: Sequence[str]) -> None:
    for name in names:
        if len(values := {repr(each.get(name)) for each in reports}) > 1:
            raise LoadError(f"the runs differ in their --{_FLAGS.get(name, name)}: {' and '.join(sorted(values))}")


def merged(reports: Sequence[Report]) -> tuple[Report, Results]:
    """For generators that ran together."""
    if any("ramp" in each for each in reports):
        raise LoadError("the report of a ramp cannot be merged")
    if any("results" not in each for each in reports):
        raise LoadError("a report of version 0.1 has no histograms, so it cannot be merged")
    _require_alike(reports, (*_ALIKE, "think_seconds", "interval_seconds"))
    parts, total = [Results.from_json(each["results"]) for each in reports], Results()
    starts = [start for each in reports for start in each.get("starts", [each["results"]["began_at"]])]
    if len(set(starts)) < len(starts):
        raise LoadError("the same run is given twice")
    if len(lengths := {round(part.seconds, 1) for part in parts}) > 1:
        raise LoadError(f"the runs lasted {min(lengths):g} and {max(lengths):g} s: give them all the same --duration")
    for part in parts:
        total.add(part)
    if (apart := max(starts) - total.began_at) > _MOST_SECONDS_APART:
        raise LoadError(f"the runs began {apart:,.0f} s apart: give them all the same --start-at")
    asked = {name: reports[0][name] for name in (*_ALIKE, "think_seconds", "interval_seconds")}
    asked["targets"] = sorted({target for each in reports for target in each["targets"]})
    asked |= {name: sum(each[name] or 0 for each in reports) or reports[0][name] for name in _SIZES}
    return report.figures(asked | {"starts": starts}, total), total


def changes(before: Report, after: Report, tolerance: float) -> Iterator[Change]:
    """`tolerance` is the share by which a figure may be worse. Ramps are compared by the most that they held."""
    _require_alike([before, after], _ALIKE)
    if ("ramp" in before) != ("ramp" in after):
        raise LoadError("a ramp can be compared only with another")
    settings = ("think_seconds", "ramp_p99_ms") if "ramp" in before else ("think_seconds", *_SIZES)
    _require_alike([before, after], [name for name in settings if name in before and name in after])  # 0.1 had fewer

    def more_is_better(measure: str, name: str) -> Change:
        old, new = before[name] or 0, after[name] or 0
        return Change(measure, old, new, new < old * (1 - tolerance) or (not new and after["scenario"] != "watchers"))

    if "ramp" in before:
        size = "people" if "highest_people" in before else "rate"
        yield more_is_better(f"highest {size} held", f"highest_{size}")
    else:
        yield more_is_better("moves a second", "moves_a_second")
        for percentile in ("p50", "p99"):
            old, new = before["operation_ms"][percentile], after["operation_ms"][percentile]
            yield Change(f"{percentile} in ms", old, new, new > max(old * (1 + tolerance), old + _NOISE_MS))
        old, new = before["error_share"], after["error_share"]
        yield Change("errors in %", 100 * old, 100 * new, new > max(old * (1 + tolerance), old + _NOISE_IN_ERRORS))
    for name in ("moves_lost", "moves_unchecked"):
        yield Change(name.replace("_", " "), before[name], after[name], after[name] > 0)
