"""A server with no Redis, and its files."""

import asyncio
import sqlite3
import subprocess
import time
import uuid
from contextlib import closing, suppress

import pytest

from cardtable.service import sqlite_files
from cardtable.service.stores.base import Commit
from cardtable.service.stores.local import journal
from cardtable.service.stores.local.clock import LocalClock
from cardtable.service.stores.local.store import LocalStore
from cardtable.v1.match_pb2 import ON_TIMEOUT_FORFEIT
from cardtable.wire.errors import ServiceError
from tests.support.clock import serve_on
from tests.support.players import Person, rated_table
from tests.support.processes import eventually
from tests.support.servers import CARDTABLE, bot, refusal_to_start, refused
from tests.support.stored_players import whole_view

FORFEIT = {"on_timeout": ON_TIMEOUT_FORFEIT}


def test_after_a_kill_everything_is_there_and_goes_on(serve):
    server = serve()
    api = server.api
    people = Person(api), Person(api, "Bo")
    finished = rated_table(people)
    finished.Resign(0)
    people[0].result_of(finished.id), people[1].result_of(finished.id)
    playing, waiting = rated_table(people), api.create(seats=[{}, {"open": True}])
    playing.move()
    bots = api.create(seats=[bot(), bot()], options={"target": 5}, bot_delay={"nanos": 20_000_000})
    (deleted := api.create()).DeleteMatch("owner")
    made = api.CreatePlayer(request_id=(request_id := str(uuid.uuid4())))
    views = [whole_view(api, person.token) for person in people]
    server.kill(), server.start()
    assert [whole_view(api, person.token) for person in people] == views
    assert api.CreatePlayer(request_id=request_id) == made
    assert waiting.join().seat == 1 and playing.move() and bots.state(wait_for_turn=True).HasField("result")
    with refused("MATCH_NOT_FOUND"):
        deleted.state()
    assert {path.stat().st_mode & 0o077 for path in server.data.glob("*.sqlite")} == {0}


def test_a_start_with_the_wrong_database_harms_no_player_and_loses_no_result(serve, redis, prefix):
    right = serve()
    people = Person(right.api), Person(right.api, "Bo")
    table = rated_table(people)
    right.kill()
    wrong = serve("--data", right.data, "--database", right.data / "typo.sqlite")
    for call in (wrong.api.CreatePlayer, lambda: wrong.api.GetPlayer(people[0].token)):
        with refused("NO_DATABASE", "--database"):
            call()
    table.via(wrong.api).Resign(0)
    assert "another database" in wrong.log and wrong.terminate() == 0
    assert "are not served" in serve("--data", right.data, "--redis", redis.url, "--redis-prefix", prefix).log
    right.start()
    assert people[0].result_of(table.id)


def test_a_second_server_on_the_folder_says_so_and_stops(serve):
    server = serve()
    table = server.api.create()
    assert "another server is using" in refusal_to_start("--data", server.data)
    assert table.move().state.version == 2


