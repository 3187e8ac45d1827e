import random
import threading
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from cardtable.ai.env import Env, move_by
from cardtable.ai.env.spaces import description_of, spaces_of
from cardtable.ai.env.turn import Turn
from cardtable.engine import PRESETS, BinoklisRules, IllegalMoveError, Match, Play, RulesError, TabinetRules
from cardtable.engine.cards import ALL_CARDS
from cardtable.engine.games import NAMED_RULES, NAMED_TABLES, game_of
from cardtable.engine.match import state_of
from tests.support.matches import SETUPS, random_play

TABLES = [*((rules, rules.usual_players) for rules in NAMED_RULES.values()), *SETUPS]


def random_actions(masks, rng):
    return (masks * rng.uniform(0.1, 1, masks.shape)).argmax(axis=1)


def turn_in(state):
    return Turn(description_of(state.rules.game), state)


def moves_by_actions(state, actions=()):
    """Every move that some legal actions make, taking a capture's cards in rising order where that can be done."""
    turn = turn_in(state)
    for action in actions:
        turn.act(action)
    legal = turn.mask().nonzero()[0].tolist()
    assert legal, "a dead end"
    for action in (each for each in legal if not actions or each > actions[-1]):
        turn = turn_in(state)
        *_, packed = map(turn.act, (*actions, action))
        yield from moves_by_actions(state, (*actions, action)) if packed is None else [packed]


@pytest.mark.parametrize(("rules", "players"), SETUPS)
def test_the_actions_make_every_legal_move_and_no_other(rules, players):
    for match in islice(random_play(rules, players, 1), 0, 200, 3):
        listed, more = (state := state_of(match)).moves()
        assert more or set(moves_by_actions(state)) == set(listed)


def crowded(seed, laid):
    match = Match(replace(PRESETS["tablic"], target=1000), seed=seed)
    for _ in range(laid):
        match.play(Play(match.position(match.to_move).hand[0]))
    return match


def test_the_actions_make_just_the_legal_captures_from_a_table_with_many():
    compared = 0
    for seed in range(40):
        listed, more = (state := state_of(crowded(seed, 10))).moves()
        if not more and len(listed) > 100:
            assert set(moves_by_actions(state)) == set(listed)
            compared += 1
    assert compared >= 5


def test_any_order_of_picking_ends_in_a_legal_move_even_one_that_is_not_listed():
    rng, unlisted = random.Random(1), 0
    for seed in range(60):
        match = crowded(seed, rng.randint(20, 46))
        move = move_by(match.position(match.to_move), lambda _, mask: rng.choice(mask.nonzero()[0][-20:]))
        unlisted += move not in match.legal_moves()
        match.play(move)
    assert unlisted > 20


def test_an_action_means_what_its_name_says():
    names = spaces_of(description_of("tabinet"), 2).actions
    top = ["7H", "KS", "QS", "JS", "KD", "QD", "2S", "9S", "9D", "9H", "8C", "8D", "3D", "4H", "7C", "5S"]
    match = Match(TabinetRules(), decks=[top + [card for card in ALL_CARDS if card not in top]])

    def made(*said):
        actions = iter(said)
        return str(move_by(match.position(0), lambda *_: names.index(next(actions))))

    assert made("lay 7H") == "7H" and made("refuse") == "refuse"
    assert made("capture with 7H", "take 7C", "finish") == "7H:7C"
    assert made("capture with 7H", "take 4H", "take 7C") == "7H:3D+4H+7C"
    assert made("capture with JS", "take 3D") == "JS:3D+4H+5S"
    with pytest.raises(IllegalMoveError, match="not legal: the mask allows"):
        made("capture with 7H", "take 5S")


@pytest.mark.parametrize(("rules", "players"), TABLES)
def test_an_observation_comes_from_the_seats_position_and_nothing_else(rules, players):
    game = game_of(rules)
    for number, match in enumerate(islice(random_play(rules, players, 2), 150)):
        position = match.position(number % players)
        guess = game.info_set(position).resume(position, number)
        assert (turn_in(guess).observation(position.seat) == turn_in(state_of(match)).observation(position.seat)).all()


@pytest.mark.parametrize("preset", [name for name in NAMED_RULES if f"{name}/3" in NAMED_TABLES])
def test_an_observations_blocks_hold_what_they_are_named_for(preset):
    *_, match = islice(random_play(NAMED_RULES[preset], 3, 1), 20)
    position, spaces = match.position(1), Env(preset, 1, players=3).spaces
    seen = turn_in(state_of(match)).observation(1)
    parts = {name: seen[block.where].reshape(block.shape) for name, block in spaces.blocks.items()}
    hands, stock = state_of(match).hidden_cards()
    for name, cards in (("hand", position.hand), ("unseen", hands[0] + hands[2] + stock)):
        assert parts[name].tolist() == [cards.count(card) for card in spaces.cards]
    assert parts["total"] * position.rules.target == pytest.approx([position.totals[seat] for seat in (1, 2, 0)])
    assert parts["to_move"].argmax() == (position.to_move - 1) % 3


