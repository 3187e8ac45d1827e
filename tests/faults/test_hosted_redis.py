"""Redis as people really run it: behind one address, under an ACL, resharded, and with a CA of their own."""

import re
import shlex
import subprocess
import time
from asyncio import to_thread
from importlib.resources import files

import pytest
from redis.crc import key_slot

from cardtable.client import AsyncClient
from cardtable.service.stores.base import LONGEST_GAP_MS
from cardtable.service.stores.redis.permissions import SCRIPT_COMMANDS
from tests.faults.proxy import LossyProxy
from tests.support.processes import eventually
from tests.support.raw_http import request
from tests.support.redis_servers import Certificate, Cluster, RedisServer
from tests.support.servers import ADMIN_KEY, bot, outcome, refusal_to_start
from tests.support.tools import ROOT, tool

STORAGE = (ROOT / "docs/storage.md").read_text()


@pytest.fixture
def pair(stack, tmp_path):
    primary = stack.enter_context(RedisServer(tmp_path))
    replica = stack.enter_context(RedisServer(tmp_path, f"replicaof 127.0.0.1 {primary.port}"))
    eventually(replica.is_following, "replication")
    return primary, replica


async def test_after_a_swap_of_roles_behind_one_address_play_and_watches_go_on(pair, serve):
    primary, replica = pair
    async with LossyProxy(primary.port) as address:
        servers = [await to_thread(serve, "--redis", f"redis://127.0.0.1:{address.port}") for _ in range(2)]
        async with AsyncClient(servers[0].address, retry_for=30) as client, AsyncClient(servers[1].address) as other:
            new = await client.create_match("binoklis", ["A", "B"])
            watch = other.open_match(new.match_id, new.spectator.token).watch()
            await anext(watch)
            primary.ask("FAILOVER")
            await to_thread(eventually, lambda: replica.is_primary() and not primary.is_primary(), "the swap")
            address.target_port = replica.port  # open connections stay where they are
            await new.seats[0].play((await new.seats[0].state()).legal_moves[0])
            assert (await anext(watch)).state.version == 2
            await watch.aclose()


def test_a_sentinel_that_names_a_replica_is_not_believed(pair, stack, tmp_path, serve):
    def sentinel_of(server):
        return stack.enter_context(
            RedisServer(tmp_path, f"sentinel monitor cards 127.0.0.1 {server.port} 2", sentinel=True)
        )

    right, stale = map(sentinel_of, pair)
    api = serve("--redis", f"redis+sentinel://127.0.0.1:{stale.port},127.0.0.1:{right.port}/cards").api
    assert api.create().move().state.version == 2


def test_a_seed_that_is_cut_off_from_its_cluster_is_not_trusted_for_its_old_map(stack, tmp_path, serve, certificate):
    cluster = stack.enter_context(Cluster()).start(tmp_path, certificate)
    server = serve("--redis", cluster.url, web=True)
    tables = [server.api.create() for _ in range(20)]
    eventually(lambda: cluster.primary.client.dbsize() == cluster.replica.client.dbsize(), "replication")
    cluster.cut_off_primary()
    assert cluster.primary.is_primary()
    for instance in (server, serve("--redis", cluster.url, web=True)):
        for table in tables:
            move = table.via(instance.api).move
            eventually(lambda move=move: outcome(move) == "OK", "the match to be found on the new primary")
        assert request(instance, "GET", "/healthz")[0] == 200


def test_a_migrating_slot_fails_no_listing_and_leaves_no_deleted_match_listed(stack, tmp_path, serve, certificate):
    cluster = stack.enter_context(Cluster()).start(tmp_path, certificate)
    api = serve("--redis", cluster.url).api
    table, other = api.create(turn_timeout={"seconds": 600}), api.create()
    deadline = table.state().turn_deadline.ToMilliseconds()

    def listed():
        return {match.match_id for match in api.ListMatches(key=ADMIN_KEY).matches}

    eventually(lambda: listed() == {table.id, other.id}, "both to be listed")
    [(source, key)] = [(node, key) for node in cluster.primaries for key in node.client.keys(f"*:match:{table.id}")]
    target, slot = next(node for node in cluster.primaries if node is not source), key_slot(key)
    ids = [node.ask("CLUSTER", "MYID") for node in (source, target)]
    target.ask("CLUSTER", "SETSLOT", slot, "IMPORTING", ids[0])
    source.ask("CLUSTER", "SETSLOT", slot, "MIGRATING", ids[1])
    cluster.migrate(source, target, [key.split(b"match:")[0] + b"playing"])
    assert listed() == {table.id, other.id}
    assert outcome(lambda: table.DeleteMatch("owner")) == "STORE_UNAVAILABLE"
    assert source.client.keys(key)  # it did nothing, rather than half
    time.sleep(2 * LONGEST_GAP_MS / 1000)
    cluster.migrate(source, target, source.ask("CLUSTER", "GETKEYSINSLOT", slot, 100))
    for node in (target, source):
        node.ask("CLUSTER", "SETSLOT", slot, "NODE", ids[1])
    eventually(lambda: outcome(table.state) == "OK", "the match to be found")
    eventually(lambda: table.state().turn_deadline.ToMilliseconds() > deadline, "its time to be given back")
    eventually(lambda: outcome(lambda: table.DeleteMatch("owner")) == "OK", "the delete")
    assert listed() == {other.id}


