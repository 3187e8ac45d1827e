"""A crowd queues for rated matches through three instances, while instances, Redis and PostgreSQL are killed."""

import asyncio
import itertools
import random
import time
from asyncio import to_thread
from collections import Counter, defaultdict
from contextlib import AsyncExitStack
from functools import partial

import pytest

from cardtable.client import AsyncClient
from tests.faults.crowd import Member
from tests.support.outside import Receiver
from tests.support.postgres import PostgresServer
from tests.support.processes import eventually
from tests.support.redis_servers import Cluster, RedisServer

POOLS = [("tabinet", 2, False), ("tablic", 2, False), ("binoklis", 3, False), ("binoklis", 4, True)]
ROUNDS = 2


def restart(process):
    process.kill()
    time.sleep(1)
    process.start()


def one_redis(stack, folder):
    redis = stack.enter_context(RedisServer(folder, "appendonly yes", "appendfsync always"))
    return ("--redis", redis.url), partial(restart, redis)


def cluster(stack, folder):
    nodes = stack.enter_context(Cluster()).start(folder, None)
    return ("--redis", nodes.url), nodes.fail_over


@pytest.mark.parametrize("store", [one_redis, cluster])
async def test_everyone_is_seated_once_rated_once_and_announced(stack, tmp_path, serve, long, report, store):
    count, arriving_for, receiver_away_for = (1008, 30, 60) if long else (48, 4, 0)
    (flags, restart_redis), receiver = await to_thread(store, stack, tmp_path), Receiver()
    postgres = await to_thread(stack.enter_context, PostgresServer(tmp_path))
    flags = (*flags, "--database", postgres.new_database(), *receiver.flags, "--log-level", "info")
    servers = [await to_thread(serve, *flags, env=receiver.env) for _ in range(3)]
    addresses, rng, faults = [server.address for server in servers], random.Random(1), Counter()

    async def cause_faults_during(playing):
        for turn in itertools.count():
            await asyncio.wait([playing], timeout=arriving_for / 8)
            if turn > 2 and playing.done():
                return
            killed = ("instances", "postgresql", "redis")[turn % 3]
            if killed == "instances":
                servers[faults["instances_killed"] % 3].kill()
                await to_thread(servers[faults["instances_killed"] % 3].start)
            else:
                await to_thread(restart_redis if killed == "redis" else partial(restart, postgres))
            faults[f"{killed}_killed"] += 1

    async with AsyncExitStack() as clients_stack, asyncio.timeout(900 if long else 240):
        rotations = (addresses[first % 3 :] + addresses[: first % 3] for first in range(12))
        clients = [await clients_stack.enter_async_context(AsyncClient(each, retry_for=120)) for each in rotations]
        members = [Member(await rng.choice(clients).create_player(), POOLS[n % 4]) for n in range(count)]
        began = time.monotonic()
        for _ in range(ROUNDS):
            playing = asyncio.gather(*(member.play(rng.uniform(0, arriving_for)) for member in members))
            await asyncio.gather(playing, cause_faults_during(playing))
        seated = defaultdict(set)
        for member in members:
            player_id, matches = await member.check_rating()
            for match_id in matches:
                seated[match_id].add(player_id)
        await asyncio.sleep(began + receiver_away_for - time.monotonic())

    def announced(kind):
        return {
            data["match"]["matchId"]: {seat["playerId"] for seat in data["match"]["seats"]}
            for data in receiver.of(kind)
            if data["match"].get("result", {}).get("reason") != "ENDING_ABORTED"
        }

    def all_in():
        return all(len(announced(kind)) >= len(seated) for kind in ("match.started", "match.finished"))

    away_for = time.monotonic() - began
    with receiver:
        await to_thread(eventually, all_in, "the webhooks", 120)
    assert announced("match.started") == announced("match.finished") == seated
    caught_up_in = time.monotonic() - began - away_for
    report(players=count, matches=len(seated), **faults, receiver_away=round(away_for), caught_up=round(caught_up_in))
