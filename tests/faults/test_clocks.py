"""Time in which the service could not take a move is not counted against anyone."""

import asyncio
from asyncio import to_thread

import pytest

from cardtable.client import AsyncClient
from cardtable.v1.match_pb2 import ON_TIMEOUT_FORFEIT
from tests.support.processes import free_port
from tests.support.redis_servers import RedisServer

PLAYERS, CLOCK_SECONDS, OUTAGE_SECONDS = 20, 5, 8


def outages(redis, server, replica):
    """For each, what begins it and what ends it."""
    set_config = redis.client.config_set
    return {
        "redis-killed": (redis.kill, redis.start),
        "redis-frozen": (redis.freeze, redis.thaw),
        "redis-full": (lambda: set_config("maxmemory", 1), lambda: set_config("maxmemory", 0)),
        "redis-read-only": (
            lambda: redis.ask("REPLICAOF", "127.0.0.1", free_port()),
            lambda: redis.ask("REPLICAOF", "NO", "ONE"),
        ),
        "replica-frozen": (lambda: replica.freeze(), lambda: replica.thaw()),
        "instance-killed": (server.kill, server.start),
        "instance-frozen": (server.freeze, server.thaw),
    }


async def play_through(outage, stack, folder, serve):
    """Returns how many lost on time, of those who moved during the outage."""
    redis = stack.enter_context(RedisServer(folder, "appendonly yes", "appendfsync always"))
    replica = None
    if outage == "replica-frozen":
        replica = stack.enter_context(RedisServer(folder, f"replicaof 127.0.0.1 {redis.port}"))
    server = await to_thread(serve, "--redis", redis.url, "--redis-replicas", int(bool(replica)))
    begin, end = outages(redis, server, replica)[outage]
    async with AsyncClient(server.address, retry_for=60) as client:
        clock = {"turn_timeout": CLOCK_SECONDS, "on_timeout": ON_TIMEOUT_FORFEIT}
        absent, *made = await asyncio.gather(
            *(client.create_match("binoklis", ["A", "B"], **clock) for _ in range(PLAYERS + 1))
        )
        seats = [new.seats[0] for new in made]
        states = await asyncio.gather(*(seat.state() for seat in seats))
        begin()
        moves = [seat.play(state.legal_moves[0]) for seat, state in zip(seats, states, strict=True)]
        moving = asyncio.gather(*moves, return_exceptions=True)
        await asyncio.sleep(OUTAGE_SECONDS)
        await to_thread(end)
        lost = sum(isinstance(outcome, Exception) for outcome in await moving)
        async for _ in absent.spectator.watch():  # the clocks do run again
            pass
        assert (await absent.spectator.state()).result.winners == [1]
    return lost


@pytest.mark.parametrize(
    "together",
    [
        ("redis-killed", "redis-full", "replica-frozen", "instance-frozen"),
        ("redis-frozen", "redis-read-only", "instance-killed"),
    ],
    ids="+".join,
)
async def test_nobody_who_moves_during_an_outage_loses_on_time(stack, tmp_path, serve, together):
    """Most of it is waiting, so several outages run side by side, each on servers of its own."""
    lost = await asyncio.gather(*(play_through(outage, stack, tmp_path, serve) for outage in together))
    assert dict(zip(together, lost, strict=True)) == dict.fromkeys(together, 0)
