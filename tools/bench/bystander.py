"""How a player fares while another caller abuses the server, and how much gets through when there is too much.

The server has one core and a cap on its memory. The player and the abuser share the rest, where the player comes first.
"""

import asyncio
import contextlib
import multiprocessing
import os
import resource
import secrets
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from cardtable.client import Client, Player
from cardtable.tools.bench import abuses, harness
from cardtable.tools.bench.abuses import Abuse, Abuser
from cardtable.tools.bench.floods import Flood, get_state
from cardtable.tools.bench.harness import Run, row, server_on
from cardtable.tools.bench.opponents import SECONDS_FOR_A_PERSONS_MOVE
from cardtable.tools.load.local import Local
from cardtable.tools.load.runs import LoadError
from cardtable.v1.match_service_pb2 import MakeMoveRequest
from cardtable.v1.match_service_pb2_grpc import MatchServiceStub
from cardtable.v1.seat_pb2 import Bot

_T = TypeVar("_T")

SECONDS = 10.0
PEOPLE = 1000
_FLOODS = 5  # the machine's speed can change between a top rate and its flood
_MEMORY_CAP = 10**9
_USUAL_FILE_LIMIT = 1024
_PAUSE_SECONDS = 0.02
_LONG_HINT_MS = 20  # which shares a lane with reviews
_PROBE_TIMEOUT_SECONDS = 5
_PLAYERS_KEY, _ABUSERS_KEY = secrets.token_hex(), secrets.token_hex()


