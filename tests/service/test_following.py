"""An app that knows no rules follows a match through FollowMatch, and has it reviewed."""

import pytest

from cardtable.ai import choose_move
from cardtable.client import Client
from cardtable.engine import Match
from cardtable.engine.games import NAMED_RULES
from cardtable.wire.positions import read_position, write_position
from tests.support.matches import seen_in
from tests.support.records import record_of
from tests.support.servers import refused

TABINET = {"rules": {"tabinet": {}}}
DEALT = [{"cards": ["KS", "9H", "4D", "2C", "7S", "7D"]}, {"cards": ["KD", "5C", "4C", "3H"]}]


class Asked:
    def __init__(self, question):
        self.sight, self.seat = question.sight, question.seat if question.HasField("seat") else None


@pytest.mark.parametrize("preset", [name for name in NAMED_RULES if name != "auction"])
def test_it_gives_the_seats_position_at_every_turn_and_the_same_review(local_server, preset):
    rules, seat = NAMED_RULES[preset].with_options(deals=2), 0
    record = record_of(Match(rules, seed=5), lambda match: choose_move(match.position(match.to_move), "easy", seed=1))
    match = Match(rules, seed=5)
    with Client(local_server.address) as client:
        reply, events = client.follow(rules), match.opening_events()
        for recorded in [*record.moves, None]:
            while reply.HasField("question"):
                cards = seen_in([event.seen_by(seat) for event in events], Asked(reply.question))
                assert set(cards) <= set(reply.question.candidates) and not reply.state.position.HasField("to_move")
                reply = client.follow(reply.record, cards)
            assert read_position(reply.state.position) == read_position(write_position(match.position(seat)))
            if recorded:
                events = match.play(recorded.notation)
                move, offered = str(events[0].seen_by(seat).move), reply.state.legal_moves or reply.possible_moves
                assert move in [each.notation for each in offered]
                assert len(reply.state.effects) == len(reply.state.legal_moves)
                reply = client.follow(reply.record, move)
        assert tuple(reply.state.result.winners) == match.result.winners
        assert client.follow(reply.record).state == reply.state
        options = {"iterations": 30, "seed": 3, "with_summary": True}
        whole, seats = list(client.review(record, seat=seat, **options)), list(client.review(reply.record, **options))
    assert whole[-1].summary.seats[0].HasField("luck")
    whole[-1].summary.seats[0].ClearField("luck")
    assert len(whole) > 5 and seats == whole


def test_a_step_that_is_refused_leaves_the_record_good_for_another(local_server):
    api = local_server.api
    record = api.FollowMatch(record=TABINET | {"steps": DEALT}).record
    for step, reason, words in (
        ({"move": "8H"}, "ILLEGAL_MOVE", "you do not hold 8H"),
        ({"move": "ZZ"}, "BAD_NOTATION", "not a card"),
        ({"cards": ["8H"]}, "BAD_POSITION", "seat 0's move comes first"),
        ({"move": "KS", "cards": ["8H"]}, "BAD_RECORD", "not both"),
    ):
        with refused(reason, words):
            api.FollowMatch(record=record, step=step)
    for move in ("ks:kd", "9h"):
        reply = api.FollowMatch(record=record, step={"move": move})
        assert [step.move for step in reply.record.steps[2:]] == [move.upper()] == [reply.events[0].moved.move.notation]


@pytest.mark.parametrize(
    ("record", "reason", "words"),
    [
        ({}, "BAD_RULES", "must name a game"),
        (TABINET | {"seat": 2}, "BAD_POSITION", "seat must be from 0 to 1"),
        (TABINET | {"players": 5}, "BAD_RULES", "2, 3 or 4 players"),
        (TABINET | {"scores": [60, 0]}, "BAD_POSITION", "is over"),
        (TABINET | {"steps": [*DEALT, {"move": "KS"}, {"move": "KS"}]}, "BAD_RECORD", "step 4 of the record: no KS"),
        (TABINET | {"steps": [{"move": "KS"}] * 24_001}, "OVER_LIMIT", "steps has 24001"),
    ],
)
def test_a_record_that_could_not_be_is_refused_by_both_calls(local_server, record, reason, words):
    with refused(reason, words):
        local_server.api.FollowMatch(record=record)
    with refused(reason, words):
        list(local_server.api.ReviewMatch(seat_record=record))


def test_a_seats_record_is_reviewed_for_that_seat_alone(local_server):
    with refused("BAD_REQUEST", "lacks the cards of seat 1"):
        list(local_server.api.ReviewMatch(seat_record=TABINET | {"steps": DEALT}, seat=1))
