"""Code that exists only to be faster must give the results of the code that it stands in for."""

import hashlib
from itertools import islice

import pytest

from cardtable.ai import suggest
from cardtable.ai.games import KNOWLEDGE
from cardtable.ai.processor import use_wide_instructions
from cardtable.engine import Match
from cardtable.engine.games import GAMES
from tests.support.matches import SETUPS, random_play


@pytest.fixture(autouse=True)
def restore_the_instructions():
    yield
    use_wide_instructions(True)


@pytest.mark.parametrize("wide", [False, True])
def test_playouts_end_as_they_do_under_the_general_rules(wide):
    """The hash is what `play` and `sweep` give, card by card, with duel.pxd and sweeps.pxd left out."""
    assert use_wide_instructions(wide) <= wide
    totals = []
    for rules, players in SETUPS:
        for number, match in enumerate(islice(random_play(rules, players, 1), 0, 300, 7)):
            unseen = GAMES[rules.game].unseen(match.position(match.to_move))
            totals.append(KNOWLEDGE[rules.game].plain.run_playouts(unseen, 20, number))
    assert len(totals) > 1000
    assert hashlib.sha256(repr(totals).encode()).hexdigest()[:8] == "37393551"


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("players", [2, 4])
def test_both_sets_of_instructions_give_the_same_advice(game, players):
    position = Match(GAMES[game].rules(), players, seed=1).position(0)
    wide = suggest(position, iterations=500, seed=1)
    assert not use_wide_instructions(False)
    assert suggest(position, iterations=500, seed=1) == wide
