import grpc
import pytest

from cardtable.v1.position_pb2 import Position
from tests.support.matches import deck
from tests.support.servers import ADMIN_KEY, HUMANS, bot, refused

TABINET, BINOKLIS = deck("tabinet"), deck("binoklis")


@pytest.mark.parametrize(
    ("fields", "reason", "words"),
    [
        ({"rules": {}}, "BAD_RULES", "must name a game"),
        ({"seats": [{}] * 5}, "BAD_RULES", "2, 3 or 4 players, not 5"),
        ({"seats": []}, "BAD_RULES", "not 0"),
        ({"seats": [{}] * 10_000}, "BAD_RULES", "not 10000"),
        ({"rules": {"tabinet": {"target": 0}}}, "BAD_RULES", "target .* 1 to 1000, not 0"),
        ({"rules": {"binoklis": {"hand_size": 13}}}, "BAD_RULES", "hand_size .* 6 to 12"),
        ({"rules": {"tabinet": {"partnerships": True}}}, "BAD_RULES", "need 4 players"),
        ({"seats": [{}, bot("genius")]}, "BAD_BOT", "'genius'.*random, greedy"),
        ({"decks": [{"cards": TABINET[1:]}]}, "BAD_DECK", "deck 1 has 51 cards, not 52"),
        ({"decks": [{"cards": TABINET}, {"cards": ["ZZ", *TABINET[1:]]}]}, "BAD_DECK", "deck 2: 'ZZ' is not a card"),
        (
            {"rules": {"binoklis": {}}, "decks": [{"cards": ["AS", *BINOKLIS[1:]]}]},
            "BAD_DECK",
            "too many of AS and lacks 9C",
        ),
        ({"decks": [{"cards": ["AS"] * 5000}]}, "OVER_LIMIT", "limit is 256"),
        ({"decks": [{"cards": TABINET}] * 201}, "OVER_LIMIT", "limit is 200"),
        ({"decks": [{"cards": TABINET}], "seed": 1}, "BAD_REQUEST", "not both"),
        ({"seats": [{}, {"name": "x" * 101}]}, "OVER_LIMIT", "name has 101 characters"),
        ({"labels": {str(n): "" for n in range(33)}}, "OVER_LIMIT", "labels"),
        ({"labels": {"a": "x" * 257}}, "OVER_LIMIT", "value"),
        ({"request_id": "1"}, "BAD_REQUEST", "random UUID"),
        ({"request_id": "0" * 32}, "BAD_REQUEST", "random UUID"),
        ({"ttl": {"seconds": -1}}, "OVER_LIMIT", "ttl must be from 1"),
        ({"ttl": {"seconds": 2**62}}, "OVER_LIMIT", "ttl"),
        ({"turn_timeout": {"nanos": 1}}, "OVER_LIMIT", "turn_timeout must be from 0.1"),
        ({"turn_timeout": {"seconds": 200_000}}, "BAD_REQUEST", "would expire before"),
        ({"on_timeout": 2}, "BAD_REQUEST", "needs a turn_timeout"),
        ({"on_timeout": 9}, "BAD_REQUEST", "ON_TIMEOUT_FORFEIT"),
    ],
)
def test_a_bad_match_is_refused_and_not_made(local_server, fields, reason, words):
    api = local_server.api
    before = {match.match_id for match in api.ListMatches(key=ADMIN_KEY, page_size=500).matches}
    with refused(reason, words):
        api.CreateMatch(**{"rules": {"tabinet": {}}, "seats": HUMANS, **fields})
    assert {match.match_id for match in api.ListMatches(key=ADMIN_KEY, page_size=500).matches} <= before


