import json
import re
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict, MessageToJson

from cardtable.engine import Match, TabinetRules
from cardtable.tools.cli.files import read_messages
from cardtable.tools.cli.main import main
from cardtable.v1.match_pb2 import Record
from tests.support.records import record_of

RECORDS = Path(__file__).with_name("records")
POSITION = {"rules": {"tabinet": {}}, "hand": ["QS", "TD", "AH"], "stock_size": 24, "tabinet": {"table": ["TC", "3D"]}}
QUICK = ("--seed", 1, "--iterations", 100)


@pytest.fixture
def command(capsys, local_server, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")  # so that no phrase is wrapped

    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--server", local_server.address]) == status
        out, err = capsys.readouterr()
        return out + err if status else out

    return run


def test_suggest_ranks_moves_and_says_what_they_do(command):
    out = command("suggest", "tabinet", "--hand", "QS 10d A♥ 2c 4s 7h", "--table", "TC AS 3D 4H")
    assert "±" in out and "takes 3 cards for 3 points" in out and "Assumed: seat 1 dealt; 36 cards in the stock" in out
    out = command("suggest", "tabinet", "--hand", "ks,qs", "--table", "KC", "--totals", "49,3")
    assert "tabla, burns at 52, and loses the match" in out


def test_suggest_knows_of_melds(command):
    flags = ["--hand", "KS QS JD KH QH 9C JC TD 9S TS AD 9D", "--trump", "9h", "--melds", "marriage:h"]
    reply = json.loads(command("suggest", "binoklis", *flags, "--their-melds", "four:A", "--json"))
    effects = {found["move"]["notation"]: found["effectDetails"]["text"] for found in reply["suggestions"]}
    assert effects["grand-binoklis"].startswith("scores 180") and "marriage:H" not in effects
    assert "the grand binoklis" in effects["QS"] and effects["KH"].startswith("leads a trump, keeps ")


def test_a_position_from_a_match_and_the_same_by_hand_get_the_same_answer(command, local_server, tmp_path):
    for game in ("binoklis", "tabinet"):
        table = local_server.api.create(game, seed=1)
        for _ in range(15):
            table.move()
        reply = table.GetState(seat := table.state().position.to_move)
        (tmp_path / "sent.json").write_text(MessageToJson(reply))
        by_hand = MessageToDict(reply.state.position, preserving_proto_field_name=True)
        by_hand["rules"], by_hand["hand"] = game, ", ".join(reversed(by_hand["hand"])).lower().replace("t", "10")
        by_hand["piles"] = [" ".join(reversed(pile.get("cards", []))) for pile in by_hand["piles"]]
        (tmp_path / "written.json").write_text(json.dumps(by_hand))
        sent, written = (
            command("suggest", "--file", tmp_path / f"{n}.json", "--json", *QUICK) for n in ("sent", "written")
        )
        hint = table.SuggestMove(seat, seed=1, budget={"iterations": 100}).suggestions[0]
        assert sent == written and json.loads(sent)["assumptions"] == []
        assert json.loads(sent)["suggestions"][0]["winProbability"] == hint.win_probability


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(POSITION, indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
        *(json.dumps(POSITION).encode(encoding) for encoding in ("utf-16", "utf-16-be", "utf-16-le", "utf-32")),
        json.dumps([POSITION]).replace("stock_size", "stockSize").encode(),
        json.dumps(POSITION).upper().encode(),
        '{"hand": "QS\xa010\xa0d AH", "stock\xa0size": 24, "tabinet": {"table": ["TC\xa0", "3D"]}}\xa0'.encode(
            "cp1252"
        ),
        '{"Hand": "q♠,10 ♦\ufe0f; ah", "stock-size": 24, "tabinet": {"table": "tc 3d"}}\n\n'.encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(command, tmp_path, data):
    (tmp_path / "plain.json").write_text(json.dumps(POSITION))
    (tmp_path / "other.json").write_bytes(data)
    plain, other = (command("suggest", "--file", tmp_path / f"{name}.json", *QUICK) for name in ("plain", "other"))
    assert plain == other


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "has no position"),
        ('{"hand": ', "line 1, column 10"),
        ('{"hnad": "QS"}', "did you mean hand"),
        ('{"hand": "QS", "table": "2C"}', "goes inside tabinet"),
        ('{"hand": "QS", "tabinet": {"tabel": "2C"}}', "did you mean table"),
        ('{"hand": "QS", "HAND": "2C"}', "gives hand twice"),
        ('{"rules": "tabinet", "hand": "QS 1X"}', "'1X' is not a card"),
        ('{"rules": "poker"}', "choose from"),
        ('{"players": "\\u001b[2J"}', "players"),
        ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_an_error_that_says_where(command, tmp_path, text, words):
    (tmp_path / "bad.json").write_text(text)
    out = command("suggest", "--file", tmp_path / "bad.json", status=1)
    assert words in out and "\x1b" not in out


def test_a_batch_goes_on_past_an_impossible_position(command, tmp_path):
    lines = [POSITION, POSITION | {"hand": "TC"}, POSITION]
    (tmp_path / "batch.jsonl").write_text("\n".join(map(json.dumps, lines)))
    *replies, error = command("suggest", "--file", tmp_path / "batch.jsonl", "--json", *QUICK, status=1).splitlines()
    assert replies[0] == replies[2] and json.loads(replies[1])["error"]["reason"] == "BAD_POSITION"
    assert "1 of 3" in error


def test_review_puts_the_worst_first_and_shows_names_as_text(command, tmp_path):
    record = record_of(Match(TabinetRules(target=21), seed=1), lambda match: match.legal_moves()[-1])
    record.seats[0].name = "[bold]Ona\x1b[2J"
    (tmp_path / "match.json").write_text(MessageToJson(record), encoding="utf-16")
    out = command("review", tmp_path / "match.json", "--iterations", 200)
    assert out.startswith("1. ") and "100% │" in out and r"[bold]Ona\x1b[2J" in out
    found = list(
        map(json.loads, command("review", tmp_path / "match.json", "--iterations", 200, "--json").splitlines())
    )
    losses = [each["loss"] for each in found if each["mistake"]]
    assert losses == sorted(losses, reverse=True) == [each["loss"] for each in found[: len(losses)]]


@pytest.mark.parametrize("name", ["binoklis.json", "tabinet.json"])
def test_a_record_saved_by_a_release_still_opens(command, name):
    last = json.loads((RECORDS / name).read_text())["moves"]
    lines = command("review", RECORDS / name, "--iterations", 10, "--json").splitlines()
    assert {json.loads(line)["moveCount"] for line in lines} == {len(last)}


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "Žydrė"), ("cp1257", "\ufffdydr\ufffd")])
def test_a_name_in_a_code_page_is_not_guessed_at_and_its_file_still_opens(tmp_path, encoding, name):
    (tmp_path / "match.json").write_text('{"seats": [{"name": "Žydrė"}]}', encoding=encoding)
    (record,) = read_messages(str(tmp_path / "match.json"), Record, ("record",), 1000)
    assert record.seats[0].name == name


