"""Whether a pairing or a page costs more in a crowd. The crowd is written straight into Redis and PostgreSQL."""

import asyncio
import random
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

import grpc
import psycopg
import uvloop

from cardtable.client import AsyncClient, AsyncMatchHandle, AsyncPlayer
from cardtable.service.callers.api_keys import ADMIN_KEY_FILE
from cardtable.service.callers.identities import key_of
from cardtable.service.matches.stored_pb2 import Binding
from cardtable.service.players.pools import POOLS
from cardtable.service.players.queues import Queue
from cardtable.service.players.stored_pb2 import Skill, Ticket
from cardtable.service.stores.base import Store
from cardtable.service.stores.redis.store import RedisStore
from cardtable.tools.bench import crowded_database, harness
from cardtable.tools.bench.crowded_database import MATCHES_FOR_A_PLAYER, POOL
from cardtable.tools.bench.harness import row, server_on
from cardtable.tools.load.runs import LoadError
from cardtable.v1.admin_service_pb2 import SearchPlayersRequest
from cardtable.v1.admin_service_pb2_grpc import AdminServiceStub
from cardtable.v1.player_service_pb2 import GetLeaderboardRequest, ListPlayerMatchesRequest
from cardtable.v1.player_service_pb2_grpc import PlayerServiceStub

_HOUR_MS = 3_600_000
_TIME_TO_LEAVE_SECONDS = 0.05
CALLS_IN_A_ROUND = 25
BLOCKS_OF_A_PLAYER = 50


class Crowd(NamedTuple):
    waiting: int
    players: int


CROWDS = (Crowd(100, 1000), Crowd(10_000, 1_000_000))


class _Lobby:
    """A server with a crowd. Each measure returns the seconds that its caller waited, for a player drawn at random."""

    def __init__(self, pid: int, client: AsyncClient, store: Store, channel: grpc.aio.Channel, admin_key: str) -> None:
        self.pid, self._client, self._store, self._admin_key = pid, client, store, admin_key
        self._players, self._admin = PlayerServiceStub(channel), AdminServiceStub(channel)

    async def fill_database(self, url: str, count: int) -> None:
        self._count, self._names = count, await asyncio.to_thread(crowded_database.fill, url, count)

    async def fill_queue(self, count: int) -> None:
        """Their ratings are out of a newcomer's reach, on both sides, so they stay."""
        queue, later = Queue(self._store, POOLS[POOL]), self._store.now() + _HOUR_MS
        for number in range(count):
            key, skill = key_of(f"waiting {number}"), Skill(rating=1000 + (500 + number / 20) * (-1) ** number)
            ticket = Ticket(id=key, player=Binding(key=key), skill=skill, queued_at=later)
            await queue.renew(ticket, _HOUR_MS, first=True)

    async def pairing(self) -> float:
        """From the second player's call until both have been dealt in."""
        first, second = [await self._client.create_player() for _ in range(2)]
        waiting = await _queued(first)
        return await _seconds_for(asyncio.gather(waiting, second.find_match("tabinet")))

    async def pairing_past_a_block(self) -> float:
        """Both have blocked a third, who has waited the longest, and many others."""
        blocked, first, second = [await self._client.create_player() for _ in range(3)]
        others = map(str, random.sample(range(self._count), BLOCKS_OF_A_PLAYER - 1))
        ids = [(await blocked.get_player()).id, *others]
        await asyncio.gather(*(player.set_block(each) for player in (first, second) for each in ids))
        passed_over, waiting = await _queued(blocked), await _queued(first)
        seconds = await _seconds_for(asyncio.gather(waiting, second.find_match("tabinet")))
        if not passed_over.cancel():
            raise LoadError("a player who was blocked has been paired")
        await blocked.delete()
        await asyncio.sleep(_TIME_TO_LEAVE_SECONDS)
        return seconds

    async def history(self) -> float:
        request = ListPlayerMatchesRequest(player_id=str(random.randrange(self._count)))
        return await self._read(self._players.ListPlayerMatches, request, "matches")

    async def leaderboard(self) -> float:
        request = GetLeaderboardRequest(pool=POOL, around_player_id=str(random.randrange(self._count)))
        return await self._read(self._players.GetLeaderboard, request, "entries")

    async def search(self, letters: int) -> float:
        request = SearchPlayersRequest(text=random.choice(self._names)[-letters:])
        return await self._read(self._admin.SearchPlayers, request, "players")

    async def _read(self, method: Callable[..., Awaitable[Any]], request: object, field: str) -> float:
        began = time.perf_counter()
        if not getattr(await method(request, metadata=[("x-api-key", self._admin_key)]), field):
            raise LoadError(f"a page had no {field}")
        return time.perf_counter() - began


