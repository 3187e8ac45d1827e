"""`cardtable load`: drives a deployment with whole matches, and reports how it held up."""

import argparse
import json
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from rich.progress import Progress

from cardtable.ai.bots import BOTS, DEFAULT_BOT
from cardtable.engine.games import NAMED_RULES
from cardtable.service.server.flags import seconds, whole
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.progress import progress_bar
from cardtable.tools.cli.terminal.text import printable
from cardtable.tools.load import report, runs
from cardtable.tools.load.local import SERVE, local_server, signals_as_interrupts
from cardtable.tools.load.page import page
from cardtable.tools.load.plan import SCENARIOS, Plan
from cardtable.tools.load.results import Results

_IDLE_WATCHERS = {"watchers": 1000, "mix": 100}
_FIRST_RATE = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="*", metavar="HOST:PORT", help="the servers to drive (default: one that it starts)")
    add("--scenario", choices=SCENARIOS, default="humans", help="default: %(default)s")
    add("--game", type=str.lower, choices=NAMED_RULES, default="tabinet", help="default: %(default)s")
    add(
        "--bot",
        type=str.lower,
        choices=BOTS,
        default=DEFAULT_BOT,
        help="the opponent or adviser (default: %(default)s)",
    )
    add("--protocol", choices=("grpc", "stream", "connect"), default="grpc", help="stream is gRPC with StreamMoves")
    add("--duration", type=seconds(0.5, 86_400), default=10, metavar="TIME", help="or of a ramp's step (default: 10s)")
    add("--rate", type=whole(1, 10**6), metavar="N", help="start this many operations a second, come what may")
    add("--concurrency", type=whole(1, runs.MOST_AT_ONCE), metavar="N", help="operations at once (default: 32)")
    add("--ramp", type=_amount, metavar="P99_MS", help="find the highest rate that holds this p99, starting at --rate")
    add("--matches", type=whole(1, 10**6), default=0, metavar="N", help="keep this many going (default: --concurrency)")
    add("--watchers", type=whole(0, 10**6), metavar="N", help="idle ones (default: 1000 for watchers, 100 for mix)")
    add("--connections", type=whole(1, 1000), default=1, metavar="N", help="to each target from each process")
    add("--processes", type=whole(1, 256), default=1, metavar="N", help="of the generator (default: 1)")
    add("--timeout", type=seconds(0.01, 600), default=5, metavar="TIME", help="of each call (default: 5s)")
    add("--tls", action="store_true", help="reach the targets over TLS")
    add("--tls-ca", type=Path, metavar="FILE", help="as --tls, trusting this PEM certificate")
    add("--json", type=Path, metavar="FILE", help="write the figures here too")
    add("--html", type=Path, metavar="FILE", help="write a report with plots here")
    add("--max-p99", type=_amount, metavar="MS", help="fail if the operations' p99 is over this")
    add("--max-errors", type=_amount, metavar="PERCENT", help="fail if more than this share of calls fail")
    add("--min-moves", type=_amount, metavar="N", help="fail under this many moves a second")
    parser.epilog = "A lost move always fails the run. If the servers need an API key, put it in CARDTABLE_API_KEY."


