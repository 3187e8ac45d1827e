import os
import re
import subprocess

import pytest
from google.protobuf.json_format import Parse

from cardtable.engine import BinoklisRules, Match, NotationError, TabinetRules, effects_of, parse_move
from cardtable.engine.games import NAMED_RULES
from cardtable.tools.cli.play import _danger
from cardtable.tools.cli.terminal.text import player
from cardtable.tools.cli.typed_moves import readings
from cardtable.v1.effect_pb2 import Effect
from cardtable.v1.match_pb2 import Record, State
from cardtable.v1.position_pb2 import Position
from cardtable.wire.moves import write_move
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
    (retyped := tmp_path / "retyped.json").write_text(
        re.sub(r'"T([CDHS])"', r'"x\1"', saved.read_text()).replace("2C", "2c")
    )
    subprocess.run([CARDTABLE, "verify", retyped], check=True)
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


def read(preset, typed, moves="", table=""):
    position = Position(tabinet={"table": table.split()})
    return readings(typed, [write_move(parse_move(move)) for move in moves.split()], position, NAMED_RULES[preset])


@pytest.mark.parametrize(
    ("game", "typed", "meant"),
    [
        ("tabinet", "ks takes jd, 2c", "KS:2C+JD"),
        ("tabinet", "10h10c", "TH:TC"),
        ("tabinet", "10 3 7", "TS:3H+7C"),
        ("tabinet", "x:3+7c", "TS:3H+7C"),
        ("tabinet", "q", "QH"),
        ("tabinet", "d", "QH"),
        ("tabinet", "10", "TS:3D+7C TS"),
        ("tabinet", "10 10", "TS:TC TS:TH"),
        ("binoklis", "meld grand binoklis", "grand-binoklis"),
        ("pinochle", "grand-pinochle", "grand-binoklis"),
        ("binoklis", "four aces", "four:A"),
        ("binoklis", "marriage in hearts", "marriage:H"),
        ("binoklis", "queen", "QH"),
        ("binokel", "oh", "QH"),
    ],
)
def test_a_move_may_be_typed_as_it_is_said(game, typed, meant):
    found = read(game, typed, "TS QH TS:3D+7C" if game == "tabinet" else "TS QH", "3D 3H 7C TC TH")
    assert [str(parse_move(each)) for each in found] == meant.split()


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("k", "no king can be played"),
        ("10 5 5", "no five"),
        ("10 d 3", "one card or two"),
        ("k d 2c", "one card or two"),
    ],
)
def test_what_cannot_be_told_is_named(typed, words):
    with pytest.raises(NotationError, match=words):
        read("tabinet", typed, "TS QH", "3D 7C")


def test_a_letter_is_a_card_and_never_leaves_the_match():
    seed = next(seed for seed in range(99) if "QS" in Match(BinoklisRules(), seed=seed).position(0).hand)
    out = play("binoklis", "--seed", str(seed), typed=["q", "a", "resign"]).stdout
    assert "You left" not in out and "You resigned" in out and re.search("You played Q|could be Q", out)


def test_a_preset_goes_by_its_own_name_and_its_help_has_its_own_options():
    assert "Tablić to 51" in play("tablic", "--target", "51").stdout
    out = play("pinochle").stdout
    assert "Pinochle to 1000" in out and "grand pinochle" in out and "inoklis" not in out
    flags = subprocess.run([CARDTABLE, "suggest", "tablic", "--help"], capture_output=True, text=True).stdout
    assert "--table" in flags and "--most-cards" in flags and "--trump" not in flags and "--hand-size" not in flags


def test_a_burn_now_is_asked_about_where_the_other_moves_only_might_burn():
    now, later = (Effect(burn={"total": 52, "later": later}) for later in (False, True))
    assert _danger(Effect()) < _danger(later) < _danger(now)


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
