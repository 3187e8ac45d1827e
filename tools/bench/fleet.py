"""What a move costs a fleet, where it reaches any instance and is sent to both players."""

import statistics
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

from cardtable.tools.bench.harness import Run, at_once, cpu_seconds, row, two_instances
from cardtable.tools.load.local import SERVE, Local

_RULES = ("binoklis", "tablic")


def _costs(pair: tuple[Local, Local], game: str) -> dict[str, float]:
    both = {"cpu": lambda: sum(cpu_seconds(server.pid) for server in pair)}
    targets = tuple(server.address for server in pair)
    runs = {
        "through any of two instances, to two watchers": Run(
            pair[0], game, gauges=both, targets=targets, scenario="attended", scatter=True, concurrency=at_once("grpc")
        ),
        "on StreamMoves": Run(pair[0], game, protocol="stream"),
    }
    return {name: run.for_a_move() for name, run in runs.items()}


def measure(rounds: int, redis_url: str, against: Path | None) -> None:
    programs = [SERVE, *([(str(against), "serve")] if against else [])]
    with ExitStack() as stack:
        pairs = [stack.enter_context(two_instances(redis_url, program)) for program in programs]
        samples = [[_costs(pair, game) for pair in pairs] for game in islice(cycle(_RULES), rounds)]
    row("The servers' CPU for a move", "µs", *["of other", "least", "most"] * bool(against))
    for name in samples[0][0]:
        shares = [ours[name] / theirs[name] for ours, *other in samples for theirs in other]
        figures = (f"{pick(shares):.0%}" for pick in (statistics.median, min, max) if shares)
        row(name, f"{1e6 * statistics.median(ours[name] for ours, *_ in samples):,.0f}", *figures)
