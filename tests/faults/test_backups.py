"""The commands in docs/backups.md, run as they are written."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import postgres as postgresql
from tests.support.players import Person, rated_table
from tests.support.processes import eventually
from tests.support.redis_servers import RedisServer
from tests.support.servers import bot, refused
from tests.support.stored_players import whole_view
from tests.support.tools import ROOT, tool

SETTINGS = f"include {ROOT / 'deploy/redis.conf'}"


@pytest.fixture
def run(tmp_path):
    """Runs the one block of commands that has these words."""
    programs = postgresql.program("pg_dump"), tool("redis-cli", "redis-server"), tool("sqlite3", "sqlite")
    path = os.pathsep.join([*(str(Path(program).parent) for program in programs), os.environ["PATH"]])
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/backups.md").read_text(), re.DOTALL)

    def run(words, **variables):
        [block] = [block for block in blocks if words in block]
        env = os.environ | {"PATH": path} | {name: str(value) for name, value in variables.items()}
        subprocess.run(["sh", "-e", "-c", block], cwd=tmp_path, env=env, check=True, capture_output=True)

    run("mkdir")
    return run


class Moment:
    """Players with a result and a match in play, and a check that a server has them as they are now."""

    def __init__(self, api):
        self.people = Person(api), Person(api, "Bo")
        (finished := rated_table(self.people)).Resign(0)
        for person in self.people:
            person.result_of(finished.id)
        self.views = [whole_view(api, person.token) for person in self.people]
        self.table = Person(api).create("binoklis", [{}, bot()], {"target": 300}, turn_timeout={"seconds": 600})
        self.state = self.table.move(wait_for_turn=True).state

    def check_players(self, api):
        assert [whole_view(api, person.token) for person in self.people] == self.views

    def check(self, api):
        self.check_players(api)
        table = self.table.via(api)
        assert (table.state(0).version, table.state(0).position) == (self.state.version, self.state.position)
        deadline = self.state.turn_deadline.ToMilliseconds()
        eventually(lambda: table.state().turn_deadline.ToMilliseconds() > deadline, "the time to be given back")
        assert table.Resign(0).state.HasField("result")


def restored_redis(stack, folder):
    redis = RedisServer(folder, SETTINGS, "appendonly no")
    shutil.copy(folder / "backup/dump.rdb", redis.log_path.with_name("dump.rdb"))
    stack.enter_context(redis).client.config_set("appendonly", "yes")
    return redis


def test_with_no_flags(serve, run):
    server = serve()
    moment = Moment(server.api)
    run("VACUUM INTO 'backup/matches", DATA=server.data), run("VACUUM INTO 'backup/players", DATA=server.data)
    later = Person(server.api)
    moment.table.move(), moment.people[0].DeletePlayer(), server.kill()
    run("install -m", DATA=server.data)
    moment.check(server.start().api)
    with refused("TOKEN_WRONG"):
        later.GetPlayer()


def test_with_redis(stack, tmp_path, serve, run):
    redis = stack.enter_context(RedisServer(tmp_path, SETTINGS))
    server = serve("--redis", redis.url)
    moment = Moment(server.api)
    run("--rdb", CARDTABLE_REDIS=redis.url), run("VACUUM INTO 'backup/players", DATA=server.data)
    moment.table.move(), moment.people[0].DeletePlayer(), server.kill(), redis.kill()
    run("install -m", DATA=server.data)
    moment.check(serve("--redis", restored_redis(stack, tmp_path).url).api)


def test_with_redis_and_postgresql_and_with_a_redis_that_allows_no_backup(stack, tmp_path, serve, postgres, run):
    redis, database = stack.enter_context(RedisServer(tmp_path, SETTINGS)), postgres.new_database()
    server = serve("--redis", redis.url, "--database", database)
    moment = Moment(server.api)
    run("--rdb", CARDTABLE_REDIS=redis.url), run("pg_dump", CARDTABLE_DATABASE=database)
    moment.table.move(), moment.people[0].DeletePlayer(), server.kill(), redis.kill()
    run("pg_restore", CARDTABLE_DATABASE=(database := postgres.new_database()))
    barred = [f'rename-command {name} ""' for name in ("CONFIG", "SYNC", "PSYNC")]
    hosted = serve("--redis", stack.enter_context(RedisServer(tmp_path, *barred)).url, "--database", database)
    moment.check_players(hosted.api)
    hosted.kill()
    moment.check(serve("--redis", restored_redis(stack, tmp_path).url, "--database", database).api)
