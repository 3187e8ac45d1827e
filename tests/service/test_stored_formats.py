import hashlib

import pytest
from alembic.script import ScriptDirectory
from google.protobuf.json_format import Parse, ParseDict

from cardtable.service.database.engines import alembic_on
from cardtable.service.matches.stored_form import FORMAT
from cardtable.service.stores.local import journal
from cardtable.service.stores.local.store import LocalStore
from cardtable.v1.match_pb2 import STATUS_WAITING, Record
from cardtable.v1.match_service_pb2 import CreateMatchResponse
from cardtable.wire.records import rules_of_record
from tests.support import stored_players
from tests.support.clock import Clock, serve_on
from tests.support.processes import eventually
from tests.support.records import replay
from tests.support.redis_servers import RedisServer
from tests.support.servers import ADMIN_KEY, Table, bot, kinds, refused
from tests.support.stored import FOLDER, stored_matches, whole_view
from tests.support.stored_players import contains
from tests.support.tools import ROOT

STORED = dict(stored_matches())


def test_every_format_has_its_fixtures():
    head = ScriptDirectory.from_config(alembic_on(None)).get_current_head()
    due = {f"format-{number}" for number in range(1, FORMAT + 1)} | {f"files-{journal.FORMAT}-database-{head}"}
    assert {path.stem for path in FOLDER.iterdir()} >= due


def restored(redis, redis_pair, stored):
    table, partition = (
        Table(redis_pair[0].api, ParseDict(stored["created"], CreateMatchResponse())),
        stored["partition"],
    )
    redis.client.delete(f"{partition}log:{table.id}")
    fields = stored["fields"] | {"snapshot": stored["snapshot"], "commit": bytes.fromhex(stored["commit"])}
    redis.client.rpush(f"{partition}log:{table.id}", *stored["log"])
    redis.client.hset(f"{partition}match:{table.id}", mapping=fields)
    if "invite" in fields:
        redis.client.set(f"{partition}invite:{fields['invite']}", table.id)
    return table


def test_a_match_of_format_1_is_still_played_under_forced_leftovers(redis, redis_pair):
    table = restored(redis, redis_pair, STORED["format-1-leftovers-1"])
    assert table.state().position.rules.tabinet.forced_leftovers
    reply = table.move()
    assert "burnt" in kinds(reply.events) and reply.state.position.totals == [10, 16]
    assert table.GetRecord().record.rules.tabinet.forced_leftovers


def test_a_record_of_format_1_is_reviewed_under_forced_leftovers_and_a_later_one_is_not(local_server):
    record = Parse((ROOT / "tests/tools/records/tabinet-format-1-leftovers.json").read_text(), Record())
    assert replay(record).totals == (10, 16)
    found = list(local_server.api.ReviewMatch(record=record, budget={"iterations": 1}))
    assert found and all(each.position.rules.tabinet.forced_leftovers for each in found)
    assert not rules_of_record(local_server.api.create().GetRecord().record).forced_leftovers
    assert not rules_of_record(Record(rules={"tabinet": {"target": 15}})).forced_leftovers


@pytest.mark.parametrize("name", STORED)
def test_a_stored_match_opens_whole_and_plays_on(redis, redis_pair, name):
    table = restored(redis, redis_pair, STORED[name])
    assert contains(whole_view(table), STORED[name]["view"])
    if table.state().status == STATUS_WAITING:
        table.join()
    if not table.state().HasField("result"):
        table.move()
    if not table.state().HasField("result"):
        for seat in table.state().seats:
            table.SetSeat("owner", seat=seat.seat, occupant=bot())
    assert table.state(wait_for_turn=True).HasField("result")
    assert replay(table.GetRecord().record).result


def check_stored_players(api, stored):
    assert contains([stored_players.whole_view(api, token) for token in stored["tokens"]], stored["views"])
    token = stored["tokens"][0]
    running = api.ListPlayerMatches(token).matches[0].match_id
    api.Resign(token, match_id=running)
    record = api.GetRecord(token, match_id=running).record
    assert hashlib.sha256(record.shuffle.secret).digest() == record.shuffle.commitment
    eventually(lambda: api.GetPlayer(token).player.ratings[0].matches == 2, "the result")


def test_players_who_were_in_redis_keep_their_ratings_histories_and_matches(serve, stack, tmp_path, database_address):
    redis = stack.enter_context(RedisServer(tmp_path))
    stored = stored_players.restore(redis.client, FOLDER / "format-2-players.json")
    flags = "--redis", redis.url, "--redis-prefix", stored["prefix"], "--database", database_address
    check_stored_players(serve(*flags, "--guest-ttl", "3660d").api, stored)
    assert not [key for kind in ("history", "summary", "record", "board") for key in redis.client.keys(f"*:{kind}:*")]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("files-*.json")), ids=lambda path: path.stem)
def test_a_stored_database_and_file_of_matches_open_whole(tmp_path, database_address, path):
    stored = stored_players.restore_files(path, tmp_path, database_address)
    store = LocalStore(tmp_path / "matches.sqlite", clock=Clock(stored["now"]))
    with serve_on(store, database=database_address) as api:
        check_stored_players(api, stored)


def newer(redis, key):
    redis.hset(key, "snapshot", bytes([FORMAT + 1]) + redis.hget(key, "snapshot")[1:])


def flipped(redis, key):
    redis.hset(key, "snapshot", redis.hget(key, "snapshot").replace(b"AC", b"AD"))


def wrong_type(redis, key):
    redis.set(key, "text")


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (newer, "NEWER_FORMAT"),
        (flipped, "MATCH_CORRUPT"),
        (lambda redis, key: redis.hdel(key, "snapshot"), "MATCH_CORRUPT"),
        (wrong_type, "MATCH_CORRUPT"),
    ],
)
def test_a_match_that_cannot_be_opened_says_so_harms_no_other_and_can_be_deleted(serve, redis, prefix, damage, reason):
    flags = ("--redis", redis.url, "--redis-prefix", prefix)
    maker = serve(*flags)
    broken = maker.api.create(turn_timeout={"seconds": 60})
    maker.kill()
    [key], [due] = redis.client.keys(f"{prefix}:*:match:*"), redis.client.keys(f"{prefix}:*:due")
    damage(redis.client, key)
    redis.client.zadd(due, {broken.id: 0})

    api = serve(*flags).api
    with refused(reason):
        broken.via(api).state()
    eventually(lambda: redis.client.zscore(due, broken.id) != 0, "the sweep to pass over it")
    healthy = api.create(seats=[bot(), bot()])
    assert healthy.state(wait_for_turn=True).HasField("result")
    assert healthy.id in [match.match_id for match in api.ListMatches(key=ADMIN_KEY).matches]
    api.DeleteMatch(key=ADMIN_KEY, match_id=broken.id)
    assert not redis.client.keys(f"{prefix}:*{broken.id}")


def test_a_damaged_log_is_reported_and_never_added_to(redis, redis_pair):
    table = redis_pair[0].api.create()
    table.move()
    [log] = redis.client.keys(f"*:log:{table.id}")
    redis.client.rpop(log)
    with refused("MATCH_CORRUPT"):
        table.GetRecord()
    with refused("MATCH_CORRUPT"):
        table.move()
    assert (table.state().version, redis.client.llen(log)) == (2, 1)
