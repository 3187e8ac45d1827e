import pytest
from google.protobuf import json_format

from cardtable.ai import BOTS
from cardtable.v1.position_pb2 import Position
from tests.support.servers import in_time, refused


@pytest.mark.parametrize("game", ["tabinet", "binoklis"])
def test_a_position_from_get_state_gets_the_same_answer_as_its_match(local_server, game):
    api = local_server.api
    table = api.create(game, [{}] * 3, seed=2)
    for _ in range(50):
        seat = table.state().position.to_move
        position = json_format.Parse(json_format.MessageToJson(table.state(seat).position), Position())
        search = {"budget": {"iterations": 100}, "seed": 9}
        assert api.SuggestMove(position=position, **search) == table.SuggestMove(seat, **search)
        table.move()


@pytest.mark.parametrize("bot", BOTS)
def test_every_bot_suggests_legal_moves_best_first(local_server, bot):
    table = local_server.api.create("binoklis")
    reply = table.SuggestMove(0, bot={"name": bot})
    assert all(suggestion.move in table.state(0).legal_moves for suggestion in reply.suggestions)
    visits = [suggestion.visits for suggestion in reply.suggestions]
    ranked = visits if bot == "plain" else [suggestion.win_probability for suggestion in reply.suggestions]
    assert (ranked, sum(visits)) == (sorted(ranked, reverse=True), reply.iterations)
    assert reply.suggestions[0].HasField("win_probability") == (bot in ("plain", "hard", "expert", "level9", "level10"))


def test_a_budget_is_spent_and_a_deadline_cuts_it_short(local_server):
    table = local_server.api.create()
    whole = table.SuggestMove(0, budget={"iterations": 777})
    timed = table.SuggestMove(0, budget={"time_ms": 20})
    cut = in_time(lambda timeout: table.SuggestMove(0, budget={"time_ms": 10_000}, timeout=timeout))
    assert (whole.iterations, whole.truncated, timed.truncated, cut.truncated) == (777, False, False, True)
    assert timed.suggestions and cut.suggestions


def test_a_suggestion_is_only_for_the_seat_to_move(local_server):
    table = local_server.api.create()
    with refused("NOT_YOUR_TURN"):
        table.SuggestMove(1)
    with refused("BAD_REQUEST", "match_id or a position"):
        local_server.api.SuggestMove()
