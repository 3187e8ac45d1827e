from dataclasses import replace

import pytest

from cardtable.ai import choose_move
from cardtable.ai.bots import BUDGETS
from cardtable.ai.review import judge
from cardtable.ai.stop import Stop
from cardtable.engine import Match
from cardtable.engine.games import GAMES


@pytest.mark.parametrize("game", GAMES)
def test_only_a_sound_move_is_let_off_with_a_quick_look(game, monkeypatch):
    full = replace(BUDGETS["hard"][game], seconds=10)  # so that a slow machine does not change the answer
    monkeypatch.setitem(BUDGETS["hard"], game, full)
    match = Match(GAMES[game].rules(), seed=1)
    let_off = mistakes = 0
    for seed in range(30):
        position = match.position(match.to_move)
        move = choose_move(position, "easy", seed=seed)
        verdict = judge(position, move, None, seed, Stop())
        if verdict != judge(position, move, full, seed, Stop()):
            assert verdict.loss < 0.01
            let_off += 1
        mistakes += verdict.mistake
        match.play(move)
    assert let_off
    assert mistakes
