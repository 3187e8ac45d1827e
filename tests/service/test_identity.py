"""The app's own JWTs, and what every RPC makes of a token that should get nowhere."""

import time

import jwt
import pytest

from cardtable.service.callers import provider_keys
from cardtable.service.rpc.routes import ROUTES
from cardtable.v1.match_service_pb2 import StreamMovesRequest
from cardtable.v1.match_service_pb2_grpc import MatchServiceStub
from tests.support.clock import serve_on
from tests.support.outside import Provider
from tests.support.players import Person
from tests.support.processes import eventually
from tests.support.servers import METHODS, Server, outcome, refusal_to_start, refused
from tests.support.web_api import WebApi

ADMIN = "admin-key-0123456789"


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def signed(provider, redis, tmp_path_factory):
    folder = tmp_path_factory.mktemp("identity")
    (folder / "keys").write_text(f"{ADMIN} admin,create")
    flags = "--api-keys", folder / "keys", "--guests", "--redis", redis.url, "--redis-prefix", "identity"
    with Server(folder, *flags, *provider.flags, "--jwt-audience", "com.example.ios, web") as server:
        yield server.api
    assert "eyJ" not in server.log


def test_a_jwt_is_a_player_on_any_device(signed, provider):
    phone = Person(signed, "Ana", provider.token("auth0|ana"))
    table = phone.create()
    tablet = provider.token("auth0|ana", device="tablet")
    assert phone.id == "auth0|ana" and signed.GetPlayer(tablet).player.name == "Ana"
    assert table.state(tablet).legal_moves
    early = signed.create(seats=[{}, {"player_id": "not yet here", "bind": True}], key=ADMIN)
    assert early.state(provider.token("not yet here")).position.seat == 1


def test_a_deleted_player_who_signs_up_again_starts_afresh(signed, provider):
    old = Person(signed, "Bo", provider.token("bo"))
    table = old.create()
    old.DeletePlayer()
    new = Person(signed, "", provider.token("bo", iat=int(time.time()) + 2))
    assert (new.GetPlayer().player.name, new.matches()) == ("", [])
    fresh = new.create()
    for token, match in ((old.token, fresh), (new.token, table)):
        with refused("NOT_PERMITTED"):
            match.state(token)


def tries_at(victim, table):
    """A request for every RPC that would do something to the victim or their match."""
    match, version = {"match_id": table.id}, {"expected_version": 1}
    reading = ("GetState", "WatchMatch", "GetRecord", "ReplayMatch", "SuggestMove", "ReviewMatch")
    return {
        **dict.fromkeys((*reading, "ForkMatch", "Resign", "Rematch", "DeleteMatch"), match),
        **{rpc: {"player_id": victim.id} for rpc in ("UpdatePlayer", "DeletePlayer", "ListPlayerMatches")},
        "MakeMove": match | version | {"notation": "refuse"},
        "SetAutopilot": match | version | {"bot": {}},
        "SetSeat": match | {"seat": 0},
        "Cut": match | {"cut": b"x"},
        "SendSignal": match | {"emote": "EMOTE_WOW"},
        "DeclineMatch": match,
        "ReportPlayer": match | {"player_id": victim.id, "reason": "None"},
        "SetBan": {"player_id": victim.id, "ban": {"reason": "None"}},
        "VoidMatch": match,
        "SearchPlayers": {"text": victim.id},
        **{rpc: {} for rpc in ("ListMatches", "ListReports", "ExportMatches")},
    }


def answer(api, rpc, token, fields):
    def call():
        reply = getattr(api, rpc)(token, **fields)
        return next(reply) if METHODS[rpc].server_streaming else reply

    return outcome(lambda: [call()])