@pytest.mark.parametrize(("rules", "players"), TABLES)
def test_whole_matches_are_played_and_their_points_add_up_to_their_results(rules, players):
    rules = replace(rules, target=min(rules.target, 400 if rules.game == "binoklis" else 31))
    if rules.game == "auction":  # random bids are never made, so nobody would reach a target
        rules = replace(rules, deals=2)
    env, rng = Env(rules, 16, players=players, seed=1), np.random.default_rng(1)
    step, finished = env.reset(), 0

    def totals_in(step):
        own_first = step.observations[:, env.spaces.blocks["total"].where] * rules.target
        return np.array([np.roll(row, seat) for row, seat in zip(own_first, step.seats, strict=True)]).round()

    while finished < 32:
        before, step = totals_in(step), env.step(random_actions(step.masks, rng))
        totals = before + step.points
        assert (totals == totals_in(step))[~step.dones].all() and not step.rewards[~step.dones].any()
        assert (totals_in(step)[step.dones] <= 10).all()  # a turned nine
        for final, rewards in zip(totals[step.dones], step.rewards[step.dones], strict=True):
            finished += 1
            if rules.deals:
                assert not rewards.any() or final[rewards > 0].min() > final[rewards < 0].max()
            elif rewards.any():
                assert set(rewards) == {-1, 1}
                assert final[rewards > 0].min() >= rules.target or final[rewards < 0].min() > rules.target


@pytest.mark.parametrize("preset", NAMED_RULES)
def test_against_an_opponent_the_agent_keeps_one_side_and_random_play_loses_to_greedy(preset):
    env, rng, rewards = Env(preset, 32, opponent="greedy", seed=1), np.random.default_rng(1), []
    step = env.reset()
    while len(rewards) < 100:
        assert (step.seats % env.rules.sides(env.players) == np.arange(32) % env.rules.sides(env.players)).all()
        step = env.step(random_actions(step.masks, rng))
        rewards += step.rewards[np.arange(32), step.seats][step.dones].tolist()
    assert np.mean(rewards) < -0.5


def test_a_seed_gives_the_same_matches_in_any_thread_and_a_step_is_the_callers_to_keep():
    def play(seed, into):
        env, rng = Env("tablic", 8, seed=seed), np.random.default_rng(1)
        into.append(env.reset())
        for _ in range(200):
            into.append(env.step(random_actions(into[-1].masks, rng)))

    runs = [[], [], []]
    threads = [threading.Thread(target=play, args=each) for each in zip((1, 1, 2), runs, strict=True)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    first, same, other = (np.array([step.observations for step in run]) for run in runs)
    assert (first == same).all() and (first != other).any() and (first[0] != first[1]).any()
    assert (first[0, 0] != first[0, 1]).any()


def test_bad_actions_are_named_and_none_of_the_batch_is_taken():
    env, twin = (Env("binoklis", whole(3), seed=whole(1)) for whole in (int, np.int64))
    with pytest.raises(RuntimeError, match="reset"):
        env.step([0, 0, 0])
    legal = env.reset().masks.argmax(axis=1)
    for bad in (50, -1, 256, 2**40):
        with pytest.raises(IllegalMoveError, match=f"action {bad} is not legal at table 2"):
            env.step([*legal[:2], bad])
    for bad in (legal[:2], legal.astype(float), None, [legal]):
        with pytest.raises(ValueError, match="expected 3 whole numbers"):
            env.step(bad)
    twin.reset()
    assert (env.step(legal).observations == twin.step(legal).observations).all()


@pytest.mark.parametrize(
    ("rules", "options", "words"),
    [
        ("poker", {}, "no game or preset called 'poker'"),
        ("pinochle", {"players": 4}, "needs a stock"),
        (BinoklisRules(), {"players": 5}, "players"),
        ("tablic", {"tables": 0}, "tables must be"),
        ("tablic", {"opponent": "hard"}, "opponent must be"),
        (None, {}, "there is no game or preset"),
        ("tablic", {"seed": -1}, "a seed is"),
    ],
)
def test_a_bad_table_is_refused(rules, options, words):
    with pytest.raises((ValueError, RulesError), match=words):
        Env(rules, **options)


@pytest.mark.parametrize(
    ("preset", "players"),
    [
        *((name, None) for name in ("binoklis", "tabinet", "pinochle", "tablic", "auction", "binokel")),
        ("tabinet", 3),
        ("binoklis", 4),
    ],
)
def test_it_passes_pettingzoos_own_tests(preset, players, capsys):
    from pettingzoo.test import api_test, seed_test

    from cardtable.ai.pettingzoo import env

    api_test(env(preset, players), num_cycles=400)
    assert "Passed API test" in capsys.readouterr().out
    seed_test(lambda: env(preset, players), num_cycles=30)


def test_pettingzoos_rewards_are_the_result_of_the_match():
    from cardtable.ai.pettingzoo import env

    table, final = env(TabinetRules(partnerships=True, target=21)), {}
    table.reset(seed=1)
    for agent in table.agent_iter():
        seen, final[agent], over, *_ = table.last()
        table.step(None if over else seen["action_mask"].nonzero()[0][-1])
    winners = table.unwrapped.match.result.winners
    assert len(winners) == 2 and final == {f"seat_{seat}": 1 if seat in winners else -1 for seat in range(4)}
