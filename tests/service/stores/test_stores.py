"""One suite for every store."""

import asyncio
import time
from contextlib import ExitStack

import pytest

from cardtable.service.callers.tokens import match_id_beside
from cardtable.service.stores import base
from cardtable.service.stores.base import Commit, Listed, partition_of
from cardtable.service.stores.keyspace import JOBS, Drop, Holds, Lease, Publish, Put, Rank, Unrank
from cardtable.service.stores.local.store import LocalStore
from cardtable.service.stores.redis import store as redis_store
from tests.support.redis_servers import Cluster, RedisServer, SentinelGroup


@pytest.fixture(scope="module", params=["file", "standalone", "standalone-tls", "sentinel-tls", "cluster-tls"])
def url(request, tmp_path_factory, certificate):
    folder = tmp_path_factory.mktemp("store")
    with ExitStack() as stack:
        if request.param == "file":
            yield None
        elif request.param.startswith("standalone"):
            yield stack.enter_context(RedisServer(folder, tls=certificate if "tls" in request.param else None)).url
        else:
            group = SentinelGroup() if "sentinel" in request.param else Cluster()
            yield stack.enter_context(group).start(folder, certificate).url


@pytest.fixture
async def stores(url, prefix, tmp_path):
    """Two instances' stores. A file has only the one."""
    made = [redis_store.RedisStore(url, prefix=prefix) for _ in range(2)] if url else [LocalStore(tmp_path / "matches")]
    for store in made:
        await store.open()
    yield made[0], made[-1]
    for store in made:
        await store.close()


@pytest.fixture
def store(stores):
    return stores[0]


def commit(version, match_id="m", **fields):
    parent = b"c%d" % (version - 1) if version > 1 else b""
    whole = Commit(
        match_id, parent, b"c%d" % version, b"s%d" % version, version, [b"e%d" % version], "playing", None, 60_000
    )
    return whole._replace(**fields)


async def test_a_new_match_can_begin_with_part_of_anothers_log(store):
    beside = match_id_beside(b"secret", "m")
    fork = commit(3, beside, parent_id=b"", entries=[b"own"], log_of="m")
    assert await store.commit(fork) is None and await store.load(beside) is None
    for version in (1, 2, 3, 4):
        await store.commit(commit(version))
    assert await store.commit(fork) and await store.commit(commit(4, beside, entries=[b"next"]))
    assert await store.read_log("m", 1, 9) == [b"e1", b"e2", b"e3", b"e4"]
    await store.delete("m")
    assert await store.read_log(beside, 1, 9) == [b"e1", b"e2", b"own", b"next"]


async def test_a_match_is_deleted_only_at_the_commit_that_is_named(store):
    await store.commit(commit(1)), await store.commit(commit(2))
    assert not await store.delete("m", b"c1") and await store.load("m")
    assert [await store.delete("m", b"c2") for _ in range(2)] == [True] * 2 and await store.load("m") is None


async def test_commits_are_loaded_and_logged_in_order(stores):
    writer, reader = stores
    assert await reader.load("m") is None
    before = writer.now()
    for version in (1, 2, 3):
        expiry = await writer.commit(commit(version))
    assert (await reader.load("m"))[:3] == (b"c3", b"s3", expiry)
    assert list((await reader.load("m", b"c1", 1)).entries) == [b"e2", b"e3"] * (reader is not writer)
    assert not (await reader.load("m", b"c3", 3)).entries
    assert before + 60_000 <= expiry <= time.time() * 1000 + 60_001
    assert await reader.read_log("m", 2, 9) == [b"e2", b"e3"]


async def test_a_commit_must_follow_the_latest_and_may_be_repeated(store):
    assert await store.commit(commit(2)) is None
    await store.commit(commit(1))
    expiry = await store.commit(commit(2))
    assert await store.commit(commit(2)) == expiry
    assert await store.commit(commit(2, commit_id=b"rival")) is None
    assert await store.commit(commit(1, commit_id=b"second creation")) is None
    assert await store.commit(commit(3, parent_id=b"another history at version 2")) is None
    assert await store.read_log("m", 1, 9) == [b"e1", b"e2"]


