"""From version 0.2 itself, which kept its players in Redis."""

import contextlib
import itertools
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.protobuf.json_format import MessageToDict

from cardtable.service.callers.identities import key_of
from cardtable.v1.match_pb2 import STATUS_FINISHED
from tests.support.outside import Provider
from tests.support.players import Person, rated_table
from tests.support.processes import eventually
from tests.support.redis_servers import RedisServer
from tests.support.servers import ADMIN_KEY, Server, bot, outcome, refused
from tests.support.stored_players import contains, whole_view
from tests.support.tools import release


@pytest.fixture
def redis(stack, tmp_path):
    return stack.enter_context(RedisServer(tmp_path))


@pytest.fixture
def provider(stack):
    return stack.enter_context(Provider())


@pytest.fixture
def flags(redis, provider):
    return "--redis", redis.url, *provider.flags


@pytest.fixture
def old(serve, flags):
    server = serve(*flags, program=release("f454d09"))
    assert "database" not in server.log
    return server


def old_keys(redis):
    found = [key for kind in ("history", "summary", "record", "board") for key in redis.client.keys(f"*:{kind}:*")]
    return found + list(redis.client.scan_iter("*:player:*", 1000, "string"))


def with_results(people, count):
    for number in range(count):
        (table := rated_table(people)).move(), table.Resign(people[number % 2].token)
        for person in people:
            person.result_of(table.id)
    return people


def test_it_can_be_killed_at_any_step_and_brings_everyone_over_whole(
    old, redis, provider, flags, stack, tmp_path, database_address
):
    people = with_results([Person(old.api, "Žydrė"), Person(old.api, "Jo", provider.token("jo"))], 1)
    people[1].token = provider.token("jo")
    gone, left = with_results([Person(old.api, "Gone"), Person(old.api, "Left")], 1)
    gone.DeletePlayer()
    crowd = [Person(old.api, f"Guest {number}") for number in range(300)]
    for person in crowd[:60]:
        person.create(seats=[{}, bot()]).Resign(0)
    (playing := rated_table(people)).move()
    eventually(lambda: not redis.client.keys("*:ending:*"), "the results")
    everyone = [*people, left, *crowd]
    views = [whole_view(old.api, person.token) for person in everyone]
    old.kill()

    def histories():
        return len(redis.client.keys("*:history:*"))

    new, at_first, left_over = stack.push(Server(tmp_path, *flags, "--database", database_address)), histories(), []
    for step in (lambda: "being brought over" in new.log, lambda: histories() < at_first):
        new.launch()
        eventually(step, "the upgrade to get so far", pause=0.001)
        new.kill()
        left_over.append(histories())
    assert any(left_over)
    new.start()
    eventually(lambda: not old_keys(redis), "the upgrade")
    eventually(lambda: outcome(lambda: new.api.GetPlayer(left.token)) == "OK", "the players")
    assert contains([whole_view(new.api, person.token) for person in everyone], views)
    assert [each.id for each in new.api.SearchPlayers(key=ADMIN_KEY, text="ydr").players] == [people[0].id]
    with refused("TOKEN_WRONG"):
        new.api.GetPlayer(gone.token)
    playing.via(new.api).Resign(people[0].token)
    eventually(lambda: new.api.GetPlayer(people[0].token).player.ratings[0].matches == 2, "the result")