async def _queued(player: AsyncPlayer) -> asyncio.Task[AsyncMatchHandle]:
    is_queued = asyncio.Event()
    finding = asyncio.create_task(player.find_match("tabinet", on_progress=lambda _: is_queued.set()))
    await is_queued.wait()
    return finding


async def _seconds_for(call: Awaitable[object]) -> float:
    began = time.perf_counter()
    await call
    return time.perf_counter() - began


@asynccontextmanager
async def _lobby_with(crowd: Crowd, redis_url: str, database_url: str) -> AsyncIterator[_Lobby]:
    async with AsyncExitStack() as stack:
        url = stack.enter_context(crowded_database.own_schema(database_url))
        data = stack.enter_context(tempfile.TemporaryDirectory())
        server, prefix = stack.enter_context(server_on(redis_url, "--data", data, env={"CARDTABLE_DATABASE": url}))
        client = await stack.enter_async_context(AsyncClient(server.address))
        channel = await stack.enter_async_context(grpc.aio.insecure_channel(server.address))
        stack.push_async_callback((store := RedisStore(redis_url, prefix=prefix)).close)
        await store.open()
        admin_key = await asyncio.to_thread(Path(data, ADMIN_KEY_FILE).read_text)
        lobby = _Lobby(server.pid, client, store, channel, admin_key.strip())
        await lobby.fill_database(url, crowd.players)
        await lobby.fill_queue(crowd.waiting)
        yield lobby


async def _compare(label: str, lobbies: list[_Lobby], call: Callable[[_Lobby], Awaitable[float]], rounds: int) -> float:
    """Gives the median with many."""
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
    return many


async def _measure(rounds: int, redis_url: str, database_url: str) -> None:
    async with AsyncExitStack() as stack:
        lobbies = [await stack.enter_async_context(_lobby_with(crowd, redis_url, database_url)) for crowd in CROWDS]
        for name, (waiting, players) in zip(("Few", "Many"), CROWDS, strict=True):
            print(f"{name}: {waiting:,} waiting, {players:,} players, {MATCHES_FOR_A_PLAYER * players:,} matches")
        row("", "ms with", "ms with", "slowest", "time,", "CPU,")
        row("Median for", "few", "many", "ms", "times", "times")
        await _compare("a page of a player's history", lobbies, _Lobby.history, 4 * rounds)
        await _compare("a leaderboard around a player", lobbies, _Lobby.leaderboard, 4 * rounds)
        await _compare("a search for most of a name", lobbies, lambda lobby: lobby.search(8), 4 * rounds)
        await _compare("a search for two letters", lobbies, lambda lobby: lobby.search(2), 4 * rounds)
        plain = await _compare("a pairing", lobbies, _Lobby.pairing, rounds)
        blocked = await _compare("a pairing past a block", lobbies, _Lobby.pairing_past_a_block, rounds)
        print(f"Among many, a block makes a pairing take {blocked / plain:.2f} times as long.")


def measure(rounds: int, redis_url: str, database_url: str) -> None:
    try:
        uvloop.run(_measure(rounds, redis_url, database_url))
    except psycopg.Error as error:
        raise LoadError(f"PostgreSQL cannot be used: {str(error).splitlines()[0]}") from None
