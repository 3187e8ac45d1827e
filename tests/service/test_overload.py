import asyncio

from cardtable.client import AsyncClient
from tests.support.processes import eventually
from tests.support.redis_servers import RedisServer
from tests.support.servers import details, outcome, refused


def test_watchers_have_a_limit_of_their_own_and_cannot_lock_out_moves(serve):
    table = serve("--max-watchers", "20", "--max-calls", "5").api.create()
    streams = []
    for _ in range(20):
        streams.append(table.WatchMatch())
        next(streams[-1])
    with refused("OVERLOADED", "limit of 20 watches") as caught:
        next(table.WatchMatch())
    assert details(caught.value)[1].retry_delay.seconds == 1
    assert table.move(table.state(0).position.hand[0], wait_for_turn=True).state.version == 2
    streams.pop().cancel()
    eventually(lambda: outcome(lambda: next(table.WatchMatch())) == "OK", "the cancelled watch to give up its place")


def test_calls_over_the_limit_are_refused_at_once_while_the_rest_are_stuck(serve, stack, tmp_path):
    redis = stack.enter_context(RedisServer(tmp_path))
    table = serve("--redis", redis.url, "--max-calls", "10").api.create()
    redis.freeze()
    calls = [table.GetState(future=True) for _ in range(30)]
    eventually(lambda: sum(call.done() for call in calls) >= 20, "the refusals")
    redis.thaw()
    assert sorted(outcome(call.result) for call in calls) == ["OK"] * 10 + ["OVERLOADED"] * 20


def test_a_flood_is_refused_with_a_reason_once_calls_queue_for_the_event_loop(serve):
    server = serve("--log-level", "info", "--max-queued", "5000")
    table = server.api.create("binoklis", options={"target": 300})
    table.play_out()
    server.freeze()  # so that the calls arrive together, however slowly they are sent
    calls = [table.GetState(after_version=0, future=True, timeout=60) for _ in range(3000)]
    server.thaw()
    assert {outcome(call.result) for call in calls} - {"CANCELLED"} == {"OK", "OVERLOADED"}
    eventually(lambda: outcome(table.state) == "OK", "the server to learn that its queue is empty")
    assert table.state().HasField("result")


async def test_calls_that_find_the_queue_full_are_turned_away_and_the_client_resends_them(serve):
    server = serve("--max-queued", "5")
    table = server.api.create()
    server.freeze()
    calls = [table.GetState(future=True, timeout=60) for _ in range(300)]
    server.thaw()
    assert {outcome(call.result) for call in calls} >= {"OK", "CANCELLED"}
    async with AsyncClient(server.address) as client:
        made = await asyncio.gather(*(client.create_match("tabinet", ["A", "B"]) for _ in range(100)))
    assert len({new.match_id for new in made}) == 100
