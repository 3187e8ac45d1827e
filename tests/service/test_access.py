import grpc
import pytest

from cardtable.service.callers.api_keys import read_keys
from tests.support.players import Person
from tests.support.processes import eventually
from tests.support.servers import (
    ADMIN_KEY,
    HUMANS,
    METHODS,
    Server,
    details,
    outcome,
    reason_of,
    refusal_to_start,
    refused,
)

CREATOR, ANALYST, ADMIN, SLOW = (f"s3cr3t-{name}-0123456789" for name in ("creator", "analyst", "admin", "slow"))
KEYS = f"# the app\n{CREATOR} create\n{ANALYST} analyse\n{ADMIN} admin\n\n{SLOW} create,analyse 2  # a trial\n"

FOR_PLAYERS = "PlayerService", "TournamentService"
PLAYER_RPCS = {"DeclineMatch", *(name for name, each in METHODS.items() if each.containing_service.name in FOR_PLAYERS)}
MISSING, WRONG, DENIED, OK = "TOKEN_MISSING", "TOKEN_WRONG", "NOT_PERMITTED", "OK"
IN_PLAY = "DEAL_IN_PLAY"
CALLERS = ("nobody", "another match", "spectator", "other seat", "seat to move", "owner", "admin key")
ANYONE = (MISSING, WRONG, OK, OK, OK, OK, OK)
PLAYERS = (MISSING, WRONG, DENIED, OK, OK, DENIED, DENIED)
MOVER = (MISSING, WRONG, DENIED, "NOT_YOUR_TURN", OK, DENIED, DENIED)
OWNER = (MISSING, WRONG, DENIED, DENIED, DENIED, OK, OK)
EXPECTED = {
    "ListGames": ({}, (OK,) * 7),
    "CreateMatch": ({"rules": {"tabinet": {}}, "seats": HUMANS}, ("API_KEY_MISSING",) * 6 + (DENIED,)),
    "GetState": ({}, ANYONE),
    "WatchMatch": ({}, ANYONE),
    "GetRecord": ({}, ANYONE),
    "ReviewMatch": ({}, ANYONE),
    "ReplayMatch": ({}, ANYONE),
    "ForkMatch": ({"after_moves": 1}, (MISSING, WRONG, "API_KEY_MISSING", IN_PLAY, IN_PLAY, "API_KEY_MISSING", DENIED)),
    "Cut": ({"cut": b"cut"}, (MISSING, WRONG, DENIED, "BAD_REQUEST", "BAD_REQUEST", DENIED, DENIED)),
    "SendSignal": ({"emote": "EMOTE_HELLO"}, PLAYERS),
    "MakeMove": ({"expected_version": 1, "notation": "refuse"}, MOVER),
    "SuggestMove": ({}, MOVER),
    "FollowMatch": ({"record": {"rules": {"tabinet": {}}}}, ("API_KEY_MISSING",) * 6 + (DENIED,)),
    "CheckCapture": ({"play": {"card": "2S"}, "table": ["2C"]}, (OK,) * 7),
    "JoinMatch": ({"invite_code": "0000-0000-0000"}, ("INVITE_NOT_FOUND",) * 7),
    "Resign": ({}, PLAYERS),
    "SetAutopilot": ({"expected_version": 1, "bot": {}}, PLAYERS),
    "SetSeat": ({"seat": 0}, OWNER),
    "Rematch": ({}, (MISSING, WRONG, "NO_REMATCH", OK, OK, OK, MISSING)),
    "ListMatches": ({}, ("API_KEY_MISSING",) * 6 + (OK,)),
    "SearchPlayers": ({"text": "a"}, ("API_KEY_MISSING",) * 6 + (OK,)),
    "ListReports": ({}, ("API_KEY_MISSING",) * 6 + (OK,)),
    "SetBan": ({"player_id": "nobody"}, ("API_KEY_MISSING",) * 6 + ("PLAYER_NOT_FOUND",)),
    "VoidMatch": ({}, ("API_KEY_MISSING",) * 6 + ("MATCH_NOT_OVER",)),
    "ExportMatches": ({}, ("API_KEY_MISSING",) * 6 + (OK,)),
    "DeleteMatch": ({}, OWNER),
}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    (folder / "keys").write_text(KEYS)
    with Server(folder, "--api-keys", folder / "keys") as server:
        yield server.api