def test_no_rpc_does_anything_for_a_token_that_is_not_the_players_own(signed, provider):
    victim = Person(signed, "Cy", provider.token("cy"))
    table, room = victim.create(), victim.create(seats=[{}, {"open": True}])
    deleted = [Person(signed), Person(signed, "Di", provider.token("di"))]
    for person in deleted:
        person.DeletePlayer()
    claims, other_key = provider.claims("cy"), Provider()
    dead = {
        "expired": provider.token("cy", exp=int(time.time()) - 60),
        "unsigned": jwt.encode(claims, None, "none", {"kid": "first"}),
        "with a shared secret": jwt.encode(claims, "x" * 32, "HS256", {"kid": "first"}),
        "with another key": other_key.token("cy"),
        "for another audience": provider.token("cy", aud="chess"),
        "from another issuer": provider.token("cy", iss="https://evil.example"),
        "for ever": provider.token("cy", exp=None),
        "posing as a guest": provider.token(Person(signed).id),
        "garbage": "a.b.c",
        "a deleted guest's": deleted[0].token,
        "a deleted player's": deleted[1].token,
    }
    against_the_victim = tries_at(victim, table)
    for_anyone_signed_in = {
        "CreateMatch": {"rules": {"tabinet": {}}, "seats": [{}, {}]},
        "JoinMatch": {"invite_code": room.created.invite_code},
        "GetPlayer": {"player_id": victim.id},
        "GetLeaderboard": {"pool": "tabinet/2"},
        "FindMatch": {"preset": "tabinet"},
        "LinkPlayer": {"guest_token": Person(signed).token},
        "SetBlock": {"player_id": victim.id, "blocked": True},
        "CreateTournament": {"name": "Cup", "rules": {"tabinet": {}}, "boards": 1},
        **{rpc: {"tournament_id": "daily-tablic"} for rpc in ("PlayBoard", "GetStandings")},
        **{rpc: {} for rpc in ("WatchPlayer", "ListRecentPlayers", "ListBlocks", "ListTournaments")},
    }
    assert METHODS.keys() - against_the_victim - for_anyone_signed_in.keys() == {
        "ListGames",
        "CreatePlayer",
        "FollowMatch",
        "CheckCapture",
        "StreamMoves",
    }
    refusals = {"TOKEN_WRONG", "TOKEN_EXPIRED", "NOT_PERMITTED", "API_KEY_MISSING", "PLAYER_NOT_FOUND"}
    everything = against_the_victim | for_anyone_signed_in
    for rpc in everything.keys() - {"JoinMatch"}:
        assert answer(signed, rpc, "", everything[rpc]) in {"TOKEN_MISSING", "API_KEY_MISSING", "NOT_PERMITTED"}, rpc
    sooner = {rpc: "API_KEY_MISSING" for rpc, route in ROUTES.items() if route.scope == "admin"}
    sooner["DeletePlayer"] = "NOT_PERMITTED"
    for banned in (Person(signed), Person(signed, "Pest", provider.token("pest"))):
        signed.SetBan(key=ADMIN, player_id=banned.id, ban={"reason": "Abuse"})
        for rpc, fields in (everything | {"CreatePlayer": {}}).items():
            assert answer(signed, rpc, banned.token, fields) == sooner.get(rpc, "PLAYER_BANNED"), rpc
        call = {"token": banned.token, "request": against_the_victim["MakeMove"]}
        assert streamed_move(signed, call).error.reason == "PLAYER_BANNED"
    before = table.state().version, room.state().version, victim.GetPlayer()
    others = {"another guest's": Person(signed).token, "another player's": provider.token("eve")}
    for name, token in (dead | others).items():
        tries = against_the_victim | (for_anyone_signed_in if name in dead else {})
        if name in dead and token != deleted[0].token:
            tries["CreatePlayer"] = {}
        for rpc, fields in tries.items():
            assert answer(signed, rpc, token, fields) in refusals, (name, rpc)
        call = {"token": token, "request": against_the_victim["MakeMove"]}
        assert streamed_move(signed, call).error.reason in refusals
    assert (table.state().version, room.state().version, victim.GetPlayer()) == before
    assert answer(signed, "GetState", dead["expired"], {"match_id": table.id}) == "TOKEN_EXPIRED"
    assert streamed_move(signed, {"token": victim.token, "request": against_the_victim["MakeMove"]}).response.events


def streamed_move(api, call):
    return next(MatchServiceStub(api.channel).StreamMoves(iter([StreamMovesRequest(calls=[call])]))).results[0]


def test_keys_rotate_and_the_last_ones_serve_while_the_provider_is_down(serve):
    provider = Provider()
    api = serve(*provider.flags).api
    with refused("PROVIDER_UNAVAILABLE"):
        api.GetPlayer(provider.token("ana"))
    with provider:
        old = provider.token("ana")
        assert api.GetPlayer(old).player.id == "ana"
        provider.add_key("second", "ES256")
        assert api.GetPlayer(provider.token("bo", "second")).player.id == "bo"
    provider.add_key("third")
    assert api.GetPlayer(provider.token("cy", "second")).player.id == "cy"
    with refused("PROVIDER_UNAVAILABLE"):
        api.GetPlayer(provider.token("cy", "third"))
    del provider.keys["first"]
    with provider:
        eventually(lambda: outcome(lambda: api.GetPlayer(provider.token("cy", "third"))) == "OK", "the new key")
        fetches, strangers = provider.fetches, [api.GetPlayer(old, future=True) for _ in range(50)]
        assert {outcome(stranger.result) for stranger in strangers} == {"TOKEN_WRONG"}
        assert provider.fetches - fetches < 5


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"aud": "com.example.ios"}, "OK"),
        ({"aud": ["chess", "web"]}, "OK"),
        ({"aud": None, "client_id": "web"}, "OK"),
        ({"aud": "chess", "client_id": "web"}, "TOKEN_WRONG"),
        ({"aud": None, "client_id": "chess"}, "TOKEN_WRONG"),
        ({"aud": None}, "TOKEN_WRONG"),
        ({"aud": "we"}, "TOKEN_WRONG"),
        ({"names_its_key": False}, "OK"),
    ],
    ids=str,
)
def test_tokens_as_real_providers_make_them(signed, provider, changes, expected):
    assert outcome(lambda: signed.GetPlayer(provider.token("fay", **changes))) == expected


