import json
from pathlib import Path

import pytest

from cardtable.engine import Match
from cardtable.engine.games import GAMES

CASES = [
    pytest.param(game, json.loads(line), id=f"{game}-{number}")
    for game in GAMES
    for number, line in enumerate((Path(__file__).parents[2] / f"seeds/cases/{game}.jsonl").read_text().splitlines(), 1)
]


@pytest.mark.parametrize(("game", "case"), CASES)
def test_a_worked_match_replays_exactly(game, case):
    match = Match(GAMES[game].rules(**case["options"]), case["players"], decks=map(str.split, case["decks"]))
    for seat, move_count, move, totals in case["steps"]:
        assert (match.to_move, len(match.legal_moves())) == (seat, move_count)
        assert move in map(str, match.legal_moves())
        match.play(move)
        assert list(match.totals) == totals
    assert list(match.result.winners) == case["winners"]