# test_move_streams.py has StreamMoves, and test_identity.py has the calls of players.
@pytest.mark.parametrize("rpc", sorted(METHODS.keys() - {"StreamMoves"} - PLAYER_RPCS))
def test_every_rpc_with_every_kind_of_caller(api, rpc):
    fields, expected = EXPECTED[rpc]
    outcomes = []
    for caller in CALLERS:
        table = api.create(key=CREATOR)
        if rpc == "Rematch":
            table.Resign(0)
        tokens = {"another match": api.create(key=CREATOR).tokens[0], "seat to move": table.tokens[0]}
        token = (table.tokens | tokens | {"other seat": table.tokens[1]}).get(caller, "")
        if "match_id" in METHODS[rpc].input_type.fields_by_name and rpc != "JoinMatch":
            fields = fields | {"match_id": table.id}
        before = table.state().version
        try:
            reply = getattr(api, rpc)(token, key=ADMIN * (caller == "admin key"), **fields)
            reply = next(reply, None) if METHODS[rpc].server_streaming else reply
        except grpc.RpcError as error:
            outcomes.append(reason_of(error))
            assert table.state().version == before
        else:
            outcomes.append(OK)
            if hasattr(reply, "state"):
                position = reply.state.position
                seat = position.seat if position.HasField("seat") else None
                assert seat == {"seat to move": 0, "other seat": 1}.get(caller)
                assert seat is not None or not position.hand
    assert tuple(outcomes) == expected


def test_scopes_bind_analysis_and_hints(api):
    table = api.create(key=CREATOR, disable_hints=True)
    position = table.state(0).position
    with refused("HINTS_DISABLED"):
        table.SuggestMove(0)
    with refused("NOT_PERMITTED", "analyse scope"):
        api.SuggestMove(position=position, key=CREATOR)
    with refused("NOT_PERMITTED"):
        list(api.ReviewMatch(seat_record={"rules": {"tabinet": {}}}, key=CREATOR))
    with refused("API_KEY_WRONG"):
        api.SuggestMove(position=position, key="s3cr3t-but-not-one-of-ours")
    assert table.SuggestMove(0, key=ANALYST).suggestions and api.SuggestMove(position=position, key=ANALYST).suggestions


def test_rematches_without_a_key_are_rationed(api):
    table = api.create(seats=[{}, {"bot": {}}], key=CREATOR)
    match_id, token = table.id, table.tokens[0]
    with refused("RATE_LIMITED", "new matches"):
        for _ in range(100):
            api.Resign(token, match_id=match_id)
            successor = api.Rematch(token, match_id=match_id)
            match_id, token = successor.match_id, successor.token


def test_a_bound_seats_token_forks_and_rematches_at_its_players_rate(serve, tmp_path):
    (tmp_path / "keys").write_text(KEYS)
    api = serve("--api-keys", tmp_path / "keys", "--guests").api
    for _ in range(5):
        table = Person(api).create(seats=[{}, {"bot": {}}])
        assert [outcome(lambda table=table: table.ForkMatch(0, after_moves=0)) for _ in range(20)] == ["OK"] * 20
        assert table.Resign(0) and table.Rematch(0).match_id


def test_a_token_sent_as_a_match_id_is_neither_echoed_nor_logged(api):
    token = api.create(key=CREATOR).tokens[0]
    with refused("MATCH_NOT_FOUND") as caught:
        api.GetState(token, match_id=token)
    assert token not in caught.value.details()


def test_a_key_over_its_rate_is_told_when_to_come_back_and_others_are_not_held_up(api):
    with refused("RATE_LIMITED", "2 calls a second") as caught:
        for _ in range(50):
            api.ListGames(key=SLOW)
    assert 0 < details(caught.value)[1].retry_delay.ToMilliseconds() <= 500
    assert api.ListGames(key=CREATOR).games


def test_behind_a_proxy_each_client_address_has_its_own_rate(serve):
    api = serve("--rate-limit", "1", "--trusted-proxies", "1").api
    with refused("RATE_LIMITED"):
        for forged in range(50):
            api.ListGames(headers=[("x-forwarded-for", f"192.0.2.{forged}, 2001:db8::{forged}")])
    assert api.ListGames(headers=[("x-forwarded-for", "192.0.2.1")]).games


