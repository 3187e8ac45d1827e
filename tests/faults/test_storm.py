"""200 matches through three instances, while everything that can fail does."""

import asyncio
import time
from asyncio import to_thread
from collections import Counter
from contextlib import aclosing

from cardtable.client import AsyncClient
from cardtable.engine import BinoklisRules
from cardtable.service.stores.base import LEASE_MS
from cardtable.v1.seat_pb2 import Bot
from tests.faults.crowd import FULL, SHORT, Crowd
from tests.faults.proxy import LossyProxy
from tests.support.redis_servers import RedisServer

MATCHES = 200
TAKEOVER_SECONDS = 3


class Storm:
    def __init__(self, redis, proxy, servers):
        self.redis, self.proxy, self.servers = redis, proxy, servers
        self.takeovers = []

    async def orphan(self, victim, stop):
        """Stop an instance while its bot thinks and its timer runs, and see that others take both over.

        They are due within a lease, on Redis's clock. How much later they act depends on the machine.
        """
        others = [server.address for server in self.servers if server is not victim]
        async with AsyncClient(victim.address) as doomed, AsyncClient(others) as client:
            timed = await doomed.create_match("binoklis", ["A", "B"], turn_timeout=0.5)
            timer_due = time.monotonic() + 0.5
            # Between bots alone it is always a bot's turn, however late the stop comes.
            thinking = await doomed.create_match(BinoklisRules(target=10_000), [Bot(name="expert")] * 2)
            bot_due = time.monotonic()
            stop()
            (key,) = await to_thread(self.redis.client.keys, f"*:match:{thinking.match_id}")
            due_at = await to_thread(self.redis.client.zscore, key.split(b"match:")[0] + b"due", thinking.match_id)
            assert due_at <= time.time() * 1000 + LEASE_MS
            timed, thinking = (client.open_match(new.match_id, new.owner.token) for new in (timed, thinking))
            stopped_at = (await thinking.state()).version

            async def next_move(match, version, due):
                async with aclosing(match.watch(after_version=version)) as updates:
                    async for update in updates:
                        if update.events:
                            return time.monotonic() - due
                raise AssertionError

            async def taken_up():
                """The thinking that follows is not timed, since it is as long as the machine is slow."""
                moving = asyncio.create_task(next_move(thinking, stopped_at, bot_due))
                while not moving.done() and await to_thread(self.redis.client.hget, key, "tries") == b"0":  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                waited = time.monotonic() - bot_due
                await moving
                return waited

            async with asyncio.timeout(120):
                waits = await asyncio.gather(taken_up(), next_move(timed, 1, timer_due))
            self.takeovers.append(waits)
            await asyncio.gather(timed.delete(), thinking.delete())

    async def kill_an_instance(self, victim):
        await self.orphan(victim, victim.kill)
        await to_thread(victim.start)

    async def freeze_an_instance(self, victim):
        await self.orphan(victim, victim.freeze)
        async with AsyncClient(
            [victim.address, *(server.address for server in self.servers if server is not victim)]
        ) as late:
            await late.list_games()  # once this has timed out and gone elsewhere, so have those who called before it
        victim.thaw()

    async def drop_replies(self, _):
        self.proxy.to_drop = 30
        async with asyncio.timeout(120):
            while self.proxy.to_drop:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        await asyncio.sleep(2)

    async def kill_redis(self, _):
        self.redis.kill()
        await asyncio.sleep(1)
        await to_thread(self.redis.start)

    async def flush_scripts(self, _):
        await to_thread(self.redis.client.script_flush)


async def test_no_move_is_lost_in_a_storm_of_faults(stack, tmp_path, serve, long, report):
    redis = stack.enter_context(RedisServer(tmp_path, "appendonly yes", "appendfsync always"))
    began, faults = time.monotonic(), Counter()
    async with LossyProxy(redis.port) as proxy:
        servers = [await to_thread(serve, "--redis", f"redis://127.0.0.1:{proxy.port}") for _ in range(3)]
        storm = Storm(redis, proxy, servers)
        kinds = [
            storm.kill_an_instance,
            storm.drop_replies,
            storm.kill_redis,
            storm.flush_scripts,
            storm.freeze_an_instance,
        ]
        async with Crowd([server.address for server in servers], pause=2, targets=FULL if long else SHORT) as crowd:
            await crowd.start(MATCHES)
            for turn, fault in enumerate(kinds * (5 if long else 1)):
                await crowd.make_progress(MATCHES)
                await crowd.top_up(MATCHES)
                await fault(servers[turn % 3])
                faults[fault.__name__] += 1
            lost, resyncs = await crowd.finish(seconds=600 if long else 120)
    bots, timers = zip(*storm.takeovers, strict=True)
    report(
        matches=len(crowd.notes),
        seconds=round(time.monotonic() - began),
        acknowledged_moves=crowd.moves,
        lost=lost,
        resyncs=resyncs,
        **faults,
        replies_dropped=proxy.dropped,
        slowest_bot_takeover=f"{max(bots):.2f}",
        slowest_timer_takeover=f"{max(timers):.2f}",
    )
    assert (lost, resyncs) == (0, 0)
    if long:  # which is a measurement, and needs a quiet machine
        assert max(*bots, *timers) < TAKEOVER_SECONDS
