"""Redis down or full, and instances restarted one after another."""

from asyncio import to_thread

import grpc
import pytest

from tests.faults.crowd import MIDDLING, SHORT, Crowd
from tests.support.processes import eventually
from tests.support.redis_servers import RedisServer
from tests.support.servers import ADMIN_KEY, bot, reason_of, refused


@pytest.fixture
def redis(stack, tmp_path):
    return stack.enter_context(RedisServer(tmp_path, "appendonly yes", "appendfsync always"))


def refusal_of(call):
    """It comes a tenth of a second before the deadline, which a busy machine can miss."""
    for _ in range(5):
        with pytest.raises(grpc.RpcError) as caught:
            call()
        if caught.value.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
            break
    return caught.value


@pytest.mark.parametrize(("stop", "resume"), [("kill", "start"), ("freeze", "thaw")])
def test_with_redis_down_calls_fail_clearly_and_service_returns_by_itself(redis, serve, stop, resume):
    server, other = (serve("--redis", redis.url, "--heartbeat", "1h") for _ in range(2))
    api = server.api
    table = api.create()
    card = table.state(0).position.hand[0]
    getattr(redis, stop)()
    for call in (
        lambda: table.state(timeout=1),
        lambda: table.MakeMove(0, expected_version=1, notation=card, timeout=1),
        lambda: api.create(timeout=1),
        lambda: api.ListMatches(key=ADMIN_KEY, timeout=1),
        lambda: next(table.WatchMatch(timeout=None)),
    ):
        assert reason_of(refusal_of(call)) in ("STORE_UNAVAILABLE", "TIMED_OUT")
    eventually(lambda: api.health() == "NOT_SERVING", "health to follow the store")
    assert api.health("liveness") == "SERVING"

    getattr(redis, resume)()
    eventually(lambda: api.health() == other.api.health() == "SERVING", "health to return")
    assert table.MakeMove(0, expected_version=1, notation=card).state.version == 2
    stream = table.WatchMatch()
    next(stream)
    redis.client.client_kill_filter(_type="pubsub")
    table.via(other.api).move()
    assert next(stream).state.version == 3
    assert server.log.count("the store is down") == server.log.count("the store is back") == 1


def test_with_redis_full_nothing_changes_reading_works_and_play_resumes(redis, serve):
    api = serve("--redis", redis.url).api
    table, spare = api.create(), api.create()
    bots = api.create("tabinet", [bot("hard")] * 2, {"target": 21})
    redis.client.config_set("maxmemory", 1)
    with refused("STORE_FULL", "out of memory"):
        table.move()
    with refused("STORE_FULL"):
        api.create()
    assert (table.state().version, api.health()) == (1, "SERVING")
    spare.DeleteMatch("owner")
    (key,) = redis.client.keys(f"*:match:{bots.id}")
    tries, lease_ends = redis.client.hget(key, "tries"), redis.client.zscore(key.split(b"match:")[0] + b"due", bots.id)
    eventually(lambda: redis.client.time()[0] * 1000 > lease_ends, "the bots' lease to end")

    def scripts():
        return redis.client.info("commandstats")["cmdstat_evalsha"]["calls"]

    before = scripts()
    eventually(lambda: scripts() > before + 10, "several more sweeps")
    assert redis.client.hget(key, "tries") == tries  # a match that was leased now would be backed off
    redis.client.config_set("maxmemory", 0)
    assert table.move().state.version == 2
    assert bots.state(wait_for_turn=True).HasField("result")


async def test_a_rolling_restart_shows_the_clients_caller_no_error(redis, serve, long, report):
    servers = [await to_thread(serve, "--redis", redis.url) for _ in range(3)]
    count = 200 if long else 30
    async with Crowd([server.address for server in servers], pause=0.5, targets=MIDDLING if long else SHORT) as crowd:
        await crowd.start(count)
        for server in servers * (3 if long else 1):
            await crowd.make_progress(count)
            await crowd.top_up(count)
            assert await to_thread(server.terminate) == 0
            await to_thread(server.start)
        lost, resyncs = await crowd.finish(seconds=600 if long else 120)
    report(matches=len(crowd.notes), acknowledged_moves=crowd.moves, lost=lost, resyncs=resyncs)
    assert (lost, resyncs) == (0, 0)
