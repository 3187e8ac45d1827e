import json
import os
import re
import subprocess

import pytest

from cardtable.ai import choose_move
from cardtable.engine import Match, Play
from cardtable.engine.games import NAMED_RULES
from cardtable.engine.tabinet.values import captures_with
from cardtable.tools.cli.typed_moves import distinct
from tests.support.matches import followed
from tests.support.processes import eventually
from tests.support.servers import CARDTABLE

DEALT = ["2", "k d j 10 5 2", "3 7 a 9h"]


@pytest.fixture
def run(tmp_path, local_server):
    def run(*arguments, typed=()):
        command = [CARDTABLE, *map(str, arguments), "--server", local_server.address]
        lines, env = "".join(f"{line}\n" for line in typed), os.environ | {"COLUMNS": "200"}
        done = subprocess.run(command, input=lines, capture_output=True, text=True, timeout=120, env=env, cwd=tmp_path)
        return done.stdout + done.stderr

    return run


def moves_in(path):
    return [step["move"] for step in json.loads(path.read_text())["steps"] if "move" in step]


def test_it_advises_asks_what_was_taken_undoes_and_is_taken_up_and_reviewed(run, tmp_path):
    out = run("follow", "tablic", typed=[*DEALT, "", "8", "q", "q", "", "undo", "q", "2", "quit"])
    (saved,) = tmp_path.iterdir()
    assert "Hint: 10♣:A♣+3♣+7♣+9♥" in out and "You: 3 · Opponent: 0" in out and "Taken back: Q♦:Q♣" in out
    assert moves_in(saved) == ["TC:AC+3C+7C+9H", "8C", "QC", "QD"] and f"follow --from {saved.name}" in out
    out = run("follow", "--from", saved, typed=["8h", "5 8", "j"])
    assert "you do not hold 8♥" in out and "5♣ cannot take 8♣" in out and moves_in(saved)[4:] == ["JC"]
    assert "in 3 decisions" in run("review", saved)
    assert "one seat's record" in run("play", "--from", saved)


@pytest.mark.parametrize("preset", ["pinochle", "partnership-pinochle", "binokel"])
def test_a_whole_match_is_typed_as_it_is_played(run, tmp_path, preset):
    match = Match(NAMED_RULES[preset].with_options(deals=1), seed=2)
    typed, told, silent = [], 0, False
    for follower in followed(match, 0, lambda match: choose_move(match.position(match.to_move), "easy", seed=1)):
        for step in follower.steps[told:]:
            typed += [] if step.move and silent else [str(step.move or " ".join(step.cards)).lower()]
        told, silent = len(follower.steps), list(map(str, follower.possible_moves())) in (["draw"], ["give"], ["bury"])
    out = run("follow", preset, "--deals", 1, "--dealer", match.players, "--save", "kept.json", typed=typed)
    assert "No:" not in out and "Match over." in out and "To go on" not in out
    assert re.findall(r"→ (-?\d+)", out) == list(map(str, match.totals))
    assert moves_in(tmp_path / "kept.json") == [str(step.move) for step in follower.steps if step.move]


def test_a_kill_loses_no_step(tmp_path, local_server):
    command = [CARDTABLE, "follow", "tablic", "--save", saved := tmp_path / "a.json", "--server", local_server.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        print(*DEALT, "5", sep="\n", file=process.stdin, flush=True)
        eventually(lambda: saved.exists() and moves_in(saved) == ["5C"], "the move to be saved")
        process.kill()
    assert moves_in(saved) == ["5C"]


def test_a_mistake_in_the_command_is_told_and_no_file_is_written_over(run, tmp_path):
    (tmp_path / "old.json").write_text("mine")
    assert "is there already" in run("follow", "tablic", "--save", "old.json")
    assert "not JSON" in run("follow", "--from", "old.json")
    assert "--dealer must be from 1 to 2" in run("follow", "tablic", "--dealer", 3)
    assert "is over" in run("follow", "tabinet", "--scores", "60-3")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_ranks_alone_do_for_a_table_that_shares_them_and_for_a_card_that_takes_nothing_from_a_crowd(run, tmp_path):
    out = run("follow", "tablic", "--dealer", 2, "--save", "a.json", typed=["k q j 9 5 4", "k 7 4 6", "table"])
    assert "No:" not in out and len(set(re.findall("Hint: (\\S+)", out))) == 1
    table = [rank + "H" for rank in "A23456789T"]
    moves = ["KD", *(str(Play("KD", capture)) for capture in captures_with("KD", table))]
    assert "KD" in distinct(moves, NAMED_RULES["tablic"]) and len(moves) > 30


def test_cards_that_are_passed_may_be_typed_together(run, tmp_path):
    typed = ["AH AH TH KH QH JH 9H AS QS 9S JD KC", "250", "p", "p", "p", "h", "ad ac 9h th", "give 9s kc jd qs"]
    out = run("follow", "partnership-pinochle", "--dealer", 4, "--save", "a.json", typed=[*typed, "marriage clubs"])
    assert len(moves_in(tmp_path / "a.json")) == 13 and "type the cards themselves" in out
