"""Sentinel and Cluster failovers under play, with passwords and TLS."""

import asyncio
from asyncio import to_thread

import pytest

from tests.faults.crowd import AFTER_A_LOSS, MIDDLING, SHORT, Crowd
from tests.support.redis_servers import Cluster, SentinelGroup


@pytest.mark.parametrize("replicas", [0, 1], ids=["unconfirmed", "confirmed-by-a-replica"])
@pytest.mark.parametrize("kind", [SentinelGroup, Cluster])
async def test_a_failover_that_loses_the_last_writes(stack, tmp_path, serve, certificate, long, report, kind, replicas):
    group = await to_thread(stack.enter_context(kind()).start, tmp_path, certificate)
    servers = [await to_thread(serve, "--redis", group.url, "--redis-replicas", replicas) for _ in range(2)]
    count, addresses = 200 if long else 30, [server.address for server in servers]
    tolerated = () if replicas else AFTER_A_LOSS
    async with Crowd(
        addresses, pause=2 if long else 0.7, targets=MIDDLING if long else SHORT, tolerated=tolerated
    ) as crowd:
        await crowd.start(count)
        await crowd.make_progress(count)
        if long:  # first one with replication in good order
            await to_thread(group.fail_over)
            await crowd.make_progress(5 * count)
        await crowd.top_up(count)
        await to_thread(group.stop_replicating)
        doomed = crowd.moves
        await asyncio.sleep(1.5)
        if not replicas:  # there must be moves to lose, however slow the machine is
            await crowd.make_progress(doomed + count - crowd.moves)
        await to_thread(group.fail_over)
        called_back = 0 if replicas else await crowd.see_every_match_out(seconds=600 if long else 120)
        lost, resyncs = await crowd.finish(seconds=600 if long else 120)
    report(matches=count, acknowledged_moves=crowd.moves, lost=lost, resyncs=resyncs, called_back=called_back)
    assert (lost, resyncs) == (0, 0) if replicas else min(lost, resyncs) > 0
