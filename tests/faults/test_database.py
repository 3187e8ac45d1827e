"""The database away, Redis wiped, an instance with the wrong database, and stores that are full."""

import os
import time
from contextlib import suppress
from pathlib import Path

import pytest

from cardtable.v1.seat_pb2 import CONTROL_HUMAN
from tests.support.outside import Receiver
from tests.support.players import Person, rated_table, really_play
from tests.support.postgres import PostgresServer
from tests.support.processes import eventually, free_port
from tests.support.redis_servers import RedisServer
from tests.support.servers import ADMIN_KEY, CARDTABLE, data_folder_in, metrics_of, outcome, refused
from tests.support.stored_players import whole_view


@pytest.fixture
def redis(stack, tmp_path):
    return stack.enter_context(RedisServer(tmp_path))


def rated_pair(api):
    """With a rated match behind them, which is given too."""
    people = Person(api), Person(api, "Bo")
    table = rated_table(people)
    table.Resign(0)
    for person in people:
        person.result_of(table.id)
    return people, table


def comes_to(expected, call):
    eventually(lambda: outcome(call) == expected, expected)


@pytest.mark.parametrize(("stop", "resume"), [("kill", "start"), ("freeze", "thaw")])
def test_matches_go_on_without_postgresql_and_each_result_counts_once(stack, tmp_path, redis, serve, stop, resume):
    postgres, port = stack.enter_context(PostgresServer(tmp_path)), free_port()
    flags = "--redis", redis.url, "--database", postgres.new_database()
    first = serve(*flags, "--metrics-port", port)
    third = serve(*flags)
    people = Person(first.api), Person(first.api, "Bo")
    tables = [really_play(rated_table(people)) for _ in range(3)]
    getattr(postgres, stop)()
    second = serve(*flags)  # which has never seen these players
    for table, server in zip(tables, (first, second, second), strict=True):
        table = table.via(server.api)
        assert next(table.WatchMatch(0)).state.version + 2 == (table.move(), table.move())[1].state.version
        table.Resign(0)
    assert first.api.create().move() and first.api.health() == second.api.health() == "SERVING"
    with refused("STORE_UNAVAILABLE", "database"):
        people[0].GetPlayer()
    eventually(lambda: metrics_of(port)["cardtable_database_up"] == 0, "the metric")
    assert third.terminate() == 0

    getattr(postgres, resume)()
    comes_to("OK", lambda: second.api.GetPlayer(people[0].token))
    comes_to("OK", people[0].GetPlayer)
    eventually(lambda: not redis.client.keys("*:ending:*"), "every result to be passed on")
    for person in people:
        changes = [person.result_of(table.id).rating_change for table in tables]
        assert (person.rating().matches, person.rating().rating) == (3, 1000 + sum(changes))
    assert "the database is back" in first.log and 'cause="connection' in second.log


def test_wiping_redis_loses_only_the_matches_in_play(redis, serve, database_address):
    server = serve("--redis", redis.url, "--database", database_address)
    people, _ = rated_pair(server.api)
    views = [whole_view(server.api, person.token) for person in people]
    playing = people[0].create()
    redis.client.flushall()
    for restart in (False, True):
        if restart:
            server.kill(), redis.client.flushall(), server.start()
        assert [whole_view(server.api, person.token) for person in people] == views
        with refused("MATCH_NOT_FOUND"):
            playing.state()
    newcomer = Person(server.api)
    table = rated_table([newcomer, Person(server.api)])
    table.Resign(0)
    assert newcomer.result_of(table.id)


def test_an_instance_on_another_machine_plays_matches_and_keeps_no_players_of_its_own(redis, serve, tmp_path):
    here = serve("--redis", redis.url)
    there = serve("--redis", redis.url, "--data", data_folder_in(tmp_path, "another-machine"))
    people = Person(here.api), Person(here.api, "Bo")
    for call in (there.api.CreatePlayer, lambda: there.api.GetPlayer(people[0].token)):
        with refused("NO_DATABASE", "--database"):
            call()
    table = rated_table(people).via(there.api)
    here.kill()
    assert table.move() and table.Resign(0) and there.api.create().move() and there.api.health() == "SERVING"
    redis.client.delete(*redis.client.keys("*:database"))  # as a wipe would, while only the wrong instance is up
    time.sleep(2.5)
    with refused("NO_DATABASE"):
        there.api.CreatePlayer()
    here.start()
    assert people[0].result_of(table.id)