async def test_of_racing_commits_one_wins(stores):
    await stores[0].commit(commit(1))
    rivals = [stores[n % 2].commit(commit(2, commit_id=b"%d" % n)) for n in range(200)]
    assert sum(map(bool, await asyncio.gather(*rivals))) == 1


async def test_a_commit_may_leave_the_log_and_the_expiry_as_they_are(store):
    await store.commit(commit(1))
    await store.renew("m", 30_000)
    expiry = (await store.load("m")).expires_at
    assert await store.commit(commit(2, entries=(), ttl=None)._replace(version=1)) == expiry
    assert ((await store.load("m")).snapshot, await store.read_log("m", 1, 9)) == (b"s2", [b"e1"])


async def until(condition):
    async with asyncio.timeout(30):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


async def count_listed(store):
    return len(await store.list_by_status("playing", Listed(0, ""), 1000))


async def test_a_match_its_log_and_its_invite_expire_together_at_the_time_last_set(store):
    for match_id, ttl in (("kept", 60_000), ("renewed", 60_000), ("left", 1)):
        await store.commit(commit(1, match_id, ttl=ttl, invite=match_id))
    await store.renew("renewed", 1)

    async def both_have_gone():
        return await store.load("left") is await store.load("renewed") is None

    await until(both_have_gone)
    for match_id in ("left", "renewed"):
        assert await store.find_invite(partition_of(match_id), match_id) is None
        assert (await store.renew(match_id, 1000), await store.read_log(match_id, 1, 1)) == (None, [])
    assert await store.find_invite(partition_of("kept"), "kept") == "kept"
    assert await store.read_log("kept", 1, 1) == [b"e1"]

    async def only_live_ones_are_listed():
        assert await store.take_due(10) == []
        listed = {found.match_id for found in await store.list_by_status("playing", Listed(0, ""), 9)}
        return listed - {"renewed"} == {"kept"}

    await until(only_live_ones_are_listed)


def set_leases(monkeypatch, first, longest):
    monkeypatch.setattr(base, "LEASE_MS", first)
    monkeypatch.setattr(base, "LONGEST_LEASE_MS", longest)


async def test_a_due_match_is_leased_to_one_taker_until_its_next_commit(stores, monkeypatch):
    set_leases(monkeypatch, 3_600_000, 3_600_000)
    for match_id, due_in in (("due", 0), ("later", 3_600_000), ("idle", None), ("deleted", 0)):
        await stores[0].commit(commit(1, match_id, due_in=due_in))
    await stores[0].delete("deleted")
    assert await stores[0].take_due(0) == []
    assert sorted(await asyncio.gather(*(store.take_due(10) for store in stores))) == [[], ["due"]]
    await stores[0].commit(commit(2, "due", due_in=0))
    assert await stores[1].take_due(10) == ["due"]


async def test_a_lease_ends_and_doubles_from_the_third(store, monkeypatch):
    """Only a lower bound is checked, which no slow machine can break."""
    set_leases(monkeypatch, 100, 3_600_000)
    await store.commit(commit(1, due_in=0))
    began = store.now()
    for _ in range(4):
        await until(lambda: store.take_due(10))
    assert time.time() * 1000 - began >= 100 + 100 + 200


async def test_the_matches_with_a_status_are_listed_in_pages_across_partitions(store):
    ids = [f"m{number}" for number in range(150)]
    await asyncio.gather(*(store.commit(commit(1, match_id)) for match_id in ids))
    await store.commit(commit(2, ids.pop(), status="finished"))

    async def all_are_listed():  # a listing leaves out the current millisecond
        return await count_listed(store) == len(ids)

    await until(all_are_listed)
    found = [Listed(0, "")]
    while page := await store.list_by_status("playing", found[-1], 11):
        found += page
    assert (found, sorted(listed.match_id for listed in found[1:])) == (sorted(found), sorted(ids))


