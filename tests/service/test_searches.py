"""Searches are shared fairly, and shrink before they queue."""

import asyncio
import threading

import pytest
from prometheus_client import REGISTRY

from cardtable.ai.bots import Effort
from cardtable.service.live import turns
from cardtable.service.overload.fair_queue import FairQueue
from cardtable.service.overload.offload import Offloader
from cardtable.service.stores.local.store import LocalStore
from cardtable.v1.match_pb2 import ON_TIMEOUT_FORFEIT
from tests.support.clock import serve_on
from tests.support.players import Person
from tests.support.processes import eventually, free_port
from tests.support.servers import bot, metrics_of, outcome, reason_of

LONG = {"budget": {"time_ms": 10_000}, "future": True, "timeout": 600}


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def narrow(serve, port):
    """The API of a server with one thread in each lane."""
    return serve("--search-threads", "1", "--max-calls", "120", "--metrics-port", port).api


@pytest.fixture
def stuck(stack, monkeypatch):
    """The same, where `expert` takes until the test is over to think in full. So its lane lags on any machine."""
    is_over, move_of = threading.Event(), turns.move_of

    def slowly(position, name, seed, stop, effort=Effort.FULL):
        if (name, effort) == ("expert", Effort.FULL):
            is_over.wait()
        return move_of(position, name, seed, stop, effort)

    monkeypatch.setattr(turns, "move_of", slowly)
    api = stack.enter_context(serve_on(LocalStore(), search_threads=1))
    stack.callback(is_over.set)
    return api


def create_until_refused(create):
    assert [outcome(create) for _ in range(2)] == ["OK"] * 2  # one takes the thread, and one waits for it
    eventually(lambda: outcome(create) == "OVERLOADED", "the bots to lag")


def take_turns_against_hard(api):
    table = api.create("binoklis", [{}, bot("hard")], {"target": 10_000})
    for _ in range(5):
        assert table.move(wait_for_turn=True).state.legal_moves


async def test_a_tenant_with_little_waiting_passes_one_with_much_and_an_urgent_job_passes_both():
    queue, order = FairQueue(), []
    for tenant in ("hog", "hog", "hog", "other", "urgent", "gone"):
        waiter = queue.join(tenant, 0 if tenant == "urgent" else 1)
        waiter.add_done_callback(lambda waiter, tenant=tenant: waiter.cancelled() or order.append(tenant))
    waiter.cancel()
    assert [queue.call_next() for _ in range(6)] == [True] * 5 + [False]
    await asyncio.sleep(0)
    assert (order, len(queue)) == (["urgent", "hog", "other", "hog", "hog"], 0)


def test_analysis_cannot_starve_a_persons_moves_and_stops_when_its_callers_go(narrow):
    table = narrow.create()
    position = table.state(0).position
    hogs = [narrow.SuggestMove(position=position, **LONG) for _ in range(40)]
    # It has room for 16, and for any more that come in the same turn of the server's loop.
    eventually(lambda: sum(hog.done() for hog in hogs) >= 10, "the queue to fill")
    assert {outcome(hog.result) for hog in hogs if hog.done()} == {"OVERLOADED"}
    take_turns_against_hard(narrow)
    assert table.SuggestMove(0).suggestions
    for hog in hogs:
        hog.cancel()
    quick = {"position": position, "budget": {"iterations": 100}}
    eventually(lambda: outcome(lambda: narrow.SuggestMove(**quick)) == "OK", "the searches to stop")


def test_one_seats_long_hints_leave_others_theirs(narrow, port):
    table, other = narrow.create(), narrow.create()
    hogs = [table.SuggestMove(0, **LONG) for _ in range(5)]
    [refusal] = eventually(lambda: [hog.exception() for hog in hogs if hog.done()], "one to be refused")
    assert "4 suggestions" in refusal.details()
    assert other.SuggestMove(0).suggestions and not all(hog.done() for hog in hogs)
    assert other.SuggestMove(0, budget={"time_ms": 100}).suggestions  # which is long enough to share their lane
    cut, *_ = eventually(lambda: [hog.result() for hog in hogs if hog.done() and not hog.exception()], "one to be cut")
    assert cut.truncated and cut.suggestions
    assert metrics_of(port)['cardtable_cut_searches_total{lane="long_analysis"}'] >= 1


