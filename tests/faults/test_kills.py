"""A server with no flags, killed again and again in a crowd's play."""

import asyncio
import random
from asyncio import to_thread

from cardtable.client import AsyncClient
from cardtable.v1.match_pb2 import ON_TIMEOUT_FORFEIT
from tests.faults.crowd import MIDDLING, SHORT, Crowd, Member

TURN_SECONDS = 8


async def test_every_acknowledged_move_player_and_rating_is_there_after_each_kill(serve, long, report):
    kills, count = (55, 100) if long else (4, 20)
    server, rng, seen = await to_thread(serve), random.Random(1), {}

    async def play_a_rated_match(client):
        member = Member(await client.create_player(), ("tabinet", 2, False))
        seen[member] = None
        await member.play(0)
        await member.check_rating()
        seen[member] = await member.player.get_player()

    clock = {"turn_timeout": TURN_SECONDS, "on_timeout": ON_TIMEOUT_FORFEIT}
    async with (
        Crowd([server.address], pause=0.3, targets=MIDDLING if long else SHORT, clock=clock) as crowd,
        AsyncClient(server.address, retry_for=120) as client,
        asyncio.timeout(900 if long else 240),
    ):
        await crowd.start(count)
        async with asyncio.TaskGroup() as lobby:
            for kill in range(kills):
                await crowd.top_up(count)
                await crowd.make_progress(count // 2)
                for _ in range(8):
                    lobby.create_task(play_a_rated_match(client))
                await asyncio.sleep(rng.uniform(0, 0.6))
                server.kill()
                await asyncio.sleep((TURN_SECONDS + 1) * (kill % 10 == 1))
                before = dict(seen)
                await to_thread(server.start)
                for member, player in before.items():
                    assert player in (None, await member.player.get_player())
        lost, resyncs = await crowd.finish(seconds=600 if long else 120)
        for member in seen:
            await member.check_rating()
    report(kills=kills, matches=len(crowd.notes), moves=crowd.moves, players=len(seen), lost=lost, resyncs=resyncs)
    assert (lost, resyncs) == (0, 0)