@contextmanager
def _capped_server(redis_url: str | None, *flags: str) -> Iterator[Local]:
    cores, (_, most_files) = sorted(os.sched_getaffinity(0)), resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        keys = Path(stack.enter_context(tempfile.TemporaryDirectory()), "keys")
        keys.write_text(f"{_PLAYERS_KEY} create\n{_ABUSERS_KEY} create\n")
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, cores[:1])
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(_USUAL_FILE_LIMIT, most_files), most_files))
        server, _ = stack.enter_context(server_on(redis_url, "--api-keys", str(keys), *flags))
        resource.prlimit(server.pid, resource.RLIMIT_DATA, (_MEMORY_CAP, _MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        os.sched_setaffinity(0, cores[1:] or cores)
        yield server


class _Player:
    """Plays `easy`. A move is timed until the bot has answered it."""

    def __init__(self, server: Local, client: Client, channel: grpc.Channel) -> None:
        self._server, self._client = server, client
        self._stub: Any = MatchServiceStub(channel)
        self.most_megabytes = self.slowest_probe = 0.0

    def median_move(self, seconds: float) -> float:
        times: list[float] = []
        end = time.monotonic() + seconds
        while not times or time.monotonic() < end:
            me = self._client.create_match("tabinet", ["Me", Bot(name="easy")], bot_delay=0).seats[0]
            state, token = me.wait_for_turn().state, [("authorization", f"Bearer {me.token}")]
            while state.legal_moves and (not times or time.monotonic() < end):
                time.sleep(_PAUSE_SECONDS)
                request = MakeMoveRequest(
                    match_id=me.match_id, expected_version=state.version, move=state.legal_moves[0], wait_for_turn=True
                )
                began = time.perf_counter()
                state = self._stub.MakeMove(request, metadata=token, timeout=60).state
                times.append(time.perf_counter() - began)
                self.most_megabytes = max(self.most_megabytes, harness.megabytes(self._server.pid))
            self._probe()
        return statistics.median(times)

    def _probe(self) -> None:
        """On a new connection, as Kubernetes does it."""
        began = time.perf_counter()
        with grpc.insecure_channel(self._server.address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
            health: Any = HealthStub(channel)
            try:
                health.Check(HealthCheckRequest(service="liveness"), timeout=_PROBE_TIMEOUT_SECONDS)
            except grpc.RpcError as error:
                raise LoadError(f"the liveness probe failed: {error.code().name}") from None
        self.slowest_probe = max(self.slowest_probe, time.perf_counter() - began)


def _commit_abuse(abuse: Abuse, server: Local, key: str, pipe: Connection) -> None:
    """It says when it has begun, stops when the other end writes or closes, and then sends its outcomes."""

    async def until_told() -> None:
        abuser = Abuser(server, key, lambda: pipe.send(None))
        abusing = asyncio.ensure_future(abuse.commit(abuser))
        loop = asyncio.get_running_loop()
        loop.add_reader(pipe, lambda: loop.remove_reader(pipe) and abusing.cancel())
        with contextlib.suppress(asyncio.CancelledError):
            await abusing
        await abuser.close()
        pipe.send(abuser.outcomes)

    os.nice(19)
    asyncio.run(until_told())


@contextmanager
def _abused(abuse: Abuse, server: Local) -> Iterator[Counter[str]]:
    """Once the block has ended, the counter has what the abuser got."""
    context = multiprocessing.get_context("spawn")
    pipe, its_end = context.Pipe()
    abuser = context.Process(target=_commit_abuse, args=(abuse, server, _ABUSERS_KEY, its_end), daemon=True)
    abuser.start()
    its_end.close()
    pipe.recv()
    outcomes: Counter[str] = Counter()
    yield outcomes
    pipe.send(None)
    outcomes.update(pipe.recv())
    abuser.join()


def _print_outcomes(outcomes: Counter[str]) -> None:
    if outcomes:
        print(f"    it got: {', '.join(f'{name} {count:,}' for name, count in outcomes.most_common())}")


def _stand_by(abuse: Abuse, redis_url: str | None) -> None:
    with (
        _capped_server(redis_url, *abuse.flags) as server,
        Client(server.address, api_key=_PLAYERS_KEY) as client,
        grpc.insecure_channel(server.address) as channel,
    ):
        player = _Player(server, client, channel)
        quiet, before = player.median_move(SECONDS / 3), harness.megabytes(server.pid)
        with _abused(abuse, server) as outcomes:
            abused = player.median_move(SECONDS)
        quiet = (quiet + player.median_move(SECONDS / 2)) / 2
        megabytes = (before, player.most_megabytes, harness.megabytes(server.pid))
    times = (f"{1000 * quiet:.1f}", f"{abused / quiet:.1f}", f"{1000 * player.slowest_probe:.0f}")
    row(abuse.label, *times, *(f"{each:.0f}" for each in megabytes))
    _print_outcomes(outcomes)


def _median_long_work(guest: Player, seconds: float) -> list[float]:
    """For an undo, a record, a hint and a long hint, in the third deal of a match against `easy`."""
    me = guest.create_match("binoklis", ["Me", Bot(name="easy")], seed=1, bot_seed=1, bot_delay=0).seats[0]
    for state in me.turns():
        if state.position.deal_number == 3 and len(state.legal_moves) > 1:
            break
        me.play(state.legal_moves[0])
    times: tuple[list[float], ...] = ([], [], [], [])

    def timed(place: int, call: Callable[[], _T]) -> _T:
        time.sleep(2 * _PAUSE_SECONDS)
        began, answer = time.perf_counter(), call()
        times[place].append(time.perf_counter() - began)
        return answer

    end = time.monotonic() + seconds
    while not times[0] or time.monotonic() < end:
        me = guest.open_match(me.match_id)
        timed(1, me.record)
        timed(3, partial(me.suggest, time_ms=_LONG_HINT_MS))
        me.play(timed(2, me.suggest).suggestions[0].move)
        me = timed(0, me.fork).seats[0]
    return list(map(statistics.median, times))


def _stand_by_with_long_work(abuse: Abuse, redis_url: str | None) -> None:
    """The bystander has the abuser's API key, so only their players' tokens tell them apart."""
    with _capped_server(redis_url, *abuse.flags) as server, Client(server.address, api_key=_ABUSERS_KEY) as client:
        before = _median_long_work(client.create_player(), SECONDS / 3)
        with _abused(abuse, server) as outcomes:
            abused = _median_long_work(client.create_player(), SECONDS)
        after = _median_long_work(client.create_player(), SECONDS / 2)
    quiet = list(map(statistics.mean, zip(before, after, strict=True)))
    ratios = [under_abuse / usual for under_abuse, usual in zip(abused, quiet, strict=True)]
    row(abuse.label, *(f"{1000 * each:.1f}" for each in quiet), *(f"{each:.1f}" for each in ratios))
    _print_outcomes(outcomes)


async def _flood(url: str, request: bytes, callers: int, rate: float | None) -> tuple[float, float]:
    """The requests sent and served in a second, once it has settled."""
    statuses: Counter[str] = Counter()
    with contextlib.closing(Flood(url, statuses)) as flood:
        await flood.connect(callers)
        sending = asyncio.create_task(flood.keep_sending(lambda _: request, rate))
        await asyncio.sleep(SECONDS / 5)
        sent, served = flood.sent, statuses["200"]
        await asyncio.sleep(SECONDS)
        sending.cancel()
        return (flood.sent - sent) / SECONDS, (statuses["200"] - served) / SECONDS


def _at_twice_the_top_rate(redis_url: str | None) -> None:
    with _capped_server(redis_url) as server, Client(server.address, api_key=_PLAYERS_KEY) as client:
        new = client.create_match("binoklis", ["North", "South"])
        request = get_state(new.match_id, new.spectator.token)
        rounds = []
        for _ in range(_FLOODS):
            _, top = asyncio.run(_flood(server.url, request, harness.AT_ONCE, None))
            callers = min(round(4 * top), resource.getrlimit(resource.RLIMIT_NOFILE)[0] * 2 // 3)
            sent, served = asyncio.run(_flood(server.url, request, callers, 2 * top))
            rounds.append((top, sent / top, served / top))
    top, sent, served = map(statistics.median, zip(*rounds, strict=True))
    row(f"HTTP GetState, top rate {top:,.0f}/s: share sent, and served", f"{sent:.0%}", f"{served:.0%}")


def _many_facing_hard(game: str, redis_url: str | None) -> None:
    with _capped_server(redis_url) as server:
        run = Run(
            server,
            game,
            scenario="bots",
            api_key=_PLAYERS_KEY,
            clear_away=False,
            rate=PEOPLE / SECONDS_FOR_A_PERSONS_MOVE,
            concurrency=PEOPLE,
            seconds=6 * SECONDS,
        )
    answers = (f"{run.results.operations.ms(percent):,.0f}" for percent in (50, 99))
    row(f"{PEOPLE:,} people face hard at {game}: ms, p50 and p99", *answers)


def measure(redis_url: str | None) -> None:
    row("", "move", "abused,", "slowest", "MB", "MB", "MB")
    row("While", "quiet ms", "times", "probe ms", "before", "at most", "after")
    for abuse in (*abuses.ABUSES, *abuses.LONG_WORK):
        _stand_by(abuse, redis_url)
    row("", *["undo,", "record,", "hint,", "long one,"] * 2)
    row("While", *["quiet ms"] * 4, *["times"] * 4)
    for abuse in abuses.LONG_WORK:
        _stand_by_with_long_work(abuse, redis_url)
    _at_twice_the_top_rate(redis_url)
    for game in ("binoklis", "tabinet"):
        _many_facing_hard(game, redis_url)
