"""A caller with no API key cannot fill the store."""

import itertools

import pytest

from cardtable.service.stores.local.store import LocalStore
from tests.support.clock import serve_on
from tests.support.players import Person
from tests.support.processes import eventually
from tests.support.redis_servers import RedisServer
from tests.support.servers import ADMIN_KEY, bot, outcome, refused

DAY = 86_400
LABELS = {str(number): "\N{PLAYING CARD ACE OF SPADES}" * 256 for number in range(32)}


def until_refused(call):
    """How many succeeded, and the reason that ended it."""
    return next((count, reason) for count in itertools.count() if (reason := outcome(call)) != "OK")


def test_with_no_flags_a_stranger_on_loopback_gets_few_large_and_lasting_matches(serve):
    api = serve().api
    assert until_refused(lambda: api.create(labels=LABELS, ttl={"seconds": 366 * DAY})) == (20, "RATE_LIMITED")
    assert api.create(labels=LABELS, ttl={"seconds": 366 * DAY}, key=ADMIN_KEY).move().state.version == 2


@pytest.mark.parametrize(
    ("fields", "count"),
    [
        ({}, 100),
        ({"ttl": {"seconds": 60}}, 100),
        ({"ttl": {"seconds": 4 * DAY}}, 25),
        ({"clock": {"initial": {"seconds": 2 * DAY}}}, 20),
        ({"labels": dict([*LABELS.items()][:2])}, 50),
        ({"options": {"target": 204}}, 25),
    ],
    ids=str,
)
def test_a_match_counts_for_more_if_it_is_large_long_or_lasting(stack, fields, count):
    api = stack.enter_context(serve_on(LocalStore(), daily_allowance=100))
    assert until_refused(lambda: api.create(**fields)) == (count, "RATE_LIMITED")


def test_every_way_to_add_is_counted_but_play_resends_and_other_addresses_go_on(stack):
    api = stack.enter_context(serve_on(LocalStore(), daily_allowance=10, trusted_proxies=1))
    request = {"request_id": "3b1f8c52-9d47-4e0a-b6c3-71e5a2d90f84"}
    ana, table, room, over = Person(api), api.create(**request), api.create(seats=[{}, {"open": True}]), api.create()
    guests_request = {"request_id": "c84e1a97-52b0-4d6f-93e8-0f7b2c65d1a3"}
    guest = api.CreatePlayer(**guests_request)
    solo = api.create(seats=[{}, bot()])
    over.Resign(0), solo.SetAutopilot(0, expected_version=1, bot={})
    assert until_refused(api.CreatePlayer) == (21, "RATE_LIMITED")
    for call in (
        api.create,
        ana.create,
        room.join,
        lambda: next(ana.find()),
        lambda: over.Rematch(0),
        lambda: over.ForkMatch(0, after_moves=0),
        lambda: table.SetSeat("owner", seat=0),
        lambda: table.SetAutopilot(0, expected_version=1, bot={}),
    ):
        with refused("RATE_LIMITED", "--daily-allowance"):
            call()
    assert api.create(**request).id == table.id and table.move().state.version == 2
    assert api.CreatePlayer(**guests_request) == guest
    assert solo.SetAutopilot(0, expected_version=2).state.legal_moves
    assert api.create(headers=[("x-forwarded-for", "192.0.2.1")]).id


def test_many_addresses_together_leave_a_fifth_of_the_store(stack):
    api, numbers = stack.enter_context(serve_on(LocalStore(most_matches=50), trusted_proxies=1)), itertools.count()
    first = api.create()

    def from_a_new_address():
        return api.create(headers=[("x-forwarded-for", f"192.0.2.{next(numbers)}")])

    assert until_refused(from_a_new_address) == (39, "STORE_FULL")
    assert until_refused(lambda: api.create(key=ADMIN_KEY)) == (10, "STORE_FULL")
    assert first.move().state.version == 2


def test_a_redis_that_is_nearly_full_keeps_its_room_for_moves_and_keys(stack, tmp_path, serve):
    redis = stack.enter_context(RedisServer(tmp_path, "maxmemory 40mb"))
    api = serve("--redis", redis.url).api
    table = api.create()
    redis.client.mset({f"ballast {number}": bytes(4000) for number in range(1000)})
    redis.client.config_set("maxmemory", round(redis.client.info("memory")["used_memory"] / 0.88))
    eventually(lambda: outcome(api.CreatePlayer) == "STORE_FULL", "the server to notice")
    with refused("STORE_FULL", "API key"):
        api.create()
    assert api.create(key=ADMIN_KEY).id and table.move().state.version == 2
    redis.client.config_set("maxmemory", "40mb")
    eventually(lambda: outcome(api.create) == "OK", "room again")
