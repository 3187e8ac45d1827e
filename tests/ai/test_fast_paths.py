"""Code that exists only to be faster must give the results of the code that it stands in for."""

import math
from itertools import chain, islice
from pathlib import Path

import pytest

from cardtable.ai.advice import Budget
from cardtable.ai.bots import advise
from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.processor import limit_vectors
from cardtable.ai.search.stop import Stop
from cardtable.engine import PRESETS, Match
from cardtable.engine.games import GAMES
from tests.support.cython import compiled
from tests.support.matches import SETUPS, random_play


@pytest.fixture(autouse=True)
def restore_the_instructions():
    yield
    limit_vectors(512)


@pytest.mark.parametrize("bits", [128, 256])
def test_playouts_end_as_they_do_under_the_general_rules(bits):
    play_out, compared = compiled(Path(__file__).with_name("general_playouts.pyx")).play_out, 0
    assert limit_vectors(bits) <= bits
    for rules, players in SETUPS:
        plain = GAME_AIS[rules.game].plain
        for match in islice(random_play(rules, players, 1), 0, 300, 7):
            position = match.position(match.to_move)
            for seed in range(compared, compared + 5):
                # Determinizing reorders the unseen cards, so each starts from an information set of its own.
                fast, general = (play_out(GAMES[rules.game].info_set(position), plain, seed, f) for f in (True, False))
                assert fast == general, (position, seed)
            compared += 5
    assert compared > 5000


def test_a_search_that_starts_from_any_position_neither_makes_nor_loses_a_card():
    hidden_after, draws = compiled(Path(__file__).with_name("general_playouts.pyx")).hidden_after, 0
    for rules, players in [*SETUPS, *((PRESETS["pinochle"], players) for players in (2, 3))]:
        simulator = learned_ai(rules.game).simulator
        for match in islice(random_play(rules, players, 1), 80):
            position = match.position(match.to_move)
            state = GAMES[rules.game].info_set(position).resume(position, 1)
            for move in state.moves()[0][:4]:
                (hands, stock), (real_hands, real_stock) = (hidden_after(state, move, by) for by in (simulator, None))
                assert (sorted(chain(*hands)), stock) == (sorted(chain(*real_hands)), real_stock), position
                assert [*map(len, hands)] == [*map(len, real_hands)]
            draws += getattr(position, "must_draw", False) and position.seat != 0
    assert draws > 10


@pytest.mark.parametrize(("game", "players"), [*((game, 4) for game in GAMES), ("binoklis", 2), ("tabinet", 2)])
def test_all_sets_of_instructions_give_the_same_advice(game, players):
    position = Match(GAMES[game].rules(), players, seed=1).position(0)
    budget = Budget(100, math.inf)
    wide = advise(position, "hard", budget, 1, Stop())
    for bits in (128, 256):
        assert limit_vectors(bits) <= bits
        assert advise(position, "hard", budget, 1, Stop()) == wide
