"""An instance plays on from its cache when another has committed. It must get what decoding would give."""

import asyncio

import pytest

from cardtable.service.live.repository import Repository
from cardtable.service.matches import history
from cardtable.service.matches.stored_form import decode
from cardtable.service.matches.stored_pb2 import DealMark
from cardtable.service.stores.base import ENTRIES_WITH_A_LOAD, Changes
from cardtable.service.stores.redis.store import RedisStore
from cardtable.v1.match_pb2 import STATUS_FINISHED
from tests.support.servers import HUMANS


@pytest.fixture
async def store(redis):
    opened = RedisStore(redis.url)
    await opened.open()
    yield opened
    await opened.close()


@pytest.fixture
def other(redis_pair):
    return redis_pair[0].api


async def decoded(store, match_id):
    return decode(match_id, await store.load(match_id))


async def caught_up(store, before):
    return history.catch_up(before, await store.load(before.id, before.commit_id, before.version))


@pytest.mark.parametrize(("game", "target"), [("tabinet", 21), ("binoklis", 300)])
@pytest.mark.parametrize("clock", [None, {"initial": {"seconds": 600}}])
async def test_catching_up_gives_what_decoding_and_replaying_do(store, other, game, target, clock):
    table = other.create(game, options={"target": target}, seed=1, clock=clock)
    live, times = await decoded(store, table.id), 0
    while live.status != STATUS_FINISHED:
        for _ in range(1 + live.version % 2):
            if table.move().state.status == STATUS_FINISHED:
                break
        found, expected = await caught_up(store, live), await decoded(store, table.id)
        assert (found is None) == (expected.match.deal_number > live.match.deal_number)
        if found:
            times += 1
            log = await store.read_log(table.id, 1, found.version)
            steps = [step for step, _, _ in history.replayed(found, DealMark(version=1), log)]
            assert list(found.recent) == steps[-len(found.recent) :]
            assert (found.match.save(), found.seating.state) == (expected.match.save(), expected.seating.state)
        live = found or expected
    assert times > 5


async def test_a_change_of_seats_is_seen_when_catching_up(store, other):
    table = other.create(seats=[*HUMANS, {"name": "West"}])
    before = await decoded(store, table.id)
    table.Resign(1)
    found, expected = await caught_up(store, before), await decoded(store, table.id)
    assert found.seating.controls == expected.seating.controls != before.seating.controls
    assert found.match.exits == expected.match.exits


async def test_there_is_no_catching_up_from_far_behind_or_from_another_history(store, other):
    table, twin = other.create(seed=1), other.create(seed=1)
    first = await decoded(store, table.id)
    for match, place in ((table, 0), (twin, 1)):
        match.move(match.state(0).position.hand[place])
    lost = await decoded(store, twin.id)
    lost.id = table.id
    table.move()
    assert await caught_up(store, lost) is None
    assert await caught_up(store, first)
    for _ in range(ENTRIES_WITH_A_LOAD - 1):
        table.move()
    assert await caught_up(store, first) is None


async def test_a_waiter_trusts_the_cache_only_for_the_one_commit_that_woke_it(store, other):
    table, repository = other.create(), Repository(store, 10)
    first = await repository.load(table.id)
    await asyncio.to_thread(table.move)
    second = await repository.load(table.id)
    await asyncio.to_thread(table.move)

    def woken_by(*messages):
        changes = Changes()
        for message in messages:
            changes.hear(message)
        return changes

    assert await repository.load_after(first, woken_by(second.commit_id)) is second
    assert (await repository.load_after(first, woken_by(b"another", second.commit_id))).version == 3
    third = await repository.load(table.id)
    await asyncio.to_thread(table.move)
    assert (await repository.load_after(third, woken_by(third.commit_id))).version == 4