def test_a_players_reviews_are_capped_across_matches_and_tokens_and_hold_up_no_hint(narrow, port):
    ana, slow = Person(narrow), {"budget": {"time_ms": 10_000}, "timeout": 600}
    tables = [ana.create() for _ in range(6)]
    for table in tables:
        table.move(), table.Resign(1)
    reviews = [table.ReviewMatch(token, **slow) for table in tables for token in (ana.token, 0)]
    eventually(lambda: sum(review.done() for review in reviews) == 8, "all but four to be refused")
    assert {reason_of(review) for review in reviews if review.done()} == {"OVERLOADED"}
    assert narrow.create().SuggestMove(0).suggestions
    assert (
        metrics_of(port)['cardtable_cut_searches_total{lane="long_analysis"}'] == 0
    )  # so the hint did not wait for one
    for review in reviews:
        review.cancel()


def test_a_deleted_match_stops_searching(narrow):
    table = narrow.create()
    hogs = [table.SuggestMove(0, **LONG) for _ in range(5)]
    eventually(lambda: any(hog.done() for hog in hogs), "all of them to have come")
    table.DeleteMatch("owner")
    assert sorted(outcome(hog.result) for hog in hogs) == ["MATCH_NOT_FOUND"] * 4 + ["OVERLOADED"]


def test_bot_only_matches_cannot_starve_a_persons_moves_and_are_refused_first(stuck):
    create_until_refused(lambda: stuck.create("binoklis", [bot("expert")] * 2))
    take_turns_against_hard(stuck)


def test_play_that_nobody_attends_goes_last_until_the_person_is_back(narrow, port):
    def searches(lane):
        return metrics_of(port)[f'cardtable_search_wait_seconds_count{{lane="{lane}"}}']

    table = narrow.create("binoklis", [{}, bot("hard")], {"target": 10_000}, turn_timeout={"nanos": 500_000_000})
    eventually(lambda: searches("bots_only") >= 3, "play to go on without the person")
    assert searches("opponents") == 1  # the first move made for them
    eventually(lambda: table.state().position.to_move == 0 and outcome(table.move) == "OK", "a move of their own")
    eventually(lambda: searches("opponents") > 1, "the match to come first again")


def test_the_timers_of_absent_people_do_not_wait_for_bots(stuck):
    create_until_refused(lambda: stuck.create("binoklis", [bot("expert")] * 2))
    absent = stuck.create(turn_timeout={"nanos": 100_000_000})
    eventually(lambda: absent.state().version > 5, "the timers to go on")


async def test_one_tenants_many_small_jobs_leave_others_room():
    offloader = Offloader()
    jobs = [offloader.run(tenant, lambda: "done") for tenant in ["hog"] * 150 + ["other"]]
    *_, hogs_last, others = await asyncio.gather(*jobs, return_exceptions=True)
    offloader.close()
    assert (hogs_last.reason, others) == ("OVERLOADED", "done")


def test_under_load_bots_think_less_and_people_and_timers_do_not_wait_for_them(stuck):
    def shrunken():
        return REGISTRY.get_sample_value("cardtable_shrunken_searches_total", {"effort": "least"}) or 0

    before = shrunken()
    eventually(
        lambda: stuck.create("binoklis", [bot("expert"), {}], bot_delay={}).state().version > 1,
        "a bot to pass the queue",
    )
    assert shrunken() > before
    people = stuck.create(turn_timeout={"nanos": 100_000_000}, on_timeout=ON_TIMEOUT_FORFEIT)
    assert people.state(wait_for_turn=True).result.winners == [1]


def test_a_seeded_match_is_refused_under_load_since_it_cannot_think_less_but_a_resend_is_not(stuck):
    def create(**fields):
        return stuck.create("binoklis", [bot("expert"), {}], seed=1, bot_seed=1, **fields)

    first = create(request_id="7c9e6679-7425-40de-944b-e07fc1f90ae7")
    create_until_refused(create)
    assert create(request_id="7c9e6679-7425-40de-944b-e07fc1f90ae7").id == first.id
    assert stuck.create().move().state.version == 2
