"""Several server processes on one Redis."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import grpc
import pytest

from tests.support.matches import deck
from tests.support.records import replay
from tests.support.redis_servers import keys_of_matches
from tests.support.servers import bot, reason_of, refused


@pytest.fixture
def apis(redis_pair):
    return [server.api for server in redis_pair]


@pytest.mark.parametrize("game", ["tabinet", "binoklis"])
def test_two_instances_take_alternate_moves(apis, game):
    table = apis[0].create(game)
    made = []
    for side in cycle([table.via(api) for api in apis]):
        if side.state().HasField("result"):
            break
        made.append(side.move().events[0].moved.move.notation)
    record = table.GetRecord().record
    assert [move.notation for move in record.moves] == made
    assert replay(record).result
    assert table.GetState(0, after_version=0).events == table.via(apis[1]).GetState(0, after_version=0).events


def test_of_20_different_moves_racing_for_one_version_exactly_one_is_applied(apis):
    cards = deck("tabinet", "KS QS JS AH 5D 4D  9C 9D 9H 9S 8C 8D  AS AC 3D TC")
    for _ in range(10):
        table = apis[0].create(decks=[{"cards": cards}])
        moves = [move.notation for move in table.via(apis[1]).state(0).legal_moves][:20]
        assert len(set(moves)) == 20

        def attempt(api, move, table=table):
            try:
                return table.via(api).MakeMove(0, expected_version=1, notation=move) and move
            except grpc.RpcError as error:
                return reason_of(error)

        with ThreadPoolExecutor(20) as pool:
            outcomes = list(pool.map(attempt, cycle(apis), moves))
        assert outcomes.count("STALE_VERSION") == 19
        state = table.state()
        assert (state.version, set(state.position.history)) == (2, set(outcomes) - {"STALE_VERSION"})


def test_a_cached_match_never_refuses_or_answers_a_call_by_itself(apis):
    here = apis[0].create()
    there = here.via(apis[1])
    there.move(there.state(0).position.hand[0])
    # Here the match is still at version 1, where this move would be out of turn and ahead.
    assert here.MakeMove(1, expected_version=2, notation=there.state(1).position.hand[0]).state.version == 3
    card = there.state(0).position.hand[0]
    there.DeleteMatch("owner")
    with refused("MATCH_NOT_FOUND"):
        here.MakeMove(0, expected_version=3, notation=card, validate_only=True)


def test_a_wait_on_one_instance_ends_with_a_move_on_the_other(apis):
    table = apis[0].create()
    waiting = table.via(apis[1]).GetState(1, wait_for_turn=True, future=True)
    with pytest.raises(grpc.FutureTimeoutError):
        waiting.result(0.2)
    table.move(table.state(0).position.hand[0])
    assert waiting.result(10).state.version == 2


def test_a_match_outlives_the_instance_that_made_it(serve, redis, prefix):
    first = serve("--redis", redis.url, "--redis-prefix", prefix)
    table = first.api.create(seats=[{}, bot()], options={"target": 11})
    table.move(table.state(0).position.hand[0])
    first.kill()
    table = table.via(serve("--redis", redis.url, "--redis-prefix", prefix).api)
    table.play_out()
    assert replay(table.GetRecord().record).result


def test_redis_holds_no_token_and_every_key_of_a_match_shares_a_hash_tag(serve, redis, prefix):
    table = serve("--redis", redis.url, "--redis-prefix", prefix).api.create(seats=[{"name": "{a}:b"}, {"open": True}])
    table.join()
    keys = keys_of_matches(redis, prefix)
    assert sorted(key.split(":")[2] for key in keys) == ["due", "invite", "log", "match", "playing"]
    assert len({key.split(":")[1] for key in keys}) == 1
    [match_key] = [key for key in keys if ":match:" in key]
    stored = b"".join(redis.client.hgetall(match_key).values()) + "".join(keys).encode()
    for secret in (*table.tokens.values(), table.created.invite_code.replace("-", "")):
        assert secret.encode() not in stored