def test_with_no_keys_a_call_from_loopback_is_no_admins(local_server):
    api = local_server.api
    table, ana = api.create(), Person(api)
    for key, refusal in (("", "API_KEY_MISSING"), ("s3cr3t-but-not-the-admins", "API_KEY_WRONG")):
        for call, fields, reason in (
            (api.ListMatches, {}, refusal),
            (api.GetState, {"match_id": table.id}, "TOKEN_MISSING"),
            (api.DeleteMatch, {"match_id": table.id}, "TOKEN_MISSING"),
            (api.SetSeat, {"match_id": table.id, "seat": 0}, "TOKEN_MISSING"),
            (api.DeletePlayer, {"player_id": ana.id}, "NOT_PERMITTED"),
            (api.ListPlayerMatches, {"player_id": ana.id}, "NOT_PERMITTED"),
            (api.create, {"seats": [{}, {"player_id": ana.id, "bind": True}]}, "NOT_PERMITTED"),
        ):
            with refused(reason):
                call(key=key, **fields)
    assert table.SetSeat("", key=ADMIN_KEY, seat=0).seat_token


def test_a_server_with_no_keys_makes_one_that_only_its_owner_can_read_and_says_where(serve, tmp_path, redis, prefix):
    env, path = {"CARDTABLE_DATA": "", "XDG_DATA_HOME": str(tmp_path / "home")}, tmp_path / "home/cardtable/admin.key"
    server = serve("--redis", redis.url, "--redis-prefix", prefix, "--workers", 2, env=env)
    key = path.read_text().strip()
    private = path.parent, path, *path.parent.glob("*.sqlite")
    assert [each.stat().st_mode & 0o777 for each in private] == [0o700, 0o600, 0o600]
    assert str(path) in server.log and key not in server.log and server.terminate() == 0
    api = serve(env=env).api
    assert outcome(lambda: api.ListMatches(key=key)) == "OK"
    path.write_text(ADMIN)
    eventually(lambda: outcome(lambda: api.ListMatches(key=key)) == "API_KEY_WRONG", "the old key to die")
    assert outcome(lambda: api.ListMatches(key=ADMIN)) == "OK"
    path.write_text("\n")
    assert "delete it to get a new one" in refusal_to_start(**env)


def test_where_the_usual_folder_cannot_be_written_nothing_is_kept_in_it_by_halves(serve, redis, prefix):
    env = {"CARDTABLE_DATA": "", "XDG_DATA_HOME": __file__}
    assert "choose another --data" in refusal_to_start(**env)
    server = serve("--redis", redis.url, "--redis-prefix", prefix, env=env)
    assert "no admin key and no database" in server.log and server.api.create().id
    with refused("API_KEY_WRONG"):
        server.api.ListMatches(key=ADMIN_KEY)
    with refused("NO_DATABASE"):
        server.api.CreatePlayer()


def test_a_server_with_a_key_file_has_no_other_key(api):
    with refused("API_KEY_WRONG"):
        api.ListMatches(key=ADMIN_KEY)


def test_with_no_keys_hints_can_be_disabled_all_the_same(local_server):
    table = local_server.api.create(seats=[{}, {"bot": {}}], disable_hints=True)
    for call in (lambda: table.SuggestMove(0), lambda: table.ForkMatch(0), lambda: table.ForkMatch(0, after_moves=1)):
        with refused("HINTS_DISABLED"):
            call()
    assert table.SuggestMove(0, key=ADMIN_KEY).suggestions


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_key_file_is_read_however_it_was_saved(tmp_path, encoding):
    text = KEYS.replace("\n", "\r\n").replace("create,analyse", "Create,\tAnalyze")
    (tmp_path / "keys").write_bytes(text.encode(encoding))
    assert [(sorted(key.scopes), key.rate) for key in read_keys(tmp_path / "keys")] == [
        (["create"], None),
        (["analyse"], None),
        (["admin"], None),
        (["analyse", "create"], 2),
    ]


@pytest.mark.parametrize("line", ["s3cr3t create", f"{ADMIN}", f"{ADMIN} root", f'"{ADMIN}" admin', f"{SLOW} admin"])
def test_a_bad_line_in_the_key_file_is_named_and_not_quoted(tmp_path, line):
    (tmp_path / "keys").write_text(f"{SLOW} create\n{line}\n")
    with pytest.raises(ValueError, match="line 2") as caught:
        read_keys(tmp_path / "keys")
    assert "s3cr3t" not in str(caught.value)
