import pytest

from cardtable.service.stores.local.store import LocalStore
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_PLAYING, STATUS_WAITING
from cardtable.wire.errors import ServiceError
from tests.support.clock import serve_on
from tests.support.processes import eventually
from tests.support.redis_servers import keys_of_matches
from tests.support.servers import ADMIN_KEY, refused


@pytest.fixture(params=["file", "redis"])
def api(request, serve, redis, prefix):
    """A server with no other test's matches."""
    return serve(*["--redis", redis.url, "--redis-prefix", prefix] * (request.param == "redis")).api


def listed(api, **fields):
    matches, token = [], ""
    while True:
        page = api.ListMatches(key=ADMIN_KEY, page_token=token, **fields)
        assert len(page.matches) <= fields.get("page_size", 100)
        matches += page.matches
        if not (token := page.next_page_token):
            return matches


def ids(matches):
    return [match.match_id for match in matches]


def test_listing_pages_through_each_status_and_is_enough_for_a_leaderboard(api):
    seats = [{"player_id": "p0"}, {"player_id": "p1"}]
    waiting = [api.create(seats=[{}, {"open": True}]) for _ in range(3)]
    tables = [api.create(seats=seats, labels={"round": str(number)}) for number in range(40)]
    for number, table in enumerate(tables[:25]):
        table.Resign(int(number % 5 == 0))

    everything = listed(api, page_size=7)
    assert [match.status for match in everything] == [STATUS_WAITING] * 3 + [STATUS_PLAYING] * 15 + [
        STATUS_FINISHED
    ] * 25
    assert sorted(ids(everything)) == sorted(table.id for table in waiting + tables)
    finished = listed(api, status=STATUS_FINISHED, page_size=4)
    assert finished == everything[18:]
    winners = [match.seats[seat].player_id for match in finished for seat in match.result.winners]
    assert (winners.count("p0"), winners.count("p1")) == (5, 20)
    assert {match.labels["round"] for match in finished} == set(map(str, range(25)))

    mark = finished[-1].finished_at
    assert listed(api, finished_after=mark) == []
    tables[30].Resign(0)
    assert ids(listed(api, finished_after=mark)) == [tables[30].id]

    for fields in ({"page_token": "x"}, {"status": 9}, {"status": STATUS_PLAYING, "finished_after": mark}):
        with refused("BAD_REQUEST"):
            api.ListMatches(key=ADMIN_KEY, **fields)
    with refused("OVER_LIMIT"):
        api.ListMatches(key=ADMIN_KEY, page_size=501)


def test_a_deleted_or_expired_match_leaves_nothing_behind(api, redis, prefix):
    deleted, _ = (api.create(seats=[{}, {"open": True}], ttl={"seconds": ttl}) for ttl in (60, 1))
    deleted.DeleteMatch("owner")
    with refused("MATCH_NOT_FOUND"):
        deleted.state()
    with refused("INVITE_NOT_FOUND"):
        deleted.join()
    eventually(lambda: listed(api) == [], "the other to expire")  # listing renews nothing
    eventually(lambda: not keys_of_matches(redis, prefix), "its keys to go")


def test_a_page_of_the_largest_summaries_ends_early_so_that_a_client_can_take_it(api):
    labels = {f"{number}": "\N{PLAYING CARD ACE OF SPADES}" * 256 for number in range(32)}
    made = [api.create(labels=labels).id for _ in range(140)]
    assert sorted(ids(listed(api, page_size=500))) == sorted(made)


def test_a_match_that_cannot_be_read_just_now_is_listed_bare_but_never_passed_over_among_results(stack, monkeypatch):
    api = stack.enter_context(serve_on(store := LocalStore()))
    table = api.create()
    table.Resign(0)

    async def unavailable(*_):
        raise ServiceError("STORE_UNAVAILABLE", "its slot is being moved")

    monkeypatch.setattr(store, "load", unavailable)
    assert ids(listed(api)) == [table.id]
    for asked in ({"status": STATUS_FINISHED}, {"finished_after": {}}):
        with refused("STORE_UNAVAILABLE"):
            listed(api, **asked)
