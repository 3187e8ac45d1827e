import random
from itertools import pairwise

import pytest

from cardtable.ai import choose_move
from cardtable.ai.arena.ladder import fit_ratings
from cardtable.ai.arena.pairs import Contest, play_pair
from cardtable.ai.levels import LEVEL_NAMES, NICKNAMES
from cardtable.ai.ratings import bot_ratings
from cardtable.engine import Match, TabinetRules, effects_of
from cardtable.engine.games import NAMED_RULES


@pytest.mark.parametrize("preset", NAMED_RULES)
def test_the_ratings_rise_with_the_level_and_play_bears_them_out(preset):
    ratings = {bot: rating for name, bot, rating in bot_ratings() if name == preset}
    assert all(ratings[low] < ratings[high] for low, high in pairwise(LEVEL_NAMES))
    assert all(ratings[name] == ratings[level] for name, level in NICKNAMES.items())
    for level in ("level1", "level7"):
        contest = Contest(NAMED_RULES[preset], 2, (level, "greedy"), 1)
        expected = 1 / (1 + 10 ** ((ratings["greedy"] - ratings[level]) / 400))
        assert sum(play_pair(contest, number).score for number in range(40)) / 40 == pytest.approx(expected, abs=0.15)


def test_ratings_are_fitted_on_elos_scale():
    ratings = fit_ratings({("a", "greedy"): (0.76, 10**6), ("a", "b"): (0.24, 10**6)})
    assert ratings == {"greedy": 1000, "a": 1200, "b": 1400}


@pytest.mark.parametrize("name", NICKNAMES)
def test_a_name_is_one_of_the_levels(name):
    positions = [Match(rules, seed=1).position(0) for rules in NAMED_RULES.values()]
    assert all(choose_move(each, name, seed=1) == choose_move(each, NICKNAMES[name], seed=1) for each in positions)


@pytest.mark.parametrize("level", LEVEL_NAMES[:6])
def test_up_to_medium_tabinet_is_played_for_points_with_no_traps(level):
    rng, chances = random.Random(1), 0
    for seed in range(6):
        match = Match(TabinetRules(), seed=seed)
        while match.to_move is not None and max(match.totals) < 38:
            position = match.position(match.to_move)
            move = choose_move(position, level, seed=rng.getrandbits(64))
            assert not effects_of(position, [move])[0].declines_capture
            chances += any(effect.declines_capture for effect in effects_of(position, match.legal_moves()))
            match.play(move)
    assert chances > 100
