"""The figures of a run, for a program and for a terminal."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from cardtable.engine.games import preset_of
from cardtable.tools.load.plan import Plan
from cardtable.tools.load.results import PERCENTILES, Latencies, Results, RoughLatencies, interval_for

LIMITED = "The generator was the bottleneck, so the server may do more: add --processes, or run it on another machine."
_FEWEST_FOR_A_P99 = 100


def _spread(latencies: Latencies) -> dict[str, float]:
    return {"count": latencies.count, **{f"p{p:g}": latencies.ms(p) for p in PERCENTILES}, "max": latencies.ms(100)}


def checks(counts: Counter[str]) -> dict[str, int]:
    return {
        "moves_checked": counts["checked"],
        "moves_lost": counts["lost"],
        "moves_unchecked": counts["unchecked"],
        "matches_left_behind": counts["left behind"],
    }


def settings(plan: Plan) -> dict[str, Any]:
    return {
        "scenario": plan.scenario,
        "game": preset_of(plan.rules) or plan.rules.game,
        "protocol": plan.protocol,
        "targets": plan.targets,
        "rate": plan.rate,
        "concurrency": None if plan.is_evening else plan.concurrency,
        "people": plan.people,
        "think_seconds": plan.think if plan.is_evening else None,
        "interval_seconds": interval_for(plan.seconds),
    }


def figures(asked: dict[str, Any], results: Results) -> dict[str, Any]:
    """`asked` is the run's settings."""
    counts, seconds = results.counts, range(int(results.seconds))
    intervals = [
        results.operations_by_interval.get(number) or RoughLatencies()
        for number in range(len(seconds[:: asked["interval_seconds"]]))
    ]
    return {
        **asked,
        "date": datetime.fromtimestamp(results.began_at, UTC).isoformat(timespec="seconds"),
        "server_versions": sorted(results.versions),
        "seconds": results.seconds,
        "moves_a_second": results.rate("moves"),
        "matches_a_second": results.rate("matches"),
        "suggestions_a_second": results.rate("suggestions"),
        "watchers": counts["watchers"],
        "watchers_refused": counts["watchers asked for"] - counts["watchers"],
        "people_unseated": counts["people unseated"],
        "latency_ms": {rpc: _spread(latencies) for rpc, latencies in sorted(results.latencies.items())},
        "wait_ms": {name: _spread(latencies) for name, latencies in sorted(results.waits.items())},
        "operation_ms": _spread(results.operations),
        "failure_ms": _spread(results.failures),
        "errors": dict(results.errors.most_common()),
        "errors_by_rpc": {rpc: dict(errors.most_common()) for rpc, errors in sorted(results.errors_by_rpc.items())},
        "error_share": results.error_share,
        **checks(counts),
        "generator_cpu": results.busiest,
        "generator_limited": results.generator_limited,
        "succeeded_each_second": [results.succeeded_in[second] for second in seconds],
        "failed_each_second": [results.failed_in[second] for second in seconds],
        **{f"p{p}_ms_each_interval": [each.ms(p) if each.count else None for each in intervals] for p in (50, 99)},
        "results": results.as_json(),
    }


def _pace(found: dict[str, Any]) -> str:
    if found["people"]:
        return f"{found['people']:,} people who think for {found['think_seconds']:g} s"
    return f"at {found['rate']:g} a second" if found["rate"] else f"{found['concurrency']} at a time"


def _verdict(found: dict[str, Any]) -> Iterator[str]:
    """Of a ramp."""
    p99, at_least = found["ramp_p99_ms"], "at least " * all(step["holds"] for step in found["ramp"])
    if people := found.get("highest_people"):
        yield f"This deployment holds {at_least}{people:,} people, with 99% of moves seen within {p99:g} ms."
    elif rate := found.get("highest_rate"):
        yield f"The highest rate that holds a p99 of {p99:g} ms is {at_least}{rate:,.0f} a second."
    yield "The figures below are from this step of the ramp:"


def summary(found: dict[str, Any]) -> Iterator[str]:
    if "ramp" in found:
        yield from _verdict(found)
    yield f"{found['scenario']}, {found['game']} over {found['protocol']}, {_pace(found)}, for {found['seconds']:.1f} s"
    yield f"Begun {found['date']}, against version {', '.join(found['server_versions'])}"
    rates = [f"{found['moves_a_second']:,.0f} moves/s", f"{found['matches_a_second']:,.1f} matches/s"]
    optional = {
        "suggestions_a_second": "suggestions/s",
        "watchers": "idle watchers",
        "watchers_refused": "idle watchers refused",
        "people_unseated": "people with no match at the start",
    }
    yield ", ".join(rates + [f"{found[name]:,.0f} {words}" for name, words in optional.items() if found[name] >= 1])
    yield f"Errors: {found['failure_ms']['count']:,}" if found["errors"] else "Errors: none"
    for rpc, errors in found["errors_by_rpc"].items():
        yield f"  {rpc}: {', '.join(f'{reason} {count:,}' for reason, count in errors.items())}"
    extent = " in all the steps" if "ramp" in found else ", timed or not" * bool(found["people"])
    yield f"Acknowledged moves{extent}: {found['moves_checked']:,} checked, {found['moves_lost']:,} lost"
    if found["moves_unchecked"] or found["matches_left_behind"]:
        left, unchecked = found["matches_left_behind"], found["moves_unchecked"]
        yield f"No answer came at the end: {unchecked:,} moves are unchecked, and {left:,} matches will expire."
    if found["scenario"] != "watchers" and (timed := found["operation_ms"]["count"]) < _FEWEST_FOR_A_P99:
        yield f"Too little was timed for a sound p99 ({timed} of the {_FEWEST_FOR_A_P99} needed): lengthen --duration."
    if found["generator_limited"]:
        yield LIMITED


def latency_rows(found: dict[str, Any]) -> Iterator[list[str]]:
    """The first is the heading."""
    yield ["ms", "count", *(f"p{p:g}" for p in PERCENTILES), "max"]
    rows = {
        **found["latency_ms"],
        "(failed calls)": found["failure_ms"],
        **{f"({name})": spread for name, spread in found["wait_ms"].items()},
        "(a move is seen)" if found["people"] else "(whole operations)": found["operation_ms"],
    }
    for name, spread in rows.items():
        count, *times = spread.values()
        if count:
            yield [name, f"{count:,}", *(f"{ms:,.1f}" for ms in times)]
