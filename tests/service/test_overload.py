import asyncio
import threading

from cardtable.client import AsyncClient
from cardtable.service.stores.local.store import LocalStore
from tests.support.clock import serve_on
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


async def test_calls_that_find_the_queue_full_are_turned_away_and_the_client_resends_them(stack, monkeypatch):
    store, is_stuck, may_go_on = LocalStore(), threading.Event(), threading.Event()
    api = stack.enter_context(serve_on(store, max_queued=5))
    stack.callback(may_go_on.set)
    table, load = api.create(), store.load
    monkeypatch.setattr(store, "load", lambda *asked: is_stuck.set() or (may_go_on.wait() and load(*asked)))
    first = table.GetState(future=True, timeout=60)
    assert is_stuck.wait(60)  # the event loop takes no more calls, however fast the machine is
    calls = [table.GetState(future=True, timeout=60) for _ in range(30)]
    eventually(lambda: sum(call.done() for call in calls) >= 20, "the refusals")
    assert {outcome(call.result) for call in calls if call.done()} == {"CANCELLED"}
    async with AsyncClient(api.address) as client:
        making = asyncio.gather(*(client.create_match("tabinet", ["A", "B"]) for _ in range(30)))
        await asyncio.sleep(0.3)
        may_go_on.set()
        assert len({new.match_id for new in await making}) == 30
    assert outcome(first.result) == "OK"