def test_an_acl_that_lacks_something_is_named_at_start_and_the_documented_one_is_enough(pair, serve):
    primary, _ = pair
    url = f"redis://cardtable:s3cr3t@127.0.0.1:{primary.port}"
    primary.ask("ACL", "SETUSER", "cardtable", "on", ">s3cr3t", "~cardtable:*", "+@all")
    assert re.search(r"SPUBLISH, SSUBSCRIBE.*&cardtable:\*", refusal_to_start("--redis", url))
    command = re.search(r"redis-cli ACL SETUSER cardtable (.*?)```", STORAGE, re.DOTALL)[1]
    rules = shlex.split(command.replace("\\\n", "").replace("PASSWORD", "s3cr3t"))
    for lack in ("-time", "resetkeys"):
        primary.ask("ACL", "SETUSER", "cardtable", "reset", *rules, lack)
        assert re.search(r"ACL.*TIME.*~cardtable:\*", refusal_to_start("--redis", url))
    primary.ask("ACL", "SETUSER", "cardtable", "reset", *rules)
    primary.ask("ACL", "LOG", "RESET")
    api = serve("--redis", url).api
    table = api.create(seats=[{"open": True}, bot()], options={"target": 5}, turn_timeout={"seconds": 60})
    table.join()
    assert table.play_out().HasField("result") and list(table.WatchMatch(after_version=0))
    assert table.ForkMatch(0).state.version > 1
    api.ListMatches(key=ADMIN_KEY), table.GetRecord(), table.DeleteMatch("owner")
    assert [entry["object"] for entry in primary.client.acl_log() if "client" not in entry["object"]] == []


def test_an_acl_that_is_narrowed_later_leaves_no_commit_half_made(stack, tmp_path, serve):
    redis = stack.enter_context(RedisServer(tmp_path))
    redis.ask("ACL", "SETUSER", "narrow", "on", ">s3cr3t", "~*", "&*", "+@all")
    api = serve("--redis", f"redis://narrow:s3cr3t@127.0.0.1:{redis.port}").api
    for command in SCRIPT_COMMANDS:
        table = api.create()
        redis.ask("ACL", "SETUSER", "narrow", f"-{command}")
        moved = outcome(table.move) == "OK"
        redis.ask("ACL", "SETUSER", "narrow", f"+{command}")
        assert table.move().state.version == 2 + moved, command


def test_every_command_in_a_script_is_checked_at_start():
    folder = files("cardtable.service.stores.redis")
    scripts = *(folder / "scripts").iterdir(), *(files("cardtable.service.upgrade") / "scripts").iterdir()
    code = "".join(path.read_text() for path in (*scripts, folder / "keyspace.py"))
    assert set(re.findall(r'(?:redis\.p?call|_read)\("(\w+)"', code)) == set(SCRIPT_COMMANDS)


def test_a_ca_that_fails_strict_checks_is_explained_and_can_be_allowed(stack, tmp_path, serve):
    def openssl(words):
        subprocess.run([tool("openssl"), *words.split()], cwd=tmp_path, check=True, capture_output=True)

    new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    openssl(f"{new} -subj /CN=ca -out ca.pem -keyout ca.key")
    leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key"
    openssl(f"{new} -subj /CN=redis {leaf} -out leaf.pem -keyout key.pem")
    (chain := tmp_path / "chain.pem").write_text(
        (tmp_path / "leaf.pem").read_text() + (tmp_path / "ca.pem").read_text()
    )
    redis = RedisServer(tmp_path, tls=Certificate(str(chain), str(tmp_path / "key.pem")))
    redis.is_ready = lambda: "Ready to accept" in redis.log  # the tests' own client may be strict too
    strict = stack.enter_context(redis).url + "&ssl_include_verify_flags=VERIFY_X509_STRICT"  # as from Python 3.13
    advice = re.search(r"key usage.*add (\S+) to the URL", refusal_to_start("--redis", strict))[1]
    assert serve("--redis", f"{strict}&{advice}").api.create().id
