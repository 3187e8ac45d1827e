import json
from dataclasses import fields
from pathlib import Path

import pytest

from cardtable.engine import Match
from cardtable.engine.games import GAMES

CASES = {
    f"{path.stem}-{number}": {"game": path.stem.partition("-")[0], **json.loads(line)}
    for path in sorted((Path(__file__).parents[2] / "seeds" / "cases").glob("*.jsonl"))
    for number, line in enumerate(path.read_text().splitlines(), 1)
}


def replay(case, options):
    """The match, and the first step at which it departs from the case, or None."""
    match = Match(GAMES[case["game"]].rules(**options), case["players"], decks=map(str.split, case["decks"]))
    for number, (seat, move_count, move, totals) in enumerate(case["steps"]):
        moves = list(map(str, match.legal_moves()))
        if (match.to_move, len(moves)) != (seat, move_count) or move not in moves:
            return match, number
        match.play(move)
        if list(match.totals) != totals:
            return match, number
    return match, None


@pytest.mark.parametrize("name", CASES)
def test_a_worked_match_replays_exactly(name):
    match, departure = replay(CASES[name], CASES[name]["options"])
    assert (departure, list(match.result.winners)) == (None, CASES[name]["winners"])


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "shows" in case])
def test_without_its_option_a_match_goes_otherwise_at_the_stated_step(name):
    case = CASES[name]
    _, departure = replay(case, {option: value for option, value in case["options"].items() if option != case["shows"]})
    assert departure == case["at_step"]


@pytest.mark.parametrize("game", GAMES)
def test_every_option_has_a_worked_match(game):
    worked = {option for case in CASES.values() if case["game"] == game for option in case["options"]}
    assert worked == {field.name for field in fields(GAMES[game].rules())}
