import os
import time
from pathlib import Path

import pytest

from cardtable.ai import choose_move
from cardtable.client import Client
from cardtable.engine import BinoklisRules, Match, TabinetRules
from cardtable.v1.match_pb2 import Record
from tests.support.matches import deck
from tests.support.processes import eventually
from tests.support.records import record_of
from tests.support.servers import refused

DECLINED = (TabinetRules(target=3), deck("tabinet", "KS 5C 5D 6H 7S 8C  KH 6D 6S 7C 7D 9H  KC TD 4H 3D"), "5C")
LED_AWAY = (
    BinoklisRules(target=300),
    deck("binoklis", "KS QS JD 9C JC TD 9S TS AD AH TC JH  9C JC QC QC KC KC 9D 9D QD QD TD JS  9H", "QS"),
    "QS",
)


@pytest.mark.parametrize(("rules", "cards", "blunder"), [DECLINED, LED_AWAY], ids=["exact-target", "grand-binoklis"])
def test_a_planted_blunder_is_ranked_worst(local_server, rules, cards, blunder):
    def player(match):
        first = match.deal_number == 1 and not match.position(None).history
        return blunder if first else choose_move(match.position(match.to_move), seed=1)

    record = record_of(Match(rules, decks=[cards], seed=1), player)
    reviewed = list(local_server.api.ReviewMatch(record=record))
    worst = max(reviewed, key=lambda found: found.loss)
    assert (worst.move_index, worst.move.notation, worst.mistake) == (0, blunder, True)
    assert worst.best_move.notation != blunder
    assert sum(found.mistake for found in reviewed) <= 1 + len(reviewed) // 20
    assert all(found.loss >= max(0.02, 3 * found.uncertainty) for found in reviewed if found.mistake)


def test_a_decision_is_judged_only_on_what_its_seat_knew(local_server):
    rules, cards, _ = DECLINED
    verdicts = []
    for order in (cards, [*cards[:6], *cards[20:26], *cards[12:20], *cards[6:12], *cards[26:]]):
        record = record_of(Match(rules, decks=[order]), lambda match: match.legal_moves()[0])
        verdicts.append(next(local_server.api.ReviewMatch(record=record, seat=0, budget={"iterations": 300})))
        verdicts[-1].ClearField("move_count")
    assert verdicts[0] == verdicts[1]


def test_a_review_shows_nothing_of_a_deal_still_in_play(api):
    table, budget = api.create("binoklis", seed=1), {"iterations": 20}
    for _ in range(5):
        table.move()
    assert list(table.ReviewMatch(0, budget=budget)) == []
    while table.state().position.deal_number == 1:
        table.move()
    for _ in range(5):
        table.move()
    for who in (0, "spectator"):
        assert {found.position.deal_number for found in table.ReviewMatch(who, budget=budget)} == {1}
    assert {found.position.seat for found in table.ReviewMatch(0, seat=1, budget=budget)} == {1}


def test_a_review_stops_using_the_processor_when_its_caller_goes(serve):
    server = serve()
    record = record_of(Match(TabinetRules(target=9), seed=1), lambda match: match.legal_moves()[-1])

    def busy():
        def ticks():
            return sum(map(int, Path(f"/proc/{server.popen.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))

        before = ticks()
        time.sleep(0.3)
        return ticks() - before > 0.02 * os.sysconf("SC_CLK_TCK")

    stream = server.api.ReviewMatch(record=record, budget={"time_ms": 10_000})
    eventually(busy, "the review to start")
    stream.cancel()
    eventually(lambda: not busy(), "the review to stop")  # it would otherwise take minutes


def test_the_client_reads_a_review_through_a_restart(serve):
    server = serve()
    record = record_of(Match(TabinetRules(target=9), seed=1), lambda match: match.legal_moves()[-1])
    with Client(server.address) as client:
        expected = [found.move_index for found in client.review(record, iterations=1)]
        numbers = []
        for found in client.review(record, time_ms=10):
            if not numbers:
                server.kill()
                server.start()
            numbers.append(found.move_index)
    assert numbers == expected


@pytest.mark.parametrize(
    ("damage", "reason", "words"),
    [
        (lambda record: record.ClearField("decks"), "BAD_RECORD", "has no deck"),
        (lambda record: setattr(record.moves[7], "notation", "claim"), "BAD_RECORD", "move 8 of the record"),
        (lambda record: setattr(record.moves[0], "seat", 1), "BAD_RECORD", "not seat 1's"),
        (lambda record: record.moves.add(notation="2C"), "BAD_RECORD", "the match is over"),
        (lambda record: record.decks[0].cards.pop(), "BAD_DECK", "51 cards"),
        (lambda record: record.ClearField("seats"), "BAD_RULES", "players"),
        (lambda record: record.moves.extend([record.moves[0]] * 24_000), "OVER_LIMIT", "moves"),
        (lambda record: record.CopyFrom(Record()), "BAD_RULES", "must name a game"),
    ],
)
def test_a_damaged_record_is_refused_before_any_of_it_is_reviewed(local_server, damage, reason, words):
    record = record_of(Match(TabinetRules(target=9), seed=1), lambda match: match.legal_moves()[-1])
    damage(record)
    with refused(reason, words):
        next(local_server.api.ReviewMatch(record=record))


def test_a_review_gives_reasons_repeats_with_its_seed_and_sums_up_only_if_asked(local_server):
    record = record_of(Match(TabinetRules(target=21), seed=1), lambda match: match.legal_moves()[0])
    with Client(local_server.address) as client:
        first, again, other = (list(client.review(record, seed=seed, iterations=200)) for seed in (1, 1, 2))
        *decisions, last = client.review(record, seed=1, iterations=200, with_summary=True)
    assert first == again == decisions != other
    assert any(found.mistake for found in first) and all(bool(found.reasons) == found.mistake for found in first)
    assert [field.name for field, _ in last.ListFields()] == ["summary"]
    for own in last.summary.seats:
        losses = [found.loss for found in first if found.position.seat == own.seat]
        assert (own.decisions, own.loss) == (len(losses), pytest.approx(sum(losses)))
    assert last.summary.seats[0].luck == pytest.approx(-last.summary.seats[1].luck, abs=0.05)


def test_the_summary_of_a_match_in_its_first_deal_says_nothing_of_the_cards(local_server):
    (only,) = local_server.api.create().ReviewMatch(0, with_summary=True)
    assert [(own.decisions, own.luck, own.played_like) for own in only.summary.seats] == [(0, 0, "")] * 2
