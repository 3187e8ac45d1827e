"""200 matches through three instances, while everything that can fail does."""

import asyncio
import time
from asyncio import to_thread
from collections import Counter

from cardtable.service.client import AsyncClient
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
        """Stop an instance while its bot thinks and its timer runs, and time how long others take to act."""
        others = [server.address for server in self.servers if server is not victim]
        async with AsyncClient(victim.address) as doomed, AsyncClient(others) as client:
            timed = await doomed.create_match("binoklis", ["A", "B"], turn_timeout=0.5, ttl=10)
            timer_due = time.monotonic() + 0.5
            thinking = await doomed.create_match("binoklis", [Bot(name="expert"), "B"], ttl=10)
            bot_due = time.monotonic()
            stop()

            async def first_move(new, due):
                async for update in client.open_match(new.match_id, new.owner.token).watch(after_version=1):
                    if update.events:
                        return time.monotonic() - due
                raise AssertionError

            async def taken_up(new, due):
                """The thinking that follows is not timed, since it is as long as the machine is slow."""
                (key,) = await to_thread(self.redis.client.keys, f"*:match:{new.match_id}")
                while await to_thread(self.redis.client.hget, key, "tries") == b"0":  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                waited = time.monotonic() - due
                await first_move(new, due)
                return waited

            self.takeovers.append(await asyncio.gather(taken_up(thinking, bot_due), first_move(timed, timer_due)))

    async def kill_an_instance(self, victim):
        await self.orphan(victim, victim.kill)
        await to_thread(victim.start)

    async def freeze_an_instance(self, victim):
        await self.orphan(victim, victim.freeze)
        await asyncio.sleep(4)  # until its callers have timed out and sent their moves elsewhere
        victim.thaw()

    async def drop_replies(self, _):
        self.proxy.to_drop = 30
        async with asyncio.timeout(30):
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
                assert crowd.unfinished > MATCHES / 2
                await fault(servers[turn % 3])
                faults[fault.__name__] += 1
            lost, resyncs = await crowd.finish(seconds=600 if long else 120)
    bots, timers = zip(*storm.takeovers, strict=True)
    report(
        matches=MATCHES,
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
    assert 1 < max(bots) < TAKEOVER_SECONDS and max(timers) < TAKEOVER_SECONDS