@pytest.mark.parametrize(
    "command",
    [
        ["play", "tabinet"],
        ["load", "--duration", "1s", "--scenario", "players", "--concurrency", "2"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_with_a_server_of_its_own_leaves_the_users_folder_alone(tmp_path, monkeypatch, command):
    monkeypatch.setenv("CARDTABLE_DATA", str(tmp_path / "named"))
    monkeypatch.setenv("CARDTABLE_DATABASE", str(tmp_path / "named.sqlite"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "usual"))
    subprocess.run([CARDTABLE, *command], input=b"quit\n", check=True, capture_output=True)
    assert not list(tmp_path.iterdir())


def test_a_throwaway_has_players_and_keeps_nothing(serve):
    server = serve("--database", "memory")
    assert Person(server.api).create().move()
    assert [path.name for path in server.data.iterdir()] == ["admin.key"]


@pytest.mark.parametrize("name", ["matches.sqlite", "players.sqlite"])
def test_a_file_that_is_not_a_database_is_named_and_left_as_it_is(tmp_path, name):
    (tmp_path / name).write_text(text := "my notes\n" * 1000)
    assert f"{name}: file is not a database" in refusal_to_start("--data", tmp_path)
    assert (tmp_path / name).read_text() == text


async def test_a_file_of_matches_from_a_newer_release_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "matches")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(ValueError, match="newer release"):
        await (store := LocalStore(tmp_path / "matches")).open()
    await store.close()


async def test_the_store_has_a_limit_that_stops_no_move():
    await (store := LocalStore(most_matches=1)).open()
    first = Commit("m", b"", b"c1", b"s", 1, [b"e"], "playing", None, 60_000)
    await store.commit(first)
    with pytest.raises(ServiceError, match="at most 1 matches"):
        await store.commit(first._replace(match_id="another"))
    assert await store.commit(first._replace(parent_id=b"c1", commit_id=b"c2", version=2))
    await store.close()


async def test_a_commit_is_neither_acknowledged_nor_shown_until_it_is_in_the_file(tmp_path):
    await (store := LocalStore(tmp_path / "matches")).open()
    with closing(sqlite3.connect(tmp_path / "matches", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        commit = Commit("m", b"", b"c1", b"s", 1, [b"e"], "playing", None, 60_000)
        for call in (lambda: store.commit(commit), lambda: store.load("m")):
            with pytest.raises(ServiceError, match="cannot be written"):
                await call()
    for _ in range(600):
        with suppress(ServiceError):
            await store.commit(commit)
            break
        await asyncio.sleep(0.05)
    assert await store.read_log("m", 1, 9) == [b"e"]
    await store.close()


@pytest.mark.parametrize(
    ("matches", "plays_of_each", "seconds"), [(1, 200, 0), (11, 20, 0), (12, 1, 0.02), (16, 5, 0.015), (64, 5, 0.008)]
)
def test_writes_wait_only_for_a_crowd_and_never_for_long(matches, plays_of_each, seconds):
    assert journal.spacing_for([*range(matches)] * plays_of_each, 0.1) == pytest.approx(seconds)


def test_bots_and_timers_make_no_crowd(monkeypatch):
    noted = []
    monkeypatch.setattr(journal.Journal, "note_play", lambda _, match: noted.append(match))
    with serve_on(LocalStore()) as api:
        table = api.create(turn_timeout={"nanos": 10**8})
        eventually(lambda: table.state().version > 3, "the match to play itself")
        assert not noted
        api.create().move()
        assert len(noted) == 1


@pytest.mark.parametrize("step", [600, -600])
def test_a_step_of_the_wall_clock_forfeits_nobody_and_the_clocks_still_run(step):
    offset = [0]
    with serve_on(LocalStore(clock=LocalClock(lambda: time.time_ns() + offset[0] * 10**9))) as api:
        timers = {"turn_timeout": {"seconds": 60}}, {"clock": {"initial": {"seconds": 60}}}
        tables = [api.create(**timer, **FORFEIT) for timer in timers * 2]
        absent = api.create(turn_timeout={"seconds": 1}, **FORFEIT)
        offset[0] = step
        assert all(table.move() for table in tables[:2])  # perhaps before any sweep has seen it
        assert absent.state(wait_for_turn=True).result.winners == [1]
        for state in (table.state() for table in tables):
            assert not state.HasField("result") and 30 < state.turn_deadline.seconds - state.server_time.seconds <= 60


def test_a_deleted_players_name_leaves_the_files_too(tmp_path, monkeypatch):
    def files_with(text):
        return [path.name for path in tmp_path.iterdir() if text.encode() in path.read_bytes()]

    monkeypatch.setattr(sqlite_files, "LOG_EMPTIED_EVERY_SECONDS", 0)
    with serve_on(LocalStore(tmp_path / "matches.sqlite"), database=tmp_path / "players.sqlite") as api:
        ana, bo = Person(api, "Unforgettable"), Person(api, "Bo")
        table = rated_table([ana, bo])
        table.move(), table.Resign(0), bo.result_of(table.id), rated_table([ana, bo]).move()
        assert files_with("gettable") and files_with(ana.id)
        ana.DeletePlayer()
        eventually(lambda: not files_with("gettable") and not files_with(ana.id), "the files to forget")
