import hashlib
import random
import subprocess
from collections import Counter

import pytest
from google.protobuf.json_format import MessageToJson

from cardtable.engine.deals import fair_deck
from cardtable.engine.games import GAMES
from cardtable.tools.cli.main import main
from cardtable.v1.match_pb2 import STATUS_PLAYING, STATUS_WAITING, Record
from tests.support.processes import eventually
from tests.support.records import replay
from tests.support.servers import CARDTABLE, bot, kinds, refused

OPTIONS = {"target": 41, "exact_target": False}  # out of reach in the first deal, whatever the shuffle


def test_a_match_waits_for_its_cuts_and_shows_its_secret_only_at_the_end(api):
    table = api.create(
        seats=[{}, {}, bot()], options=OPTIONS, fair_shuffle=True, bot_delay={}, cut_timeout={"seconds": 600}
    )
    commitment = table.created.state.shuffle_commitment
    state = table.Cut(1, cut=b"\x00\xff").state
    assert (state.status, state.stacked, list(state.position.hand)) == (
        STATUS_WAITING,
        False,
        [],
    ) and state.cut_deadline.seconds
    assert table.Cut(1, cut=b"\x00\xff").state.version == 2
    for who, cut, reason in (
        (1, b"other", "ALREADY_CUT"),
        (0, b"", "BAD_REQUEST"),
        (0, bytes(33), "BAD_REQUEST"),
        ("owner", b"x", "NOT_PERMITTED"),
    ):
        with refused(reason):
            table.Cut(who, cut=cut)
    assert table.Cut(0, cut=bytes(32)).state.status == STATUS_PLAYING
    assert kinds(table.GetState(after_version=1).events)[:3] == ["cut_made", "cut_made", "deal_started"]
    told = [table.created]
    while (state := table.state()).position.deal_number == 1:
        table.state(after_version=state.version, wait_for_change=True) if state.position.to_move == 2 else table.move()
    for who in (0, "spectator", "owner"):
        told += table.GetRecord(who), table.GetState(who, after_version=0), *table.ReplayMatch(who)
    told.append(table.ForkMatch(0, after_moves=3))
    assert state.status == STATUS_PLAYING
    table.Resign(0), table.Resign(1)
    record = table.GetRecord().record
    secret, cuts = record.shuffle.secret, [bytes(32), b"\x00\xff", b""]
    assert (len(secret), hashlib.sha256(secret).digest(), list(record.shuffle.cuts)) == (32, commitment, cuts)
    assert not any(secret in message.SerializeToString() for message in told)
    for number, deck in enumerate(record.decks, 1):
        assert tuple(deck.cards) == fair_deck(GAMES["tabinet"].pack(None), secret, cuts, number)
    assert replay(record).result and table.Rematch(0).state.shuffle_commitment not in (commitment, b"")


def test_a_cut_that_does_not_come_in_time_is_seen_to_be_missed(clocked, clock):
    table = clocked.create(seats=[{}, {}, {"open": True}], fair_shuffle=True)
    table.Cut(0, cut=b"early"), table.Cut(1, cut=b"of one who is replaced")
    table.tokens[1] = table.SetSeat("owner", seat=1).seat_token
    clock.advance(3600)
    assert not table.state().HasField("cut_deadline")
    table.join(), table.Cut(2, cut=b"late")
    clock.advance(10)
    eventually(lambda: table.state().status == STATUS_PLAYING, "the start")
    assert sorted((each.seat, each.cut, each.missed) for each in table.state().cuts) == [
        (0, b"early", False),
        (1, b"", True),
        (2, b"late", False),
    ]
    with refused("MATCH_STARTED"):
        table.Cut(1, cut=b"x")


def test_a_fair_shuffle_goes_with_no_chosen_cards(local_server):
    with refused("BAD_REQUEST", "seed"):
        local_server.api.create(fair_shuffle=True, seed=1)
    with refused("BAD_REQUEST", "no fair shuffle"):
        local_server.api.create().Cut(0, cut=b"x")


@pytest.mark.parametrize("game", GAMES)
def test_every_card_is_as_likely_in_every_place_whatever_the_secret(game):
    """Only the cut varies. Chi-squared, within four standard deviations of its mean."""
    pack, rng, decks = GAMES[game].pack(GAMES[game].rules()), random.Random(1), 3000
    counts = Counter(
        pair for _ in range(decks) for pair in enumerate(fair_deck(pack, bytes(32), [rng.randbytes(4), b""], 1))
    )
    cards = set(pack)
    expected, freedom = decks / len(cards), len(pack) * (len(cards) - 1)
    chi_squared = sum((counts[place, card] - expected) ** 2 / expected for place in range(len(pack)) for card in cards)
    assert abs(chi_squared - freedom) < 4 * (2 * freedom) ** 0.5


@pytest.fixture(scope="module")
def record(local_server):
    table = local_server.api.create("binoklis", options={"target": 10_000}, fair_shuffle=True)
    table.Cut(0, cut=b"\x01"), table.Cut(1, cut=b"\x02")
    while table.state().position.deal_number == 1:
        table.move(table.state(table.state().position.to_move).legal_moves[0].notation)
    table.Resign(0)
    return table.GetRecord().record


def swap_two_cards(record):
    cards = record.decks[1].cards
    other = next(place for place in range(7, 48) if cards[place] != cards[6])
    cards[6], cards[other] = cards[other], cards[6]


@pytest.mark.parametrize(
    ("change", "flags", "words"),
    [
        (swap_two_cards, [], "card 7 of deck 2"),
        (lambda record: record.decks[0].cards.pop(), [], "deck 1 has 47"),
        (lambda record: record.shuffle.cuts.__setitem__(1, b"\x03"), [], "not dealt with these cuts"),
        (lambda record: record.shuffle.cuts.__setitem__(1, b"\x03"), ["--cut", "1:02"], "seat 1's cut"),
        (lambda record: setattr(record.shuffle, "secret", record.shuffle.secret[::-1]), [], "the secret is not"),
        (lambda record: None, ["--commitment", "00"], "commitment is"),
        (lambda record: setattr(record.moves[2], "notation", "claim"), [], "move 3"),
        (lambda record: record.shuffle.ClearField("secret"), [], "once the match is over"),
        (lambda record: record.ClearField("concessions"), [], "stop before the end"),
        (lambda record: record.result.winners.append(0), [], "names others"),
        (lambda record: record.ClearField("shuffle"), [], "no fair shuffle"),
    ],
)
def test_verify_says_where_a_record_was_changed(record, tmp_path, capsys, change, flags, words):
    changed = Record.FromString(record.SerializeToString())
    change(changed)
    (tmp_path / "match.json").write_text(MessageToJson(changed))
    assert main(["verify", str(tmp_path / "match.json"), *flags]) == 1
    assert words in capsys.readouterr().err


def test_verify_passes_a_true_record(record):
    flags = ["--commitment", record.shuffle.commitment.hex(), "--cut", "0:01"]
    done = subprocess.run(
        [CARDTABLE, "verify", "-", *flags], input=MessageToJson(record), text=True, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, "") and "The shuffle is sound" in done.stdout