def test_whatever_an_old_instance_acknowledges_meanwhile_is_seen(old, redis, provider, flags, serve):
    names, deleted, ended, stop = {}, [], [], threading.Event()
    pairs = [[Person(old.api), Person(old.api)] for _ in range(12)]
    tables, doomed = list(map(rated_table, pairs)), [Person(old.api) for _ in range(100)]
    regular = Person(old.api)

    def keep_calling(call, items, pause):
        for item in items:
            with contextlib.suppress(grpc.RpcError):
                call(item)
            if stop.wait(pause):
                return

    def rename(number):
        names[regular.token] = regular.UpdatePlayer(name=f"Name {number}").player.name

    def make(number):
        token = provider.token(f"player {number}") if number % 2 else ""
        reply = old.api.CreatePlayer(token, name=f"Name {number}")
        names[token or reply.player_token] = reply.player.name

    with ThreadPoolExecutor(4) as pool:
        calling = [
            pool.submit(keep_calling, rename, itertools.count(), 0.01),
            pool.submit(keep_calling, make, itertools.count(), 0.03),
            pool.submit(keep_calling, lambda each: each.DeletePlayer() and deleted.append(each), doomed, 0.05),
            pool.submit(keep_calling, lambda table: table.Resign(0) and ended.append(table), tables, 0.3),
        ]
        try:
            new = serve(*flags).api
            eventually(lambda: old.api.health() == "NOT_SERVING", "the old instance to turn callers away")
            stop.wait(3)
        finally:
            stop.set()
    assert [each.result() for each in calling] and len(names) > 5 and deleted and ended
    eventually(lambda: not old_keys(redis), "the last of the old accounts")
    assert {token: new.GetPlayer(token).player.name for token in names} == names
    assert {outcome(lambda each=each: new.GetPlayer(each.token)) for each in deleted} == {"TOKEN_WRONG"}
    for table, pair in zip(tables, pairs, strict=True):
        assert (table.via(new).state().status == STATUS_FINISHED) == (table in ended)
        if table not in ended:
            table.via(new).Resign(0)
        for person in pair:
            person.api = new
            change = person.result_of(table.id).rating_change
            found = [(each.matches, each.rating) for each in person.GetPlayer().player.ratings]
            assert found == ([(1, 1000 + change)] if change else [])  # only the old release rates a walkover
    old.kill(), old.log_path.write_text("")  # it has logged its refusals as faults


def test_a_full_redis_is_emptied_and_an_instance_with_no_database_removes_nothing(old, redis, flags, serve):
    people = with_results([Person(old.api), Person(old.api)], 1)
    views = [whole_view(old.api, person.token) for person in people]
    old.kill()
    before = sorted(old_keys(redis))
    with refused("NO_DATABASE", "--database"):
        serve(*flags, "--database", "off").api.GetPlayer(people[0].token)
    assert sorted(old_keys(redis)) == before
    redis.client.config_set("maxmemory", 1)
    new = serve(*flags).api
    assert contains([whole_view(new, person.token) for person in people], views) and not old_keys(redis)


def test_no_damaged_account_or_reused_id_holds_up_the_others(old, redis, provider, flags, serve):
    request_id, people = str(uuid.uuid4()), [Person(old.api, name) for name in ("Ana", "Bo", "Cy", "Di")]
    for person in people:
        table = person.create(request_id=request_id if person in people[:2] else "")
        table.Resign(0)
        eventually(lambda each=person: each.matches(page_token="before-9"), "the history")
        eventually(lambda: not redis.client.keys("*:ending:*"), "the result")
        table.DeleteMatch("owner")
    records = [person.GetRecord(match_id=person.matches()[0].match_id) for person in people[:2]]
    [account] = redis.client.keys(f"*:player:{key_of(people[2].id)}")
    [summary] = redis.client.keys(f"*:summary:{key_of(people[3].id)}:*")
    redis.client.mset({account: b"\xff damaged", summary: b"\xff damaged"})
    new = serve(*flags)
    for person, record in zip(people, records, strict=False):
        person.api = new.api
        found = person.GetRecord(match_id=person.matches()[0].match_id)
        assert contains(MessageToDict(found), MessageToDict(record))
    assert new.api.GetPlayer(people[3].token).player.name == "Di" and new.api.health() == "SERVING"
    assert redis.client.exists(account, summary) == new.log.count("a damaged account") == 2

    Person(new.api, "Jo", token := provider.token("jo"))
    assert not old.api.GetPlayer(token).player.name
    eventually(lambda: new.log.count("have been brought over") > 1, "that account")
    assert new.api.GetPlayer(token).player.name == "Jo"
    old.kill(), old.log_path.write_text("")
