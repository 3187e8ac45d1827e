"""What a move costs the server, by each protocol, against a server that does nothing."""

import statistics
import sys
from contextlib import ExitStack
from itertools import cycle, islice

import uvloop

from cardtable.tools.bench import empty, harness
from cardtable.tools.bench.harness import Run, row, server_on
from cardtable.tools.bench.timing import TWO_HANDED_GAMES
from cardtable.tools.load.local import Local, local_server

_WAYS = {
    "grpc": "MakeMove",
    "connect": "  over Connect, binary",
    "connect-json": "  over Connect, JSON",
    "stream": "StreamMoves",
}


def _empty_call(server: Local) -> float:
    before = harness.cpu_seconds(server.pid)
    calls = uvloop.run(empty.call_it(server.address, harness.at_once("grpc"), harness.SECONDS))
    return (harness.cpu_seconds(server.pid) - before) / calls


def _move(server: Local, game: str, protocol: str) -> float:
    target = server.url if protocol.startswith("connect") else server.address
    return Run(server, game, protocol=protocol, targets=(target,), concurrency=harness.at_once(protocol)).for_a_move()


def moves(rounds: int, redis_url: str | None) -> None:
    """Each run is set against the mean of the yardstick's runs just before and after it."""
    ratios: dict[str, list[float]] = {}
    costs: dict[str, list[float]] = {}
    with ExitStack() as stack:
        yardstick = stack.enter_context(local_server(sys.executable, "-m", empty.__name__))
        stores = {"no Redis": None, **({"Redis": redis_url} if redis_url else {})}
        servers = {store: stack.enter_context(server_on(url))[0] for store, url in stores.items()}
        empties = [_empty_call(yardstick)]
        for game in islice(cycle(TWO_HANDED_GAMES), rounds):
            for store, server in servers.items():
                found = {f"{way}, {store}": _move(server, game, protocol) for protocol, way in _WAYS.items()}
                empties.append(_empty_call(yardstick))
                for name, cost in found.items():
                    costs.setdefault(name, []).append(cost)
                    ratios.setdefault(name, []).append(statistics.fmean(empties[-2:]) / cost)
    row("For each CPU-second of the server", "calls", "of empty", "least", "most")
    row("an empty grpc.aio handler", f"{1 / statistics.median(empties):,.0f}")
    for name, shares in ratios.items():
        figures = (f"{pick(shares):.0%}" for pick in (statistics.median, min, max))
        row(name, f"{1 / statistics.median(costs[name]):,.0f}", *figures)
