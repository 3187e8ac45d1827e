"""`cardtable load`: drives a deployment with whole matches, and reports how it held up."""

import argparse
import math
import os
import time
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from rich.progress import Progress

from cardtable.ai.bots import BOTS, DEFAULT_BOT
from cardtable.engine.games import NAMED_RULES
from cardtable.service.server.flags import seconds, whole
from cardtable.tools.cli import load_output
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.progress import progress_bar
from cardtable.tools.cli.terminal.text import printable
from cardtable.tools.load import ramp, report, runs
from cardtable.tools.load.local import SERVE, local_server, signals_as_interrupts
from cardtable.tools.load.plan import SCENARIOS, THINK_SECONDS, Plan
from cardtable.tools.load.results import Results

_IDLE_WATCHERS = {"watchers": 1000, "mix": 100}
_FIRST_RATE = 200
_FIRST_CROWD = 500
_LATEST_START_SECONDS = 3600  # an evening plays while it waits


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
    add("--people", type=whole(1, 10**6), metavar="N", help=f"for evening (default: {_FIRST_CROWD})")
    add("--think", type=seconds(0.001, 10), metavar="TIME", help="for evening: on average, for a move (default: 5s)")
    add(
        "--protocol",
        choices=("grpc", "stream", "connect", "connect-json"),
        default="grpc",
        help="stream is gRPC with StreamMoves",
    )
    add(
        "--duration",
        type=seconds(0.5, 86_400),
        default=10,
        metavar="TIME",
        help="of the run, or of each step of a ramp (default: 10s)",
    )
    add("--rate", type=whole(1, 10**6), metavar="N", help="start this many operations a second, come what may")
    add("--concurrency", type=whole(1, runs.MOST_AT_ONCE), metavar="N", help="operations at once (default: 32)")
    add("--ramp", type=load_output.amount, metavar="P99_MS", help="raise --rate or --people as far as this p99 holds")
    add("--up-to", type=whole(1, 10**6), metavar="N", help="the highest rate or the most people that a ramp may try")
    add("--matches", type=whole(1, 10**6), default=0, metavar="N", help="keep this many going (default: --concurrency)")
    add("--watchers", type=whole(0, 10**6), metavar="N", help="idle ones (default: 1000 for watchers, 100 for mix)")
    add(
        "--connections",
        type=whole(1, 1000),
        default=1,
        metavar="N",
        help="to each target from each process (default: 1)",
    )
    add("--scatter", action="store_true", help="send each call on any connection, not each match on its own")
    add("--processes", type=whole(1, 256), default=1, metavar="N", help="of the generator (default: 1)")
    add("--timeout", type=seconds(0.01, 600), default=5, metavar="TIME", help="of each call (default: 5s)")
    add("--tls", action="store_true", help="reach the targets over TLS")
    add("--tls-ca", type=Path, metavar="FILE", help="as --tls, trusting this PEM certificate")
    add("--start-at", type=_moment, metavar="TIME", help="set up now, and start timing then, within an hour")
    load_output.add_arguments(parser)
    parser.epilog = "A lost move always fails the run. If the servers need an API key, put it in CARDTABLE_API_KEY."


def _moment(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected a date and time, as in 2030-01-31T20:00:00Z, not {text!r}"
        ) from None
    if not 0 < (ahead := moment - time.time()) <= _LATEST_START_SECONDS:
        raise argparse.ArgumentTypeError(f"{text!r} is {'over an hour away' if ahead > 0 else 'in the past'}")
    return moment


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
    if not arguments.protocol.startswith("connect") and any(
        target.startswith(("http://", "https://")) for target in arguments.targets
    ):
        raise CommandError("a URL is a target for --protocol connect: for gRPC, give HOST:PORT")
    if arguments.scenario == "watchers" and (arguments.rate or arguments.ramp is not None):
        raise CommandError("idle watchers have no rate: add --watchers to another scenario")
    is_evening = arguments.scenario == "evening"
    unused = ("rate", "concurrency", "matches", "watchers", "scatter") if is_evening else ("people", "think")
    if given := [f"--{name}" for name in unused if getattr(arguments, name)]:
        raise CommandError(f"the scenario {arguments.scenario} does not use {' or '.join(given)}")
    if arguments.up_to and arguments.ramp is None:
        raise CommandError("--up-to is the limit of a ramp: add --ramp")
    if arguments.start_at and arguments.ramp is not None:
        raise CommandError("a ramp cannot have --start-at, since each generator would choose its own steps")
    load_output.check_files(arguments)
    try:
        certificate = arguments.tls_ca and arguments.tls_ca.read_bytes()
    except OSError as error:
        raise CommandError(f"cannot read {arguments.tls_ca}: {error.strerror}") from None
    rate = arguments.rate or (None if arguments.ramp is None or is_evening else _FIRST_RATE)
    return Plan(
        targets=tuple(arguments.targets),
        rules=NAMED_RULES[arguments.game],
        seconds=arguments.duration,
        rate=rate,
        people=(arguments.people or _FIRST_CROWD) * is_evening,
        think=arguments.think or THINK_SECONDS,
        concurrency=arguments.concurrency or runs.concurrency_for(rate or 0),
        watchers=_IDLE_WATCHERS.get(arguments.scenario, 0) if arguments.watchers is None else arguments.watchers,
        tls=arguments.tls or bool(certificate),
        tls_ca=certificate,
        api_key=os.environ.get("CARDTABLE_API_KEY", "").strip(),
        **{
            name: getattr(arguments, name)
            for name in (
                "scenario",
                "protocol",
                "matches",
                "bot",
                "connections",
                "scatter",
                "processes",
                "timeout",
                "start_at",
            )
        },
    )


def run(arguments: argparse.Namespace) -> None:
    plan, steps = _plan(arguments), list[ramp.Step]()
    try:
        with ExitStack() as stack:
            stack.enter_context(signals_as_interrupts())
            if not plan.targets:
                local = stack.enter_context(local_server(*SERVE))
                plan = replace(plan, targets=(local.url if plan.is_over_http else local.address,))
            observer = _Bar(stack.enter_context(progress_bar(beside_output=True)))
            if arguments.ramp is None:
                outcome = _figures(plan, runs.run(plan, observer))
            else:
                for step in ramp.steps(plan, arguments.ramp, observer, arguments.up_to or math.inf):
                    steps.append(step)
                    print(f"{step.size:>8,}{' people' if plan.is_evening else '/s'}: {printable(_account(step))}")
                print()
                outcome = ramp.figures(plan, arguments.ramp, steps)
    except runs.LoadError as error:
        raise CommandError(printable(str(error))) from None
    except runs.Interrupted as interruption:
        if steps:
            load_output.finish(*ramp.figures(plan, arguments.ramp, steps), arguments)
        elif interruption.results.seconds and arguments.ramp is None:
            load_output.finish(*_figures(plan, interruption.results), arguments)
        raise
    load_output.finish(*outcome, arguments)


def _figures(plan: Plan, results: Results) -> tuple[dict[str, Any], Results]:
    return report.figures(report.settings(plan), results), results


def _account(step: ramp.Step) -> str:
    verdict = f"fails: {step.fault}" if step.fault else "holds"
    if step.results is None:
        return verdict
    return f"p99 {step.results.operations.ms(99):,.1f} ms, {step.results.error_share:.1%} errors, {verdict}"
