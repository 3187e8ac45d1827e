"""How punctual a timer is, and what it costs to know who is connected."""

import random
import statistics
import time
from contextlib import ExitStack

from cardtable.client import Client
from cardtable.tools.bench import harness, stress
from cardtable.tools.bench.harness import row, server_on
from cardtable.v1.match_pb2 import ON_TIMEOUT_FORFEIT

IDLE_SECONDS = 15
"""For each round: one heartbeat."""
TIMERS_IN_A_ROUND = 10
_WATCHERS = {
    "spectators, who have no presence": (False, False),
    "seats": (True, False),
    "seats, with signals": (True, True),
}


def _timers(rounds: int, redis_url: str | None) -> None:
    """On Redis, the instance that set each timer is not the one that is watched."""
    late = []
    with ExitStack() as stack:
        server, prefix = stack.enter_context(server_on(redis_url))
        other = stack.enter_context(server_on(redis_url, "--redis-prefix", prefix))[0] if redis_url else server
        maker, watcher = (stack.enter_context(Client(each.address)) for each in (server, other))
        for _ in range(rounds * TIMERS_IN_A_ROUND):
            bank = random.uniform(0.1, 0.8)
            new = maker.create_match("tabinet", ["North", "South"], clock=(bank, 0), on_timeout=ON_TIMEOUT_FORFEIT)
            first, *_, last = watcher.open_match(new.match_id, new.spectator.token).watch()
            late.append(last.state.server_time.ToMilliseconds() - first.state.turn_deadline.ToMilliseconds())
    row("ms from a clock's running out to its watcher: median, most", f"{statistics.median(late):.0f}", f"{max(late)}")


def _presence(rounds: int, redis_url: str | None) -> None:
    """A server for each kind of watcher, all idle together."""
    with ExitStack() as stack:
        servers = [stack.enter_context(server_on(redis_url))[0] for _ in _WATCHERS]
        grown = [-harness.megabytes(server.pid) for server in servers]
        for server, (seated, with_signals) in zip(servers, _WATCHERS.values(), strict=True):
            stack.enter_context(stress.watching(server, each_match=2, seated=seated, with_signals=with_signals))
        used = [-harness.cpu_seconds(server.pid) for server in servers]
        time.sleep(rounds * IDLE_SECONDS)
        for number, server in enumerate(servers):
            grown[number] += harness.megabytes(server.pid)
            used[number] += harness.cpu_seconds(server.pid)
    row(f"For each of {stress.WATCHERS:,} idle watchers, and its half of a match", "KB", "times", "CPU µs/s", "times")
    for name, megabytes, seconds in zip(_WATCHERS, grown, used, strict=True):
        each = 1000 * megabytes / stress.WATCHERS, 1e6 * seconds / stress.WATCHERS / (rounds * IDLE_SECONDS)
        row(name, f"{each[0]:.1f}", f"{megabytes / grown[0]:.2f}", f"{each[1]:.1f}", f"{seconds / used[0]:.2f}")


def measure(rounds: int, redis_url: str | None) -> None:
    _timers(rounds, redis_url)
    _presence(rounds, redis_url)
