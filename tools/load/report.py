"""The figures of a run, for a program and for a terminal."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from cardtable.tools.load.plan import Plan
from cardtable.tools.load.results import PERCENTILES, Latencies, Results

LIMITED = "The generator was the bottleneck, so the server may do more: add --processes, or run it on another machine."


def _spread(latencies: Latencies) -> dict[str, float]:
    return {"count": latencies.count, **{f"p{p:g}": latencies.ms(p) for p in PERCENTILES}, "max": latencies.ms(100)}


def checks(counts: Counter[str]) -> dict[str, int]:
    return {
        "moves_checked": counts["checked"],
        "moves_lost": counts["lost"],
        "moves_unchecked": counts["unchecked"],
        "matches_left_behind": counts["left behind"],
    }


def figures(plan: Plan, results: Results) -> dict[str, Any]:
    counts, seconds = results.counts, range(int(results.seconds))
    return {
        "scenario": plan.scenario,
        "game": plan.rules.game,
        "protocol": plan.protocol,
        "targets": plan.targets,
        "rate": plan.rate,
        "concurrency": plan.concurrency,
        "seconds": results.seconds,
        "moves_a_second": results.rate("moves"),
        "matches_a_second": results.rate("matches"),
        "suggestions_a_second": results.rate("suggestions"),
        "watchers": counts["watchers"],
        "latency_ms": {rpc: _spread(latencies) for rpc, latencies in sorted(results.latencies.items())},
        "operation_ms": _spread(results.operations),
        "failure_ms": _spread(results.failures),
        "errors": dict(results.errors.most_common()),
        "error_share": results.error_share,
        **checks(counts),
        "generator_cpu": results.busiest,
        "generator_limited": results.generator_limited,
        "succeeded_each_second": [results.succeeded_in[second] for second in seconds],
        "failed_each_second": [results.failed_in[second] for second in seconds],
    }


def summary(found: dict[str, Any]) -> Iterator[str]:
    pace = f"at {found['rate']:g} a second" if found["rate"] else f"{found['concurrency']} at a time"
    yield f"{found['scenario']}, {found['game']} over {found['protocol']}, {pace}, for {found['seconds']:.1f} s"
    rates = [f"{found['moves_a_second']:,.0f} moves/s", f"{found['matches_a_second']:,.1f} matches/s"]
    rates += [f"{found['suggestions_a_second']:,.0f} suggestions/s"] * bool(found["suggestions_a_second"])
    yield ", ".join(rates + [f"{found['watchers']:,} idle watchers"] * bool(found["watchers"]))
    yield f"Errors: {', '.join(f'{reason} {count:,}' for reason, count in found['errors'].items()) or 'none'}"
    yield f"Acknowledged moves: {found['moves_checked']:,} checked, {found['moves_lost']:,} lost"
    if found["moves_unchecked"] or found["matches_left_behind"]:
        left, unchecked = found["matches_left_behind"], found["moves_unchecked"]
        yield f"No answer came at the end: {unchecked:,} moves are unchecked, and {left:,} matches will expire."
    if found["generator_limited"]:
        yield LIMITED


def latency_rows(found: dict[str, Any]) -> Iterator[list[str]]:
    """The first is the heading."""
    yield ["ms", "count", *(f"p{p:g}" for p in PERCENTILES), "max"]
    rows = {**found["latency_ms"], "(failed calls)": found["failure_ms"], "(whole operations)": found["operation_ms"]}
    for name, spread in rows.items():
        count, *times = spread.values()
        if count:
            yield [name, f"{count:,}", *(f"{ms:,.1f}" for ms in times)]