def test_a_card_that_cannot_be_read_is_refused_and_not_dropped(command, tmp_path):
    (tmp_path / "cyrillic.json").write_text('{"rules": "tabinet", "hand": "QS TD КС"}', encoding="cp1251")
    assert "is not a card" in command("suggest", "--file", tmp_path / "cyrillic.json", status=1)


def test_suggest_advises_on_a_bid_and_on_a_card_of_an_auction_game(command):
    hand = "AH TH KH QH JH AS QS 9S JD KC 9C AD"
    bid = command("suggest", "partnership-pinochle", "--hand", hand, "--bids", "250 pass 260", "--seed", "1")
    assert re.search(r"Why bid:270: about \d+ with hearts, and it makes", bid)
    flags = ("--trump", "H", "--bid", "240", "--bidder", "1", "--trick", "AS", "--shown", "", "--shown", "KD QD")
    assert "cannot win the trick" in command("suggest", "kreuzbinokel", "--hand", "AH TH KS JS QD", *flags)


@pytest.mark.parametrize("scores", ["200,-300", "200 -300", "200--300", "200 to -300"])
def test_suggest_takes_a_negative_score_and_binokels_names_for_the_suits(command, scores):
    flags = ("--hand", "AH TH KS JS QD", "--trump", "leaves", "--seed", "1")
    out = command("suggest", "kreuzbinokel", *flags, "--scores", scores)
    assert out == command("suggest", "kreuzbinokel", *flags[:3], "S", *flags[4:], "--scores", "200,-300")
    assert out != command("suggest", "kreuzbinokel", *flags, "--scores", "200 - 300")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("binokel", "--hand", "AH", "--hand-size", "10"), "binokel has no option --hand-size"),
        (("binokel", "--hand", "AH", "--misdeal", "poor_hand"), "misdeal is for"),
        (("kreuzbinokel", "--hand", "AH TH KH QH JH AS QS JD KC", "--bidder", "0"), "13 cards while naming, with the"),
        (("double-deck-pinochle", "--hand", "AH TH KH QH JD " * 4, "--trump", "D"), "trump needs a marriage"),
    ],
)
def test_suggest_says_what_is_wrong_with_an_auction_position(command, arguments, words):
    assert words in command("suggest", *arguments, status=1)
