"""What the service says of moves, so that a client needs no rules."""

import pytest

from cardtable.client import AsyncClient, CallError, Client
from cardtable.v1 import event_pb2, match_pb2
from tests.support.matches import big_table, deck
from tests.support.servers import bot, refused

NEAR_A_BURN = {
    "options": {"target": 2},
    "decks": [{"cards": deck("tabinet", "KS 5C 5D 5H 5S 6C  6D 6H 6S 7C 7D 7H  KC TD 4H 3D")}],
}


def test_effects_come_only_when_asked_for_and_only_to_the_seat_to_move(api):
    table = api.create(**NEAR_A_BURN)
    assert not table.state(0).effects and not table.state(0).points_due
    for state in (table.state(0, with_effects=True), next(table.WatchMatch(0, with_effects=True)).state):
        effects = {move.notation: effect for move, effect in zip(state.legal_moves, state.effects, strict=True)}
        assert effects["KS:KC"].wins_match and effects["KS:KC"].points == 2
        assert (effects["KS:4H+TD+KC"].burn.total, effects["KS:4H+TD+KC"].loses_match) == (3, True)
    for who in (1, "spectator"):
        state = table.state(who, with_effects=True)
        assert (list(state.effects), state.points_due) == ([], [0, 0])
    state = table.move("KS:4H+TD+KC", with_effects=True).state
    burnt = event_pb2.Exit(side=0, cause=event_pb2.EXIT_CAUSE_CAPTURE, total=3)
    assert list(state.exits) == list(state.result.exits) == list(table.GetRecord().record.result.exits) == [burnt]


def test_a_waiting_match_has_no_effects_to_show(local_server):
    state = local_server.api.create(seats=[{}, {"open": True}]).state(0, with_effects=True)
    assert not state.effects and not state.points_due


def test_a_move_that_is_not_listed_can_be_asked_about(local_server):
    match, table = big_table(30, seed=1), local_server.api.create(options={"target": 1000}, seed=1)
    for move in match.position(0).history:
        table.move(move)
    largest = max(match.legal_moves(), key=lambda move: len(move.capture))
    reply = table.move(str(largest), validate_only=True)
    assert reply.effect.cards_taken == len(largest.capture) + 1 and reply.state.version == table.state().version


def test_a_barred_card_has_the_rule_that_its_error_names(local_server):
    with Client(local_server.address, with_effects=True) as client:
        seats = client.create_match("binoklis", [""] * 4, seed=1).seats
        seats[0].play(seats[0].position().hand[0])
        barred = seats[1].state().blocked[0]
        assert barred.rule == "must_follow_suit" and len(seats[1].state().effects) == len(seats[1].state().legal_moves)
        for attempt in (seats[1].play, seats[1].effect_of):
            with pytest.raises(CallError) as caught:
                attempt(barred.card)
            assert (caught.value.reason, caught.value.rule, str(caught.value)) == (
                "ILLEGAL_MOVE",
                barred.rule,
                barred.text,
            )


async def test_the_rule_comes_on_a_stream_of_moves_too(local_server):
    async with AsyncClient(local_server.address, stream_moves=True) as client:
        me = (await client.create_match("binoklis", ["", ""])).seats[0]
        with pytest.raises(CallError) as caught:
            await me.play("claim")
        assert caught.value.rule == "below_target"


def test_resigning_and_running_out_of_time_are_told_apart_in_the_result_and_its_event(clocked, clock):
    table = clocked.create(seats=[{}] * 3, turn_timeout={"seconds": 5}, on_timeout=match_pb2.ON_TIMEOUT_FORFEIT)
    table.Resign(2)
    clock.advance(5)
    state = table.state(wait_for_turn=True)
    exits = [(gone.side, gone.cause) for gone in state.result.exits]
    assert exits == [(2, event_pb2.EXIT_CAUSE_RESIGNED), (0, event_pb2.EXIT_CAUSE_TIMED_OUT)]
    assert table.GetState(after_version=0).events[-1].match_ended.result == state.result


def moves_of(table):
    table.play_out()
    return [move.notation for move in table.GetRecord().record.moves]


@pytest.mark.parametrize(("game", "target"), [("tabinet", 21), ("binoklis", 300)])
@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_bot_seed_gives_the_same_match_on_any_instance(local_server, redis_pair, game, target, level):
    def create(server, bot_seed):
        return server.api.create(game, [{}, bot(level)], {"target": target}, seed=1, bot_seed=bot_seed, bot_delay={})

    first = moves_of(create(local_server, 0))
    assert moves_of(create(redis_pair[0], 0)) == first
    assert any(moves_of(create(local_server, other)) != first for other in range(1, 5))


def test_a_bot_seed_needs_a_stacked_match(local_server):
    with refused("BAD_REQUEST", "bot_seed is only for a stacked match"):
        local_server.api.create(bot_seed=1)


def test_every_level_has_a_rating_under_every_preset(local_server):
    games = local_server.api.ListGames()
    presets = {game.name for game in games.games} | {preset.name for game in games.games for preset in game.presets}
    rated = {(rating.preset, rating.bot) for rating in games.bot_ratings}
    assert rated == {(preset, name) for preset in presets for name in games.bots if name not in ("random", "plain")}
    for rating in games.bot_ratings:
        preset = "partnership-pinochle" if rating.preset == "auction" else rating.preset
        pools = [pool for pool in games.pools if pool.startswith(f"{preset}/")]
        assert set(rating.by_pool) == set(pools) and rating.by_pool[pools[0]] == rating.rating