async def test_a_watcher_is_woken_by_another_instances_commit_and_delete(stores):
    writer, watcher = stores
    ids = [f"m{number}" for number in range(12)]
    with ExitStack() as stack:
        events = [stack.enter_context(watcher.watch(match_id)) for match_id in ids]
        for version in (1, 2, 3):
            for match_id, event in zip(ids, events, strict=True):
                event.clear()
                await (writer.commit(commit(version, match_id)) if version < 3 else writer.delete(match_id))
                await asyncio.wait_for(event.wait(), 5)
    assert not watcher._listeners


async def test_a_commit_that_is_made_after_its_call_was_cancelled_wakes_the_watchers(redis, prefix):
    store = redis_store.RedisStore(redis.url, prefix=prefix)
    await store.open()
    await store.commit(commit(1))
    heard = asyncio.Queue()
    with store.listen("match:m", heard.put_nowait):
        assert await heard.get() == b""  # it has subscribed
        committing = asyncio.create_task(store.commit(commit(2)))
        await asyncio.sleep(0)
        committing.cancel()
        assert [await asyncio.wait_for(heard.get(), 5) for _ in range(2)] == [b"", b"c2"]
    await store.close()


async def test_writes_are_made_together_and_only_while_their_guards_hold(stores):
    mine, theirs = (store.keys("owner") for store in stores)
    assert await mine.write([Put("a", b"1"), Put("brief", b"", 50), Rank("r", "x", 1.5)], [Holds("a", None)])
    for guard in (Holds("a", None), Holds("a", b"2"), Holds("b", b""), Lease("r", "x", 1), Lease("r", "y", 0)):
        assert not await theirs.write([Drop("a"), Unrank("r", "x")], [guard])
    assert await theirs.write([Put("b", b"2")], [Holds("a", b"1"), Lease("r", "x", 1.5)])
    await asyncio.sleep(0.1)
    assert await mine.get("a", "b", "brief") == [b"1", b"2", None] and await mine.get() == []
    racing = [keys.write([Put("a", b"%d" % n)], [Holds("a", b"1")]) for n, keys in enumerate([mine, theirs] * 4, 2)]
    assert sum(await asyncio.gather(*racing)) == 1


async def test_a_ranking_is_read_by_score(store):
    keys = store.keys("owner")
    await keys.write([Rank("r", member, score) for member, score in zip("abcde", (-1, 2, 2, 3.25, 9), strict=True)])
    await keys.write([Rank("r", "z", 0, only_if_ranked=True), Rank("s", "z", 0, unless_filled="r")])
    await keys.write([Rank("r", "e", 5, only_if_ranked=True), Rank("t", "z", 0, unless_filled="s")])
    assert await keys.count("r", "s", "t") == [5, 0, 1]
    assert await keys.above("r", 2, 3) == [("b", 2), ("c", 2), ("d", 3.25)]
    assert await keys.below("r", 2, 3) == [("a", -1)] and await keys.below("r", float("inf"), 1) == [("e", 5)]


async def test_a_commits_job_is_seen_by_the_sweep_and_leased_to_one_taker(stores):
    job = [Rank(JOBS, "notice:m", 0)]
    await stores[0].commit(commit(1))
    assert await stores[0].commit(commit(3, writes=job)) is None
    await stores[1].take_due(0)
    assert not stores[1].with_jobs
    await stores[0].commit(commit(2, writes=job))
    await stores[1].take_due(0)
    assert stores[1].with_jobs == {partition_of("m")}
    [], [lease] = sorted(await asyncio.gather(*(store.keys("m").lease(JOBS, 5, 60_000) for store in stores)))
    await stores[0].commit(commit(3, writes=job))
    assert not await stores[1].keys("m").write([Unrank(JOBS, "notice:m")], [lease])


async def test_what_is_published_reaches_another_instance(stores):
    heard = []

    async def has_heard():
        await stores[0].keys("m").write([Publish("signals:m", b"hello")], durable=False)
        return b"hello" in heard

    with stores[1].listen("signals:m", heard.append):
        await until(has_heard)