def check_that_it_can_be_emptied(server, fill):
    api = server.api
    (ana, bo), finished = rated_pair(api)
    playing, spare = ana.create(), api.create()
    idle, brief = Person(api), api.create(ttl={"seconds": 3})
    fill()
    comes_to("STORE_FULL", api.create)
    with refused("STORE_FULL"):
        playing.move()
    assert ana.GetPlayer() and len(ana.matches()) == 2 and finished.GetRecord(ana.token) and playing.state()
    assert api.SearchPlayers(key=ADMIN_KEY, text="bo").players and bo.GetLeaderboard(pool="tabinet/2")
    time.sleep(1.5), fill()  # whatever room has been given back is taken too
    spare.DeleteMatch("owner"), ana.DeletePlayer()
    assert {seat.name for seat in (*playing.state().seats, *bo.matches()[0].seats)} == {"", "South", "Bo"}
    comes_to("PLAYER_NOT_FOUND", lambda: api.GetPlayer(key=ADMIN_KEY, player_id=idle.id))
    assert brief.id not in [match.match_id for match in api.ListMatches(key=ADMIN_KEY).matches]
    assert api.health() == "SERVING"


def test_a_full_redis_can_be_emptied(redis, serve):
    server = serve("--redis", redis.url, "--guest-ttl", "8s")
    check_that_it_can_be_emptied(server, lambda: redis.client.config_set("maxmemory", 1))


def test_deleting_a_player_while_the_store_is_full_runs_nobodys_clock(redis, serve):
    api = serve("--redis", redis.url).api
    ana = Person(api)
    table = api.create(
        "binoklis", [{}, {}, {"open": True}], clock={"initial": {"seconds": 4}}, on_timeout="ON_TIMEOUT_FORFEIT"
    )
    ana.JoinMatch(invite_code=table.created.invite_code)
    redis.client.config_set("maxmemory", 1)
    time.sleep(4.5)
    ana.DeletePlayer()
    redis.client.config_set("maxmemory", 0)
    eventually(lambda: table.state().time_left[0].seconds, "the time to be given back")
    assert table.move().state.seats[0].control == CONTROL_HUMAN


def test_a_full_disk_can_be_emptied_and_play_resumes_when_there_is_room(serve, tmp_path):
    """The server has a small disk of its own, in a namespace."""
    (disk := tmp_path / "disk").mkdir()
    mount = f'mount -t tmpfs -o size=64m none "$0" && echo {ADMIN_KEY} >"$0/admin.key" && exec "$@"'
    program = "unshare", "--map-root-user", "--mount", "sh", "-c", mount, disk, CARDTABLE
    server = serve("--data", disk, "--guest-ttl", "8s", program=program)
    filler = Path(f"/proc/{server.popen.pid}/root{disk}/filler")

    def fill():
        with suppress(OSError), filler.open("ab", buffering=0) as file:
            while True:
                file.write(os.urandom(4096))

    table = server.api.create()
    check_that_it_can_be_emptied(server, fill)
    with refused("STORE_FULL", "disk"):
        server.api.CreatePlayer(key=ADMIN_KEY)
    filler.unlink()
    comes_to("OK", table.move)
    comes_to("OK", server.api.CreatePlayer)


def test_an_idle_worker_sends_a_single_redis_at_most_ten_scripts_a_second(redis, serve, stack):
    def scripts():
        counts = redis.client.info("commandstats")
        return sum(counts.get(f"cmdstat_{name}", {"calls": 0})["calls"] for name in ("eval", "evalsha"))

    receiver = stack.enter_context(Receiver())
    api = serve("--redis", redis.url, "--metrics-port", free_port(), *receiver.flags, env=receiver.env).api
    _, table = rated_pair(api)
    receiver.wait_for("match.finished", table.id)
    time.sleep(1)
    began, before = time.monotonic(), scripts()
    time.sleep(5)
    assert 0 < scripts() - before <= 10 * (time.monotonic() - began)  # a slow machine sends fewer