@pytest.mark.parametrize(
    ("game", "fields", "reason", "words"),
    [
        ("tabinet", {}, "BAD_REQUEST", "a move or its notation"),
        ("tabinet", {"move": {"notation": "AC"}}, "BAD_NOTATION", "no action"),
        ("tabinet", {"notation": "1X"}, "BAD_NOTATION", "'1X' is not a card"),
        ("tabinet", {"notation": "AC:"}, "BAD_NOTATION", "not a card"),
        ("tabinet", {"notation": "AC:4C+4c"}, "BAD_NOTATION", "4C twice"),
        ("tabinet", {"notation": "A" * 10_000}, "BAD_NOTATION", "at most 1000"),
        ("tabinet", {"notation": "A" * 100_000}, "OVER_LIMIT", "MakeMove request.* may have"),
        ("tabinet", {"notation": "\x1b[2J\n"}, "BAD_NOTATION", r"\\x1b"),
        ("tabinet", {"notation": "claim"}, "BAD_NOTATION", "not a move in Tabinet"),
        ("tabinet", {"move": {"play": {"card": "AC", "capture": ["4C"] * 1000}}}, "OVER_LIMIT", "capture"),
        ("tabinet", {"notation": "KS"}, "ILLEGAL_MOVE", "you do not hold KS: you hold AC, AD"),
        ("tabinet", {"notation": "AC:KS"}, "ILLEGAL_MOVE", "table does not have KS"),
        ("binoklis", {"notation": "2C"}, "BAD_NOTATION", "not in the Binoklis pack"),
        ("binoklis", {"notation": "9C:9D"}, "BAD_NOTATION", "no captures"),
        ("binoklis", {"move": {"declare": {"meld": "flush"}}}, "BAD_NOTATION", "'flush' is not a move"),
        ("binoklis", {"notation": "marriage:C"}, "ILLEGAL_MOVE", "only a trick's winner"),
        ("binoklis", {"move": {"claim": {}}}, "ILLEGAL_MOVE", "needs a total of 1000: you have 0"),
    ],
)
def test_a_bad_move_is_refused_and_changes_nothing(api, game, fields, reason, words):
    table = api.create(game, decks=[{"cards": deck(game)}])
    before = table.state(0)
    with refused(reason, words):
        table.MakeMove(0, expected_version=1, **fields)
    assert (table.state(0).position, table.state().version) == (before.position, 1)


@pytest.mark.parametrize("match_id", ["nope", "{0}:due", "0" * 24, "0" * 24 + "\n", "x" * 10_000])
def test_an_unknown_match_is_not_found(api, match_id):
    with refused("MATCH_NOT_FOUND"):
        api.GetState("token", match_id=match_id)


def altered(position, change):
    copy = Position()
    copy.CopyFrom(position)
    change(copy)
    return copy


@pytest.mark.parametrize(
    ("change", "reason", "words"),
    [
        (lambda p: p.hand.__setitem__(0, "ZZ"), "BAD_POSITION", "hand: 'ZZ' is not a card"),
        (lambda p: p.hand.__setitem__(2, "9C"), "BAD_POSITION", "too many copies of 9C"),
        (lambda p: p.hand.pop(), "BAD_POSITION", "holds 12 cards, not 11"),
        (lambda p: [p.ClearField(name) for name in ("seat", "hand")], "BAD_POSITION", "no seat"),
        (lambda p: p.ClearField("binoklis"), "BAD_POSITION", "needs trump_card"),
        (lambda p: setattr(p, "stock_size", 26), "BAD_POSITION", "stock_size cannot be 26"),
        (lambda p: setattr(p, "seat", 1), "BAD_POSITION", "seat 0 is to move"),
        (lambda p: setattr(p, "players", 5), "BAD_RULES", "not 5"),
        (lambda p: p.hand.extend(["AS"] * 5000), "OVER_LIMIT", "bytes"),
    ],
)
def test_an_impossible_position_is_refused(local_server, change, reason, words):
    position = local_server.api.create("binoklis", decks=[{"cards": BINOKLIS}]).state(0).position
    with refused(reason, words):
        local_server.api.SuggestMove(position=altered(position, change))


@pytest.mark.parametrize("budget", [{"iterations": 2**31 - 1}, {"iterations": 0}, {"time_ms": 10_001}, {"time_ms": -1}])
def test_a_budget_out_of_range_is_refused(local_server, budget):
    with refused("BAD_BOT", "must be from 1 to"):
        local_server.api.create().SuggestMove(0, budget=budget)


def test_bytes_that_are_no_request_are_refused(local_server):
    with refused("BAD_REQUEST", "not a valid MakeMoveRequest"):
        local_server.api.channel.unary_unary("/cardtable.v1.MatchService/MakeMove")(b"\xff\xff\xff")


def test_an_option_from_a_newer_client_is_refused_not_ignored(local_server):
    rules = Position().rules
    rules.tabinet.MergeFromString(b"\xf8\x07\x01")
    with refused("BAD_RULES", "option that this server's tabinet does not"):
        local_server.api.CreateMatch(rules=rules, seats=HUMANS)


def test_a_message_over_the_size_limit_is_refused_by_grpc(local_server):
    with pytest.raises(grpc.RpcError, match="larger than max"):
        local_server.api.GetState(match_id="x" * 5_000_000)
