from dataclasses import replace

import pytest

from cardtable.ai import choose_move
from cardtable.ai.bots import advice_budget
from cardtable.ai.review import review_move
from cardtable.ai.search.stop import Stop
from cardtable.engine import Match
from cardtable.engine.games import GAMES


@pytest.mark.parametrize("game", GAMES)
def test_only_a_sound_move_is_let_off_with_a_quick_look(game, monkeypatch):
    match = Match(GAMES[game].rules(), seed=1)
    full = replace(advice_budget("hard", match.position(0)), seconds=10)  # a slow machine must not change the answer
    monkeypatch.setattr("cardtable.ai.review.advice_budget", lambda *_: full)
    let_off = mistakes = 0
    for seed in range(30):
        position = match.position(match.to_move)
        move = choose_move(position, "easy" if seed % 2 else "random", seed=seed)
        verdict = review_move(position, move, None, seed, Stop())
        if verdict != review_move(position, move, full, seed, Stop()):
            assert verdict.loss < 0.01
            let_off += 1
        mistakes += verdict.mistake
        match.play(move)
    assert let_off
    assert mistakes