def _amount(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (amount := float(text.removesuffix("%").removesuffix("ms"))) < math.inf:
            return amount
    raise argparse.ArgumentTypeError(f"expected a number from 0 up, not {text!r}")


class _Bar(runs.Observer):
    def __init__(self, bar: Progress) -> None:
        self._bar, self._task = bar, bar.add_task("setting up", total=None)

    def started(self, plan: Plan) -> None:
        self._bar.reset(self._task, total=math.ceil(plan.seconds), description="")

    def progress(self, seconds: float, moves: int, errors: int) -> None:
        self._bar.update(
            self._task, completed=seconds, description=f"{moves / seconds:,.0f} moves/s, {errors:,} errors"
        )

    def ended(self) -> None:
        self._bar.update(self._task, description="checking and clearing away")


def _plan(arguments: argparse.Namespace) -> Plan:
    if not arguments.targets and (arguments.tls or arguments.tls_ca):
        raise CommandError("--tls and --tls-ca need a target")
    if arguments.protocol != "connect" and any(
        target.startswith(("http://", "https://")) for target in arguments.targets
    ):
        raise CommandError("a URL is a target for --protocol connect: for gRPC, give HOST:PORT")
    if arguments.scenario == "watchers" and (arguments.rate or arguments.ramp is not None):
        raise CommandError("idle watchers have no rate: add --watchers to another scenario")
    for path in filter(None, (arguments.json, arguments.html)):
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise CommandError(f"cannot write {path}")
    try:
        certificate = arguments.tls_ca and arguments.tls_ca.read_bytes()
    except OSError as error:
        raise CommandError(f"cannot read {arguments.tls_ca}: {error.strerror}") from None
    rate = arguments.rate or (None if arguments.ramp is None else _FIRST_RATE)
    return Plan(
        targets=tuple(arguments.targets),
        rules=NAMED_RULES[arguments.game],
        seconds=arguments.duration,
        rate=rate,
        concurrency=arguments.concurrency or runs.concurrency_for(rate or 0),
        watchers=_IDLE_WATCHERS.get(arguments.scenario, 0) if arguments.watchers is None else arguments.watchers,
        tls=arguments.tls or bool(certificate),
        tls_ca=certificate,
        api_key=os.environ.get("CARDTABLE_API_KEY", "").strip(),
        **{
            name: getattr(arguments, name)
            for name in ("scenario", "protocol", "matches", "bot", "connections", "processes", "timeout")
        },
    )


def run(arguments: argparse.Namespace) -> None:
    plan = _plan(arguments)
    try:
        with ExitStack() as stack:
            stack.enter_context(signals_as_interrupts())
            if not plan.targets:
                local = stack.enter_context(local_server(*SERVE))
                plan = replace(plan, targets=(local.url if plan.protocol == "connect" else local.address,))
            observer = _Bar(stack.enter_context(progress_bar(beside_output=True)))
            if arguments.ramp is None:
                results = runs.run(plan, observer)
                found = report.figures(plan, results)
            else:
                found, results = _ramp(plan, arguments.ramp, observer)
    except runs.LoadError as error:
        raise CommandError(printable(str(error))) from None
    found["failed"] = list(_breaches(found, arguments))
    print(*map(printable, report.summary(found)), "", sep="\n")
    for name, *cells in report.latency_rows(found):
        print(f"{name:<20}" + "".join(f"{cell:>10}" for cell in cells))
    _write(arguments.json, lambda: json.dumps(found, indent=1) + "\n")
    _write(arguments.html, lambda: page(found, results))
    if found["failed"]:
        raise CommandError("; ".join(found["failed"]))


def _write(path: Path | None, text: Callable[[], str]) -> None:
    try:
        if path:
            path.write_text(text(), encoding="utf-8")
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from None


class _Step(NamedTuple):
    rate: float
    held: bool
    results: Results


def _ramp(plan: Plan, p99_ms: float, observer: runs.Observer) -> tuple[dict[str, Any], Results]:
    """The figures are those of the best step, or if none held, of the last."""
    steps, notes = [], []
    for rate, results in runs.ramp(plan, p99_ms, observer):
        held, p99, limited = runs.holds(results, p99_ms), results.operations.ms(99), results.generator_limited
        print(f"{rate:>8,.0f}/s: p99 {p99:,.1f} ms, {results.error_share:.1%} errors, {'holds' if held else 'fails'}")
        steps.append(_Step(rate, held, results))
        notes.append(
            {
                "rate": rate,
                "p99_ms": p99,
                "error_share": results.error_share,
                "holds": held,
                "generator_limited": limited,
            }
        )
    good, by_rate = [step for step in steps if step.held], attrgetter("rate")
    rate, held, best = max(good, key=by_rate) if good else min(steps, key=by_rate)
    print(f"The highest rate that holds a p99 of {p99_ms:g} ms is {rate:,.0f} a second.\n" if held else "")
    found: dict[str, Any] = report.figures(runs.ramp_step(plan, rate), best) | {
        "ramp": notes,
        "highest_rate": rate if held else None,
    }
    found |= report.checks(sum((results.counts for *_, results in steps), Counter[str]()))
    failing = [(rate, results.generator_limited) for rate, held, results in steps if not held]
    found["generator_limited"] |= min(failing, default=(0, False))[1]
    return found, best


def _breaches(found: dict[str, Any], arguments: argparse.Namespace) -> Iterator[str]:
    if found["moves_lost"]:
        yield f"{found['moves_lost']:,} acknowledged moves were lost"
    if found["moves_unchecked"]:
        yield f"{found['moves_unchecked']:,} acknowledged moves could not be checked"
    if "ramp" in found and not found["highest_rate"]:
        yield f"no rate held a p99 of {arguments.ramp:g} ms"
    if arguments.max_p99 is not None and (p99 := found["operation_ms"]["p99"]) > arguments.max_p99:
        yield f"p99 was {p99:g} ms, over {arguments.max_p99:g}"
    if arguments.max_errors is not None and (errors := 100 * found["error_share"]) > arguments.max_errors:
        yield f"{errors:.3g}% of calls failed, over {arguments.max_errors:g}%"
    if arguments.min_moves is not None and found["moves_a_second"] < arguments.min_moves:
        yield f"{found['moves_a_second']:,.0f} moves a second is under {arguments.min_moves:,g}"
