"""What a move costs the server, Redis and the network."""

import statistics
import sys
from contextlib import ExitStack
from itertools import cycle, islice
from typing import Any

import redis
import uvloop

from cardtable.client import Client
from cardtable.engine.games import GAMES, NAMED_RULES
from cardtable.tools.bench import empty, harness
from cardtable.tools.bench.harness import Gauge, Run, row, server_on
from cardtable.tools.load.local import Local, local_server
from cardtable.tools.load.tables import script

MATCHES_WEIGHED = 128
_WAYS = {
    "grpc": "MakeMove",
    "connect": "  over Connect, binary",
    "connect-json": "  over Connect, JSON",
    "stream": "StreamMoves",
}


def _empty_call(server: Local) -> float:
    before = harness.cpu_seconds(server.pid)
    calls = uvloop.run(empty.call_it(server.address, harness.AT_ONCE, harness.SECONDS))
    return (harness.cpu_seconds(server.pid) - before) / calls


def _move(server: Local, game: str, protocol: str) -> float:
    target = server.url if protocol.startswith("connect") else server.address
    return Run(server, game, protocol=protocol, targets=(target,)).for_a_move()


def moves(rounds: int, redis_url: str | None) -> None:
    """Each run is set against the mean of the yardstick's runs just before and after it."""
    ratios: dict[str, list[float]] = {}
    costs: dict[str, list[float]] = {}
    with ExitStack() as stack:
        yardstick = stack.enter_context(local_server(sys.executable, "-m", empty.__name__))
        stores = {"in-process store": None, **({"Redis": redis_url} if redis_url else {})}
        servers = {store: stack.enter_context(server_on(url))[0] for store, url in stores.items()}
        empties = [_empty_call(yardstick)]
        for game in islice(cycle(GAMES), rounds):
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


def sizing(rounds: int, redis_url: str | None) -> None:
    assert redis_url
    with ExitStack() as stack:
        store: Any = stack.enter_context(redis.Redis.from_url(redis_url))
        warm, prefix = stack.enter_context(server_on(redis_url))
        cold, _ = stack.enter_context(server_on(redis_url, "--cached-matches", "1"))

        def info(section: str, *names: str) -> Gauge:
            return lambda: sum(map(store.info(section).get, names))

        gauges = {
            "redis cpu": info("cpu", "used_cpu_sys", "used_cpu_user"),
            "redis bytes": info("stats", "total_net_input_bytes", "total_net_output_bytes"),
            "all bytes": harness.loopback_bytes,
        }
        cases = {
            "MakeMove, cached": (warm, "grpc", "humans"),
            "MakeMove, not cached": (cold, "grpc", "humans"),
            "MakeMove, cached, and sent to a watcher": (warm, "grpc", "watched"),
            "StreamMoves, cached": (warm, "stream", "humans"),
        }
        samples = [
            {
                name: Run(server, game, gauges=gauges, protocol=protocol, scenario=scenario)
                for name, (server, protocol, scenario) in cases.items()
            }
            for game in islice(cycle(GAMES), rounds)
        ]
        row("", "CPU µs", "", "bytes", "")
        row("For each move", "server", "Redis", "client", "Redis")
        for name in cases:
            mean = {key: statistics.fmean(each[name].for_a_move(key) for each in samples) for key in ("cpu", *gauges)}
            figures = 1e6 * mean["cpu"], 1e6 * mean["redis cpu"], mean["all bytes"] - mean["redis bytes"]
            row(name, *(f"{figure:,.0f}" for figure in (*figures, mean["redis bytes"])))
        sizes = (f"{_redis_bytes(warm, store, prefix, game):,.0f}" for game in GAMES)
        row(f"Redis bytes for a match half played: {', '.join(GAMES)}", *sizes)


def _redis_bytes(server: Local, store: Any, prefix: str, game: str) -> float:
    with Client(server.address) as client:
        matches = [client.create_match(game, ["North", "South"], seed=seed) for seed in range(MATCHES_WEIGHED)]
        for seed, match in enumerate(matches):
            whole = script(NAMED_RULES[game], seed)
            for seat, move in whole[: len(whole) // 2]:
                match.seats[seat].play(move, chosen_from=match.seats[seat].refresh().state)
        keys = (key for key in store.scan_iter(f"{prefix}:*") if not key.endswith(b":fence"))
        size = sum(store.memory_usage(key, samples=0) for key in keys)
        for match in matches:
            match.owner.delete()
    return float(size) / len(matches)
