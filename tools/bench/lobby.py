"""Whether a pairing or a page costs more in a crowd. The crowd is written straight into Redis."""

import asyncio
import secrets
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from typing import NamedTuple

import uvloop

from cardtable.client import AsyncClient, AsyncPlayer
from cardtable.service.players import archive
from cardtable.service.players.directory import Directory
from cardtable.service.players.identities import key_of
from cardtable.service.players.pools import POOLS
from cardtable.service.players.queues import Queue
from cardtable.service.players.stored_pb2 import Account, Binding, Kept, Skill, Ticket
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Rank, Write
from cardtable.service.stores.redis.store import RedisStore
from cardtable.tools.bench import harness
from cardtable.tools.bench.harness import row, server_on
from cardtable.v1.match_pb2 import STATUS_FINISHED, MatchSummary
from cardtable.v1.seat_pb2 import SeatState
from cardtable.wire.limits import MAX_KEPT_MATCHES

_POOL = "tabinet/2"
_PAGE = 20
_HOUR_MS = 3_600_000
_AT_ONCE = 1000
CALLS_IN_A_ROUND = 25


class Crowd(NamedTuple):
    waiting: int
    kept_matches: int
    ranked: int


CROWDS = (Crowd(100, _PAGE + 1, 100), Crowd(10_000, MAX_KEPT_MATCHES, 1_000_000))


class _Lobby:
    """A server with a crowd. Each measure returns the seconds that its caller waited."""

    def __init__(self, pid: int, client: AsyncClient, store: Store, regular: AsyncPlayer) -> None:
        self.pid, self._client, self._store, self._regular = pid, client, store, regular
        self._directory = Directory(store, _HOUR_MS)
        self._middle = ""

    async def fill_queue(self, count: int) -> None:
        """Their ratings are out of a newcomer's reach, on both sides, so they stay."""
        queue, later = Queue(self._store, POOLS[_POOL]), self._store.now() + _HOUR_MS
        for number in range(count):
            key, skill = key_of(f"waiting {number}"), Skill(rating=1000 + (500 + number / 20) * (-1) ** number)
            ticket = Ticket(id=key, player=Binding(key=key), skill=skill, queued_at=later)
            await queue.renew(ticket, _HOUR_MS, first=True)

    async def fill_history(self, count: int) -> None:
        key = key_of((await self._regular.get_player()).id)

        def keep(account: Account) -> list[Write]:
            summary = MatchSummary(match_id=secrets.token_hex(12), status=STATUS_FINISHED, seats=[SeatState()] * 2)
            return archive.keeping(key, account, Kept(summary=summary, players=[Binding(key=key), Binding()]), b"")

        for _ in range(count):
            await self._directory.change(key, keep)

    async def fill_board(self, count: int) -> None:
        """Only those on the page that is asked for need an account."""
        for start in range(0, count, _AT_ONCE):
            numbers = range(start, min(start + _AT_ONCE, count))
            await self._store.keys(_POOL).write([Rank(f"board:{_POOL}", key_of(str(n)), n) for n in numbers])
        self._middle = str(count // 2)
        for number in range(count // 2 - _PAGE, count // 2 + _PAGE):

            def make(account: Account, number: int = number) -> list[Write]:
                account.MergeFrom(Account(id=str(number), skills={_POOL: Skill(rating=number, deviation=50)}))
                return []

            await self._directory.change(key_of(str(number)), make)

    async def pairing(self) -> float:
        """From the second player's call until both have the match, and have cut."""
        first, second = [await self._client.create_player() for _ in range(2)]
        queued = asyncio.Event()
        waiting = asyncio.create_task(first.find_match("tabinet", on_progress=lambda _: queued.set()))
        await queued.wait()
        return await _seconds_for(asyncio.gather(waiting, second.find_match("tabinet")))

    async def own_matches(self) -> float:
        async with aclosing(self._regular.matches()) as matches:
            return await _seconds_for(anext(matches))

    async def leaderboard(self) -> float:
        return await _seconds_for(self._regular.leaderboard(_POOL, around=self._middle))


async def _seconds_for(call: Awaitable[object]) -> float:
    began = time.perf_counter()
    await call
    return time.perf_counter() - began


@asynccontextmanager
async def _lobby_with(crowd: Crowd, redis_url: str) -> AsyncIterator[_Lobby]:
    with server_on(redis_url) as (server, prefix):
        async with AsyncClient(server.address) as client, AsyncExitStack() as stack:
            stack.push_async_callback((store := RedisStore(redis_url, prefix=prefix)).close)
            await store.open()
            lobby = _Lobby(server.pid, client, store, await client.create_player())
            await lobby.fill_queue(crowd.waiting)
            await lobby.fill_history(crowd.kept_matches)
            await lobby.fill_board(crowd.ranked)
            yield lobby


async def _compare(label: str, lobbies: list[_Lobby], call: Callable[[_Lobby], Awaitable[float]], rounds: int) -> None:
    waits: list[list[float]] = [[], []]
    cpu = [0.0, 0.0]
    for _round in range(rounds):
        for number, lobby in enumerate(lobbies):
            before = harness.cpu_seconds(lobby.pid)
            waits[number] += [await call(lobby) for _ in range(CALLS_IN_A_ROUND)]
            cpu[number] += harness.cpu_seconds(lobby.pid) - before
    few, many = map(statistics.median, waits)
    times = (f"{1000 * seconds:.1f}" for seconds in (few, many, max(waits[1])))
    row(label, *times, f"{many / few:.2f}", f"{cpu[1] / cpu[0]:.2f}")


async def _measure(rounds: int, redis_url: str) -> None:
    few, many = CROWDS
    async with AsyncExitStack() as stack:
        lobbies = [await stack.enter_async_context(_lobby_with(crowd, redis_url)) for crowd in CROWDS]
        row("", "ms with", "ms with", "slowest", "time,", "CPU,")
        row("Median for", "few", "many", "ms", "times", "times")
        await _compare(f"a pairing, with {few.waiting:,} or {many.waiting:,} waiting", lobbies, _Lobby.pairing, rounds)
        label = f"a page of a player's {few.kept_matches:,} or {many.kept_matches:,} matches"
        await _compare(label, lobbies, _Lobby.own_matches, 4 * rounds)
        label = f"a page in the middle of {few.ranked:,} or {many.ranked:,} ratings"
        await _compare(label, lobbies, _Lobby.leaderboard, 4 * rounds)


def measure(rounds: int, redis_url: str | None) -> None:
    assert redis_url
    uvloop.run(_measure(rounds, redis_url))
