import json
import os
import random
import subprocess
import sys

import pytest

from cardtable.ai.arena.pairs import Pair
from cardtable.ai.arena.tally import Tally, elo
from cardtable.tools.cli.main import main
from tests.support.servers import CARDTABLE

BOT = """
from cardtable.engine import Position, legal_moves

def first(*given):
    [position] = given
    assert isinstance(position, Position) and position.seat == position.to_move
    return legal_moves(position)[0]

def cheat(position):
    return "claim"

def crash(position):
    return 1 / 0

def vanish(position):
    import os
    os._exit(1)
"""


@pytest.fixture
def bot(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    return tmp_path / "bot.py"


def figures(capsys, *arguments):
    assert main(["arena", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_bot_that_never_varies_ties_with_itself_since_seats_and_decks_are_shared(capsys, bot):
    found = figures(capsys, "binoklis", f"{bot}:first", f"{bot}:first", "--matches", 6, "--target", 200, "--workers", 1)
    assert (found["matches"], found["win_rate"], found["elo"]) == (6, 0.5, 0)


def test_workers_do_not_change_the_result(capsys):
    arguments = ["tabinet", "easy", "greedy", "--matches", 12, "--target", 21, "--players", 3, "--workers"]
    one, two = figures(capsys, *arguments, 1), figures(capsys, *arguments, 2)
    assert one["win_rate_interval"] == two["win_rate_interval"] and min(two["cpu_ms_a_move"]) > 0


def test_another_installs_bot_plays_as_it_does_there(capsys, monkeypatch):
    other, rest = "cardtable.ai.arena.other_install:easy", ["greedy", "--matches", "20", "--workers", "2"]
    monkeypatch.delenv("CARDTABLE_OTHER_PYTHON", raising=False)
    assert main(["arena", "binoklis", other, *rest]) == 1
    assert "set CARDTABLE_OTHER_PYTHON" in capsys.readouterr().err
    monkeypatch.setenv("CARDTABLE_OTHER_PYTHON", sys.executable)
    there, here = (figures(capsys, "binoklis", bot, *rest) for bot in (other, "easy"))
    assert there["win_rate_interval"] == here["win_rate_interval"] and there["cpu_ms_a_move"][0] > 0


def test_taking_out_the_luck_keeps_the_win_rate_and_narrows_its_interval(capsys):
    contest = ["binoklis", "level7", "level6", "--matches", 160, "--workers", 1]
    raw, judged = figures(capsys, *contest), figures(capsys, *contest, "--no-luck")
    (low, high), (judged_low, judged_high) = raw["win_rate_interval"], judged["win_rate_interval"]
    assert low < judged["win_rate"] < high and judged_high - judged_low < 0.75 * (high - low)


def test_it_stops_early_once_the_answer_is_clear(capsys):
    assert main(["arena", "tabinet", "hard@20", "random", "--matches", "1000", "--until", "50%", "--workers", "1"]) == 0
    out = capsys.readouterr().out
    assert "above 50%" in out and int(out.split(": ")[1].split()[0]) < 100


@pytest.mark.parametrize(
    ("entrant", "words"),
    [
        ("hrad", "no bot called"),
        ("hard@fast", "not a budget"),
        ("hard@0", "iterations must be"),
        ("easy@10", "takes no budget"),
        ("missing.py:f", "cannot load"),
        ("{}:nothing", "has no function"),
        ("{}:cheat", "not legal"),
        ("{}:crash", "ZeroDivisionError"),
        ("{}:vanish", "has died"),
    ],
)
def test_a_bad_entrant_is_named(capsys, bot, entrant, words):
    workers = "2" if "vanish" in entrant else "1"
    assert main(["arena", "binoklis", entrant.format(bot), "random", "--workers", workers]) == 1
    assert words in capsys.readouterr().err


def test_the_interval_and_the_sequential_test_keep_their_error_rates():
    rng, covered, verdicts = random.Random(1), 0, 0
    for _ in range(200):
        tally, stopped = Tally(0.7), False
        for _ in range(100):
            tally.add(Pair(((rng.random() < 0.7) + (rng.random() < 0.7)) / 2, (0, 0), (1, 1)))
            stopped |= tally.verdict is not None
        covered += tally.interval[0] <= 0.7 <= tally.interval[1]
        verdicts += stopped
    assert covered >= 184 and verdicts <= 10
    assert round(elo(0.76)) == 200


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_has_gone_ends_a_command_quietly(unbuffered):
    reading, writing = os.pipe()
    os.close(reading)
    command = [CARDTABLE, "arena", "tablic", "greedy", "greedy", "--matches", "2"]
    with os.fdopen(writing) as pipe:
        env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True, timeout=60, env=env)
    assert (done.returncode, done.stderr) == (141, "")
