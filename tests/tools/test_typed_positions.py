"""`suggest` takes what a person at a table would type, and answers in the same terms."""

import io
import json
import os
import re
import shlex
import subprocess

import pytest

from cardtable.tools.cli.games.melds import read_melds
from cardtable.tools.cli.json_items import json_items
from cardtable.tools.cli.main import main
from tests.support.servers import CARDTABLE

HAND = '--hand "KS QS JD KH QH 9C JC TD 9S TS AD 9D"'
POSITION = {"rules": "tabinet", "hand": "QS TD AH", "tabinet": {"table": "TC 3D"}}


@pytest.fixture
def suggest(capsys, local_server):
    def run(flags, status=0):
        assert main(["suggest", *shlex.split(flags), "--json", "--seed=1", "--server", local_server.address]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return run


@pytest.mark.parametrize(
    ("typed", "spelt_out", "assumed"),
    [
        (f"binoklis {HAND} --trump H", f"binoklis {HAND} --trump 9H", "the turned card is 9H"),
        (f"binoklis {HAND} --trump clubs --seen '9C AS'", f"binoklis {HAND} --trump JC --seen '9C AS'", "card is JC"),
        (
            "tablić --hand 'k 10 2' --table '10,2 7c'",
            "tablic --hand 'KS TS 2S' --table 'TH 2H 7C'",
            "the cards with no suit are KS TS 2S TH 2H",
        ),
        (
            "tabinet --hand 'Queen of spades, 10 of hearts, nine' --table 'ace clubs'",
            "tabinet --hand 'QS TH 9S' --table AC",
            "no suit are 9S",
        ),
        (
            "tablic --hand 'K D J 10 5 2' --table '3 4 6 7'",
            "tablic --hand 'KS QS JS TS 5S 2S' --table '3S 4S 6S 7S'",
            "QS",
        ),
        ("tablic --hand 'K D 5H XC DH US' --table '7 d 8s'", "tablic --hand 'KD 5H TC QH JS' --table '7D 8S'", ""),
        ("tabinet --hand 9c --table 5h --totals 47-44", "tabinet --hand 9c --table 5h --totals 47,44", ""),
        (
            f"pinochle {HAND} --trump 9h --melds pinochle --their-melds 'marriage clubs'",
            f"pinochle {HAND} --trump 9h --melds binoklis --their-melds marriage:C",
            "",
        ),
    ],
)
def test_it_is_the_same_as_the_position_spelt_out(suggest, typed, spelt_out, assumed):
    first, second = suggest(typed), suggest(spelt_out)
    assert first["suggestions"] == second["suggestions"] and assumed in first["assumptions"][0]


def test_a_meld_counts_when_its_cards_have_been_played(suggest):
    assumed = str(suggest(f"binoklis {HAND} --trump H --melds 'marriage clubs'")["assumptions"])
    assert "24 cards in" not in assumed and int(re.search(r"totals of (\d+)", assumed)[1]) >= 20


def test_tablas_and_the_last_capturer_count(suggest):
    position = "tabinet --hand 7c --table 7h --stock 12 --totals 20-20"
    assert suggest(f"{position} --tablas 0,1")["suggestions"][0]["effectDetails"]["cancelsTabla"]
    assert "capture" in str(suggest(position)["assumptions"])
    assert "capture" not in str(suggest(f"{position} --last-capture me")["assumptions"])


@pytest.mark.parametrize(
    ("said", "melds"),
    [
        ("marriage in hearts, four aces", "marriage:H four:A"),
        ("Royal marriage and double pinochle", "marriage:S double-binoklis"),
        ("marriage:h four:A grand-binoklis eight:kings", "marriage:H four:A grand-binoklis eight:K"),
        ("marriage ♣; kings around, run dix", "marriage:C four:K run nine"),
        ("marriage:♡ marriage:di four:jac, 100 aces, queens", "marriage:H marriage:D four:J four:A four:Q"),
    ],
)
def test_melds_are_read_as_they_are_said(said, melds):
    assert read_melds(said, "S") == melds.split()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (f"binoklis {HAND} --trump H --stock 11", "falls by 2 with each trick, so --stock cannot be 11"),
        ("binoklis --hand 'KS QS' --trump H --stock 10", "while the stock lasts, you hold 12 cards, not 2"),
        ("binoklis --hand 'KS Q' --trump H", "Q needs a suit"),
        (f"binoklis {HAND} --trump H --melds 'four tens'", "--melds: 'four tens' is not a meld"),
        ("tabinet --hand KS --table KS", "too many copies of KS, in --hand and --table"),
        ("tabinet --hand 'K K K' --table 'K K'", "more than four"),
        ("tabinet --hand KS --table 2C --stock 11", "--stock is one of"),
        ("tabinet --hand KS --table 2C --totals 60-3", "you have 60 with a target of 51, so you have won or are out"),
        ("tabinet --hand KS --table 2C --totals 47", "--totals needs a number for each side"),
        ("tabinet --hand KS --table 2C --tablas 1", "--tablas needs one entry for each side"),
    ],
)
def test_an_error_speaks_of_what_was_typed(suggest, flags, words):
    assert words in suggest(flags, status=1)


def test_a_batch_answers_each_position_before_the_next_is_written_and_outlives_bad_ones(local_server):
    command = [CARDTABLE, "suggest", "--file", "-", "--json", "--server", local_server.address]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, env=os.environ, **pipes) as process:

        def answer(position):
            print(json.dumps(position), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        assert answer(POSITION)["suggestions"]
        assert answer(POSITION | {"seen": "2C " * 2_000_000})["error"]["reason"] == "OVER_LIMIT"
        assert answer(POSITION | {"seen": "2C " * 20_000})["error"]["reason"] == "OVER_LIMIT"
        assert "line 4 has no field 'hnad'" in answer({"hnad": "QS"})["error"]["message"]
        print('{"hand":', "[" * 30_000, "]" * 30_000, "}", file=process.stdin, flush=True)
        assert "nested too deeply" in process.stdout.readline()
        assert answer(POSITION | {"totals": "47-44"})["suggestions"]
        assert "4 of 6" in process.communicate()[1]


@pytest.mark.parametrize("padding", range(65_528, 65_536))
def test_an_item_is_whole_wherever_a_chunk_ends(padding):
    items = [{"a": "x" * padding + '\\"}]'}, {"b": [1, {"c": "["}]}]
    for text in (json.dumps(items), "".join(map(json.dumps, items)), json.dumps(items, indent=1)):
        assert [json.loads(item.text) for item in json_items(io.StringIO(text), 2**20)] == items
