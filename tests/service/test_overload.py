import asyncio
import time
from types import SimpleNamespace

import uvicorn

from cardtable.client import AsyncClient
from cardtable.service.matches.cache import MatchCache
from cardtable.service.rpc.dispatcher import LONGEST_QUEUE_SECONDS
from cardtable.service.server.http_port import _Server
from tests.support.processes import eventually
from tests.support.redis_servers import RedisServer
from tests.support.servers import bot, details, outcome, refused


def person_against_bot(api):
    table = api.create("binoklis", [{}, bot("hard")], {"target": 10_000})

    def take_turns():
        for _ in range(5):
            assert table.move(wait_for_turn=True).state.legal_moves

    return take_turns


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
    assert table.state().HasField("result")


def test_a_stall_on_the_http_port_counts_only_against_the_calls_behind_it():
    server = _Server(uvicorn.Config(None, log_config=None))
    server.ticked_at = time.monotonic() - 5
    assert server.lag() == 0
    assert server.lag() > LONGEST_QUEUE_SECONDS
    server.ticked_at = time.monotonic()
    assert server.lag() == 0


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


def test_analysis_cannot_starve_a_persons_moves_and_stops_when_its_callers_go(serve):
    api = serve("--search-threads", "1", "--max-calls", "60").api
    table, take_turns = api.create(), person_against_bot(api)
    position = table.state(0).position
    hogs = [api.SuggestMove(position=position, budget={"time_ms": 10_000}, future=True, timeout=600) for _ in range(70)]
    eventually(lambda: sum(hog.done() for hog in hogs) == 54, "the queue to fill")
    assert {outcome(hog.result) for hog in hogs if hog.done()} == {"OVERLOADED"}
    take_turns()
    assert sum(not hog.done() for hog in hogs) == 16
    for hog in hogs:
        hog.cancel()
    quick = {"budget": {"iterations": 100}}
    eventually(lambda: outcome(lambda: table.SuggestMove(0, **quick)) == "OK", "the searches to stop")


def test_one_match_cannot_take_all_the_analysis(memory_server):
    table = memory_server.api.create()
    hogs = [table.SuggestMove(0, budget={"time_ms": 10_000}, future=True) for _ in range(5)]
    [refusal] = eventually(lambda: [hog.exception() for hog in hogs if hog.done()], "one to be refused")
    assert "4 suggestions" in refusal.details()
    for hog in hogs:
        hog.cancel()


def test_large_matches_count_for_more_in_the_cache():
    cache = MatchCache(capacity=10)
    for name, weight in (("a", 1), ("b", 4), ("a", 1), ("c", 6)):
        cache.put(SimpleNamespace(id=name), weight)
    assert [bool(cache.get(name)) for name in "abc"] == [True, False, True]


def test_bot_only_matches_cannot_starve_a_persons_moves_and_are_refused_first(serve):
    api = serve("--search-threads", "1").api
    for _ in range(40):
        outcome(lambda: api.create("binoklis", [bot("expert")] * 2))
    eventually(lambda: outcome(lambda: api.create(seats=[bot("expert")] * 2)) == "OVERLOADED", "the bots to lag")
    person_against_bot(api)()


def test_new_matches_are_refused_while_bots_lag_but_a_resend_is_not(serve):
    api = serve("--search-threads", "1").api
    request_id = "7c9e6679-7425-40de-944b-e07fc1f90ae7"
    first = api.create(request_id=request_id)
    for _ in range(40):
        outcome(lambda: api.create("binoklis", [bot("expert")] * 3 + [{}]))
    eventually(lambda: outcome(api.create) == "OVERLOADED", "the bots to lag")
    assert api.create(request_id=request_id).id == first.id
    assert first.move().state.version == 2
