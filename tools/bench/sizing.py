"""What an evening's crowd uses of the servers, Redis and the network."""

import statistics
from typing import Any

import redis

from cardtable.client import Client
from cardtable.engine.games import NAMED_RULES
from cardtable.tools.bench import harness
from cardtable.tools.bench.harness import Gauge, Run, row, server_on, two_instances
from cardtable.tools.bench.timing import TWO_HANDED_GAMES
from cardtable.tools.load.local import Local
from cardtable.tools.load.plan import THINK_SECONDS
from cardtable.tools.load.tables import script

PEOPLE = 1000
SECONDS = 30
MATCHES_WEIGHED = 128


def measure(rounds: int, redis_url: str) -> None:
    with redis.Redis.from_url(redis_url) as store:
        samples = [[_evening(redis_url, store, game) for _ in range(rounds)] for game in TWO_HANDED_GAMES]
        row(f"An evening of {PEOPLE:,} people, on two instances", *TWO_HANDED_GAMES)
        for name in samples[0][0]:
            row(name, *(f"{statistics.median(each[name] for each in runs):,.2f}" for runs in samples))
        with server_on(redis_url) as (server, prefix):
            sizes = (f"{_redis_bytes(server, store, prefix, game):,.0f}" for game in TWO_HANDED_GAMES)
            row("Redis bytes for a match half played", *sizes)


def _evening(redis_url: str, store: Any, game: str) -> dict[str, float]:
    def info(section: str, *names: str) -> Gauge:
        return lambda: sum(map(store.info(section).get, names))

    with two_instances(redis_url) as pair:
        gauges = {
            "cpu": lambda: sum(harness.cpu_seconds(server.pid) for server in pair),
            "redis cpu": info("cpu", "used_cpu_sys", "used_cpu_user"),
            "redis bytes": info("stats", "total_net_input_bytes", "total_net_output_bytes"),
            "all bytes": harness.loopback_bytes,
        }
        idle = sum(harness.megabytes(server.pid) for server in pair)
        targets = tuple(server.address for server in pair)
        evening: dict[str, Any] = {"scenario": "evening", "people": PEOPLE, "think": THINK_SECONDS, "seconds": SECONDS}
        run = Run(pair[0], game, gauges=gauges, targets=targets, **evening)
        rates = {name: rise / SECONDS for name, rise in run.rise.items()}
        return {
            "people's moves a second": run.moves / SECONDS,
            "cores that the instances use": rates["cpu"],
            "cores that Redis uses": rates["redis cpu"],
            "MB that the instances grow by": sum(harness.megabytes(server.pid) for server in pair) - idle,
            "Mbit/s between clients and instances": (rates["all bytes"] - rates["redis bytes"]) * 8 / 1e6,
        }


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