def test_a_providers_clock_that_is_ahead_never_makes_an_app_forget_its_player(signed, provider):
    now = int(time.time())
    ahead = Person(signed, token=provider.token("gus", iat=now + 40, nbf=now + 40))
    with refused("PROVIDER_UNAVAILABLE", "clock"):
        signed.GetPlayer(provider.token("gus", iat=now + 900))
    ahead.DeletePlayer()
    with refused("TOKEN_WRONG"):
        ahead.GetPlayer()


def test_a_large_token_always_gets_through_either_port(serve, provider):
    server = serve(*provider.flags, web=True)
    for size in (8_000, 40_000):
        token = provider.token("hal", groups="x" * size)
        for api in (server.api, WebApi(server.url, "connect-json")):
            assert {api.GetPlayer(token).player.id for _ in range(30)} == {"hal"}


def test_a_key_may_leave_out_its_id_and_algorithm_and_must_be_for_signatures(serve, stack):
    provider = Provider()
    provider.add_key("no alg", "PS256", alg=None), provider.add_key("no kid", "ES256", kid=None)
    provider.add_key("neither", kid=None, alg=None), provider.add_key("to encrypt", use="enc")
    provider.add_key("to wrap", key_ops=["wrapKey"]), provider.add_key("for another algorithm", alg="RS512")
    api = serve(*stack.enter_context(provider).flags).api
    for key in ("no alg", "no kid", "neither"):
        for named in (True, False):
            assert api.GetPlayer(provider.token("ida", key, names_its_key=named)).player.id == "ida"
    barred = ("to encrypt", "to wrap", "for another algorithm")
    tokens = [provider.token("ida", key, names_its_key=named) for key in barred for named in (True, False)]
    assert {outcome(call.result) for call in [api.GetPlayer(token, future=True) for token in tokens]} == {"TOKEN_WRONG"}


def test_each_failure_to_get_the_keys_is_named_and_a_withdrawn_key_dies_after_it(stack, monkeypatch, caplog):
    for name in ("_REFRESH_SECONDS", "_RETRY_SECONDS", "_SOONEST_REFRESH_SECONDS"):
        monkeypatch.setattr(provider_keys, name, 0.05)
    provider = stack.enter_context(Provider())
    sign_in = {"jwks_url": provider.url, "jwt_issuer": "https://id.example", "jwt_audience": ("cards",)}
    api, token = stack.enter_context(serve_on(None, **sign_in)), provider.token("jo")
    assert api.GetPlayer(token).player.id == "jo"
    for reply, cause, expected in (
        ((None, b""), "connection closed", "OK"),
        ((302, b""), "a redirect", "OK"),
        ((200, b"<html>"), "not a key set", "OK"),
        ((200, b'{"keys": []}'), "no public key", "PROVIDER_UNAVAILABLE"),
    ):
        provider.reply = reply
        eventually(lambda cause=cause: cause in str(list(map(vars, caplog.records))), cause)
        assert outcome(lambda: api.GetPlayer(token)) == expected
    provider.reply = None
    eventually(lambda: outcome(lambda: api.GetPlayer(token)) == "OK", "the key to be back")
    provider.add_key("first")  # another key, under the same id
    eventually(lambda: outcome(lambda: api.GetPlayer(token)) == "TOKEN_WRONG", "the old key to die")
    assert provider.user_agent.startswith("cardtable/")


def test_half_a_set_up_is_refused_at_the_start():
    assert "go together" in refusal_to_start("--jwks-url", "http://127.0.0.1:9/keys")
    assert "https://" in refusal_to_start("--webhook-url", "example.com/hook")
    for secret in ("", "short", "whsec_" + "!" * 40):
        words = refusal_to_start("--webhook-url", "http://127.0.0.1:9/hook", CARDTABLE_WEBHOOK_SECRET=secret)
        assert "CARDTABLE_WEBHOOK_SECRET" in words
