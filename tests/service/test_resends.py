"""A request_id gets its tokens again only for the same request, from the same caller, for a short time."""

import hmac
import random
import uuid

import pytest

from cardtable.service.callers import resends, tokens
from cardtable.service.matches import draft
from cardtable.wire.limits import MAX_RESEND_MS
from tests.support.clock import serve_on
from tests.support.players import Person
from tests.support.processes import eventually
from tests.support.servers import ADMIN_KEY, bot, outcome, refused

OPEN = {"open": True}


def fresh():
    return {"request_id": str(uuid.uuid4())}


@pytest.mark.parametrize(
    "request_id",
    [
        "00000000-0000-0000-0000-000000000001",
        "00000000-0000-4000-8000-000000048213",
        "11111111-2222-3333-4444-555555555555",
        "12345678-1234-1234-1234-123456789012",
        "00112233-4455-6677-8899-aabbccddeeff",
        "deadbeef-dead-beef-dead-beefdeadbeef",
        "ffffffff-ffff-ffff-ffff-ffffffffffff",
        "00112233445566778899aabbccddeeff",
        "12345678-1234-4234-8234-123456789012",
        "123e4567-e89b-12d3-a456-426614174000",
        "3fa85f64-5717-4562-b3fc-2c963f66afa6",
        str(uuid.uuid5(uuid.NAMESPACE_DNS, "1")),
    ],
)
def test_an_id_that_is_plainly_not_random_is_refused(local_server, request_id):
    api = local_server.api
    room = api.create(seats=[{}, OPEN])
    for call in (api.CreatePlayer, api.create, room.join, lambda **fields: room.SetSeat("owner", seat=0, **fields)):
        with refused("BAD_REQUEST", "random UUID"):
            call(request_id=request_id)


def test_random_ids_are_taken():
    rng = random.Random(1)
    for _ in range(10_000):
        version_7 = f"{1_798_000_000_000 + rng.getrandbits(20):012x}7{rng.getrandbits(76):019x}"
        for each in (uuid.UUID(int=rng.getrandbits(128), version=4), uuid.UUID(version_7)):
            assert resends.read_request_id(str(each)) == each.bytes
        assert resends.read_request_id(rng.randbytes(16).hex())


def test_tokens_depend_on_the_deployment_and_all_its_instances_agree(redis_pair, local_server):
    request = fresh()
    here, there, elsewhere = (server.api.create(**request).tokens for server in (*redis_pair, local_server))
    assert here == there and not set(here.values()) & set(elsewhere.values())
    request = fresh()
    here, there, elsewhere = (server.api.CreatePlayer(**request) for server in (*redis_pair, local_server))
    assert here == there and here.player_token != elsewhere.player_token


def test_an_id_alone_gives_neither_the_match_nor_a_token(local_server):
    request_id = uuid.uuid4()
    table = local_server.api.create(request_id=str(request_id))
    assert table.id != hmac.digest(request_id.bytes, b"match id", "sha256")[:12].hex()
    for secret in (request_id.bytes, request_id.bytes + table.state().server_time.ToMilliseconds().to_bytes(8)):
        with refused("TOKEN_WRONG"):
            table.state(tokens.new_token(secret, table.id, "seat 0"))


def test_instances_come_to_agree_again_after_redis_is_wiped(stack, redis, prefix, monkeypatch):
    monkeypatch.setattr(resends, "_LOOK_AGAIN_SECONDS", 0)
    first = stack.enter_context(serve_on(None, redis=redis.url, redis_prefix=prefix))
    first.create()
    redis.client.delete(*redis.client.keys(f"{prefix}:*"))
    second, request = stack.enter_context(serve_on(None, redis=redis.url, redis_prefix=prefix)), fresh()
    assert second.create(**request).tokens == first.create(**request).tokens


def test_a_resend_is_honoured_for_five_minutes(clocked, clock):
    room, solo = clocked.create(seats=[{}, OPEN, OPEN]), clocked.create(seats=[{}, bot()])
    ids = [fresh() for _ in range(5)]
    calls = [
        lambda: clocked.create(**ids[0]).tokens,
        lambda: solo.ForkMatch(0, after_moves=0, **ids[1]).seat_tokens,
        lambda: room.join(**ids[2]).seat_token,
        lambda: room.SetSeat("owner", seat=0, **ids[3]).seat_token,
    ]
    answers, guest = [call() for call in calls], clocked.CreatePlayer(**ids[4])
    clock.advance(MAX_RESEND_MS / 1000 - 1)
    assert [call() for call in calls] == answers and clocked.CreatePlayer(**ids[4]) == guest
    clock.advance(2)
    for call in calls:
        with refused("REQUEST_ID_REUSED", "over 5 minutes ago"):
            call()
    assert clocked.CreatePlayer(**ids[4]).player.id != guest.player.id
    assert clocked.GetPlayer(guest.player_token).player == guest.player and room.state(answers[2]).position.seat == 1


def test_the_same_id_gives_another_caller_or_another_request_nothing(local_server):
    api = local_server.api
    ana, bo, request = Person(api), Person(api), fresh()
    room, solo = api.create(seats=[OPEN] * 3), api.create(seats=[{}, bot()])
    joining = {"invite_code": room.created.invite_code, **request}
    forking = {"after_moves": 0, "seats": [{}, {}], **fresh()}
    api.CreatePlayer(name="Ana", **request), api.create(key=ADMIN_KEY, **request), ana.JoinMatch(**joining)
    solo.ForkMatch(0, **forking)
    for call in (
        lambda: api.CreatePlayer(name="Bo", **request),
        lambda: api.create(**request),
        lambda: ana.create(**request),
        lambda: bo.JoinMatch(**joining),
        lambda: api.JoinMatch(**joining),
        lambda: solo.ForkMatch("spectator", **forking),
    ):
        with refused("REQUEST_ID_REUSED", "another caller"):
            call()


def test_an_id_whose_match_has_gone_gives_none_of_its_tokens(clocked, clock):
    """A rematch's tokens follow from them."""
    request = fresh()
    old = clocked.create(ttl={"seconds": 600}, **request)
    clock.advance(601)
    eventually(lambda: outcome(old.state) == "MATCH_NOT_FOUND", "it to expire")
    assert not set(clocked.create(ttl={"seconds": 600}, **request).tokens.values()) & set(old.tokens.values())


def test_an_id_that_the_match_has_forgotten_does_not_give_its_seat_away(clocked, monkeypatch):
    monkeypatch.setattr(draft, "_REQUESTS_KEPT", 1)
    room, request = clocked.create(seats=[OPEN] * 3), fresh()
    room.join(**request), room.join()
    with refused("REQUEST_ID_REUSED"):
        room.join(**request)
