import random
from itertools import pairwise

import pytest

from cardtable.ai import choose_move
from cardtable.ai.arena.ladder import fit_ratings, head_to_head
from cardtable.ai.arena.pairs import Contest, play_pair
from cardtable.ai.levels import LEVEL_NAMES, NICKNAMES
from cardtable.ai.ratings import bot_ratings
from cardtable.engine import Match, TabinetRules, effects_of
from cardtable.engine.games import NAMED_RULES, NAMED_TABLES


@pytest.mark.parametrize("table", NAMED_TABLES)
def test_the_ratings_rise_with_the_level_and_play_bears_them_out(table):
    ratings = bot_ratings(table)
    assert all(ratings[low] <= ratings[high] for low, high in pairwise(LEVEL_NAMES))
    assert all(ratings[name] == ratings[level] for name, level in NICKNAMES.items())
    for level in ("level1", "level7"):
        contest = Contest(*NAMED_TABLES[table], (level, "greedy"), 1)
        expected = 1 / (1 + 10 ** ((ratings["greedy"] - ratings[level]) / 400))
        assert sum(play_pair(contest, number).score for number in range(40)) / 40 == pytest.approx(expected, abs=0.15)


def test_a_table_that_has_not_been_measured_has_no_ratings():
    assert bot_ratings("new/2") == {}


def test_ratings_are_fitted_on_elos_scale():
    ratings = fit_ratings({("a", "greedy"): (0.76, 10**6), ("a", "b"): (0.24, 10**6)})
    assert ratings == {"greedy": 1000, "a": 1200, "b": 1400}


@pytest.mark.parametrize("strength", [0.1, 1, 3])
def test_a_result_among_three_is_turned_into_one_between_two(strength):
    share = (2 * strength / (2 * strength + 1) + strength / (strength + 2)) / 2
    assert head_to_head(share) == pytest.approx(strength / (strength + 1))
    assert (head_to_head(0), head_to_head(1)) == (0, 1)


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
