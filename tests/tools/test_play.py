import os
import re
import subprocess

import pytest
from google.protobuf.json_format import Parse

from cardtable.engine import Match, TabinetRules, effects_of
from cardtable.tools.cli.games import GAME_CLIS
from cardtable.tools.cli.play import _notation
from cardtable.tools.cli.terminal.text import player
from cardtable.v1.match_pb2 import Record, State
from tests.support.processes import free_port
from tests.support.records import replay
from tests.support.servers import CARDTABLE


def play(*arguments, typed=(), **env):
    command, lines = [CARDTABLE, "play", *arguments], "".join(f"{line}\n" for line in typed)
    env = os.environ | {"COLUMNS": "200"} | env
    return subprocess.run(command, input=lines, capture_output=True, text=True, timeout=120, env=env)


@pytest.mark.parametrize(
    "arguments",
    [
        ["tabinet"],
        ["binoklis", "--target", "400", "--partnerships"],
        ["tablic", "--target", "21", "--double-ten", "s"],
        ["pinochle", "--target", "300", "--no-nine-exchange", "--must-beat", "always"],
        ["binokel", "--deals", "1"],
        ["partnership-pinochle", "--deals", "1", "--counting", "graded"],
    ],
)
def test_a_whole_match_with_nothing_else_running(arguments):
    done = play(*arguments, "--bot", "medium", typed=["hint", "1", *["auto"] * 500])
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"Hint: .*% to win", done.stdout) and "Deal 1 scored" in done.stdout
    assert "Match over." in done.stdout.splitlines()[-1] and "\x1b" not in done.stdout


def test_a_record_is_saved_for_review_and_never_over_another_file(tmp_path):
    arguments = ("tabinet", "--target", "9", "--bot", "easy", "--save", tmp_path / "match.json")
    assert "cardtable review" in play(*arguments, typed=["auto"] * 200).stdout
    assert replay(Parse((tmp_path / "match.json").read_text(), Record())).result
    assert "is there already" in play(*arguments).stderr


def test_undo_takes_a_choice_back():
    done = play("tabinet", "--seed", "1", typed=["undo", "auto", "undo", "quit"])
    hands = re.findall(r"Hand +(.*?) +│", done.stdout)
    assert "nothing to undo" in done.stdout and "taken back" in done.stdout and hands[0] == hands[-1]


def test_undo_asks_before_it_ends_a_fair_shuffle():
    shown = play("tabinet", "--fair-shuffle", typed=["auto", "undo", "no", "quit"]).stdout
    assert "no longer be checked" in shown and "taken back" not in shown


def test_a_fair_match_is_verified_and_played_again_from_a_move(tmp_path):
    saved, again = tmp_path / "match.json", tmp_path / "again.json"
    shown = play(
        "tabinet", "--target", "9", "--bot", "easy", "--fair-shuffle", "--save", saved, typed=["auto"] * 200
    ).stdout
    commitment, cut = re.findall(r"\b[0-9a-f]{32,64}\b", shown)
    subprocess.run([CARDTABLE, "verify", saved, "--commitment", commitment, "--cut", f"0:{cut}"], check=True)
    record = Parse(saved.read_text(), Record())
    number = next(number for number, move in enumerate(record.moves) if move.seat == 1)
    done = play("--from", saved, "--move", str(number + 1), "--save", again, typed=["resign"])
    fork = Parse(again.read_text(), Record())
    assert "--seat 1" in done.stdout and fork.decks[0] == record.decks[0]
    assert [move.notation for move in fork.moves] == [move.notation for move in record.moves[:number]]
    for flags, words in (
        (["--move", "9999"], "no move 9999"),
        (["--seat", "3"], "no seat 3"),
        (["tabinet"], "settles"),
    ):
        assert words in play("--from", saved, *flags).stderr


def test_against_a_server_in_colour_with_mistakes_explained(local_server):
    match = Match(TabinetRules(), seed=1)
    capture = next(move for move in match.legal_moves() if len(getattr(move, "capture", ())) > 1)
    typed = ["[bold]", "99", match.position(1).hand[0], " , ".join([capture.card, *capture.capture]).lower(), "resign"]
    done = play("tabinet", "--server", local_server.address, "--seed", "1", typed=typed, FORCE_COLOR="1", TERM="xterm")
    assert "\x1b[1;31;107m" in done.stdout
    plain = re.sub(r"\x1b\[[0-9;]*m", "", done.stdout)
    for words in ("'[bold]' is not a move", "number from 1 to", "you do not hold", "You took", "You resigned"):
        assert words in plain


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["tabinet", "--hand-size", "8"], "tabinet has no option --hand-size"),
        (["tabinet", "--target", "0"], "from 1 to 1000"),
        (["binoklis", "--players", "3", "--partnerships"], "need 4 players"),
        (["tabinet", "--server", f"127.0.0.1:{free_port()}"], "no answer from 127.0.0.1"),
    ],
)
def test_a_mistake_in_the_command_is_told_in_a_line(arguments, words):
    done = play(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and words in done.stderr


@pytest.mark.parametrize(
    ("game", "typed", "notation"),
    [
        ("tabinet", "ks takes jd, 2c", "ks:jd+2c"),
        ("tabinet", "10h10c", "10h:10c"),
        ("binoklis", "meld grand binoklis", "grand-binoklis"),
        ("binoklis", "four aces", "four:A"),
        ("binoklis", "marriage in hearts", "marriage:H"),
    ],
)
def test_a_move_may_be_typed_as_it_is_said(game, typed, notation):
    assert _notation(typed, State(), GAME_CLIS[game]) == notation


def test_a_name_cannot_drive_the_terminal():
    assert player(State(seats=[{}, {"name": "\x1b[2JŽ\n"}]), 1) == "\\x1b[2JŽ\\n"


def test_a_burn_is_marked_and_asked_about():
    def burning(seed):
        match = Match(TabinetRules(target=1), seed=seed)
        moves = match.legal_moves()
        return [move for move, effect in zip(moves, effects_of(match.position(0), moves), strict=True) if effect.burn]

    seed = next(filter(burning, range(100)))
    move = burning(seed)[0]
    out = play("tabinet", "--target", "1", "--seed", str(seed), typed=[move, "no", move, "yes"]).stdout
    assert "(burns)" in out and out.count("Play it anyway?") == 2 and out.count("You took") == 1
    assert re.search(r"You went over the target, to \d+: burnt!", out)
