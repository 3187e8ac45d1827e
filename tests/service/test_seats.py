import re
import uuid

import pytest

from cardtable.service.callers.access import WRONG_INVITES_A_MINUTE
from cardtable.service.live import open_matches
from cardtable.v1 import event_pb2, match_pb2, seat_pb2
from tests.support.players import Person
from tests.support.records import replay
from tests.support.servers import bot, in_time, kinds, outcome, refused

OPEN = {"open": True}


def controls(state):
    return [seat_pb2.Control.Name(seat.control).removeprefix("CONTROL_").lower() for seat in state.seats]


def test_a_match_waits_showing_no_cards_until_its_open_seats_are_filled(api):
    table = api.create(seats=[{}, OPEN, {"name": "Guest", "open": True}])
    code = table.created.invite_code
    assert re.fullmatch(r"([0-9A-HJKMNP-TV-Z]{4}-?){3}", code)
    assert not api.create().created.invite_code
    aloud = code.lower().replace("-", " ").replace("0", "o").replace("1", "l")
    joined = api.JoinMatch(invite_code=aloud, seat=2)
    assert (joined.match_id, joined.seat, joined.state.status) == (table.id, 2, match_pb2.STATUS_WAITING)
    early = table.GetState(joined.seat_token, after_version=0)
    assert kinds(early.events) == ["match_created", "seat_changed"]
    assert {field.name for field, _ in early.state.position.ListFields()} == {"rules", "players", "seat"}
    assert not table.GetRecord().record.decks
    with refused("MATCH_NOT_STARTED"):
        table.MakeMove(0, expected_version=2, notation="refuse")
    with refused("SEAT_TAKEN", r"open seats are \[1\]"):
        table.join(seat=2)
    table.tokens[2] = joined.seat_token

    state = table.join(name="Late").state
    assert (state.status, len(state.position.hand)) == (match_pb2.STATUS_PLAYING, 6)
    assert [seat.name for seat in state.seats] == ["", "Late", "Guest"]
    with refused("MATCH_FULL"):
        table.join()
    opening = table.GetState(0, after_version=2).events
    table.play_out()
    assert kinds(opening)[:3] == ["seat_changed", "deal_started", "cards_dealt"]
    assert table.GetState(0, after_version=2).events[: len(opening)] == opening
    assert replay(table.GetRecord().record).result


def test_joining_is_safe_to_resend(api):
    table, request_id = api.create(seats=[OPEN] * 3), str(uuid.uuid4())
    first, again = (table.join(name="A", request_id=request_id) for _ in range(2))
    assert (again.seat, again.seat_token, again.state.version) == (0, first.seat_token, 2)
    with refused("REQUEST_ID_REUSED"):
        table.join(name="B", request_id=request_id)
    assert table.join(name="A").seat == 1


def test_wrong_invite_codes_are_rationed_and_right_ones_are_not(serve):
    api = serve().api
    for _ in range(20):
        table = api.create(seats=[OPEN, OPEN])
        table.join(), table.join()
    with refused("BAD_REQUEST", "12 letters and digits"):
        api.JoinMatch(invite_code="ABC")
    for number in range(30):
        with refused("INVITE_NOT_FOUND"):
            api.JoinMatch(invite_code=f"{number:012}")
    with refused("RATE_LIMITED", "wrong invite codes"):
        api.create(seats=[OPEN, OPEN]).join()


def test_resigning_before_the_start_reopens_the_seat(api):
    table = api.create(seats=[{"name": "A", "player_id": "a"}, {}, OPEN])
    gone = table.tokens[0]
    states = [table.Resign(0).state for _ in range(2)]
    assert [(controls(state), state.version) for state in states] == [(["open", "human", "open"], 2)] * 2
    assert (table.join(name="B").seat, table.join().state.seats[0].player_id) == (0, "")
    assert not table.Resign(gone).state.position.hand
    with refused("TOKEN_WRONG"):
        table.state(gone)


def test_an_invite_closes_when_its_host_leaves_the_room_empty(api):
    hosted, room = api.create(seats=[{}, OPEN]), api.create(seats=[OPEN, OPEN])
    hosted.Resign(0)
    with refused("INVITE_NOT_FOUND", "everyone has left"):
        hosted.join()
    hosted.SetSeat("owner", seat=0)
    assert hosted.join().seat == 1
    room.Resign(room.join().seat)  # it was made empty, and had no host
    assert room.join().seat == 0


@pytest.mark.parametrize("game", ["tabinet", "binoklis"])
def test_the_last_opponent_to_resign_loses(api, game):
    table = api.create(game)
    state = table.Resign(1).state
    assert (list(state.result.winners), state.result.reason) == ([0], event_pb2.ENDING_LAST_SIDE_LEFT)
    assert kinds(table.GetState(after_version=1).events) == ["seat_changed", "conceded", "deal_scored", "match_ended"]
    assert table.Resign(1).state.version == 2
    with refused("MATCH_OVER"):
        table.Resign(0)
    assert replay(table.GetRecord().record).result.winners == (0,)


def test_a_bot_plays_out_a_resigned_seat_and_the_side_concedes_with_its_last_human(api):
    table = api.create("binoklis", [{}] * 4, {"partnerships": True})
    assert table.Resign(0).state.position.out == []
    state = table.state(1, wait_for_turn=True)
    assert controls(state) == ["resigned", "human", "human", "human"] and state.position.history
    with refused("NOT_IN_CONTROL", "resigned"):
        table.SetAutopilot(0, expected_version=state.version)
    assert table.Resign(2).state.result.winners == [1, 3]


def test_with_three_sides_the_others_play_on(api):
    table = api.create("binoklis", [{}, bot(), bot()], {"target": 200})
    assert table.Resign(0).state.position.out == [0]
    assert 0 not in table.state(wait_for_turn=True).result.winners
    assert replay(table.GetRecord().record).result


def test_autopilot_plays_until_the_seat_is_taken_back(api):
    table = api.create("binoklis")
    on = table.SetAutopilot(0, expected_version=1, bot={"name": "easy"}).state
    assert (controls(on), on.seats[0].bot.name) == (["autopilot", "human"], "easy")
    assert table.GetState(1, after_version=2, wait_for_turn=True).events[0].moved.by == event_pb2.MOVED_BY_AUTOPILOT
    assert table.SetAutopilot(0, expected_version=1, bot={"name": "easy"}).state.version == 3
    # The seat change at version 4 does not make a move from version 3 stale.
    assert controls(table.SetAutopilot(0, expected_version=2).state) == ["human", "human"]
    assert table.MakeMove(1, expected_version=3, notation=table.state(1).position.hand[0]).state.version == 5
    with refused("STALE_VERSION", "when this seat last changed"):  # the first request, arriving late
        table.SetAutopilot(0, expected_version=1, bot={"name": "easy"})


def test_the_match_pauses_while_every_human_is_on_autopilot(api):
    table = api.create(seats=[{}, bot()])
    assert table.SetAutopilot(0, expected_version=1, bot={}).state.paused
    assert in_time(lambda timeout: table.state(after_version=2, wait_for_change=True, timeout=timeout)).version == 2
    with refused("NOT_IN_CONTROL", "autopilot"):
        table.move()
    assert not table.SetAutopilot(0, expected_version=2).state.paused
    assert table.move().state.version == 4


def test_the_owner_replaces_a_lost_token(api):
    table, request_id = api.create(), str(uuid.uuid4())
    hand = table.state(0).position.hand
    first, again = (table.SetSeat("owner", seat=0, occupant={"name": "N"}, request_id=request_id) for _ in range(2))
    assert (again.seat_token, again.state.version, again.state.position.hand) == (first.seat_token, 2, [])
    assert table.state(first.seat_token).position.hand == hand
    with refused("TOKEN_WRONG"):
        table.state(0)
    with refused("MATCH_STARTED"):
        table.SetSeat("owner", seat=0, occupant=OPEN)
    with refused("BAD_REQUEST", "no seat 2"):
        table.SetSeat("owner", seat=2)
    with refused("BAD_REQUEST", "seat is required"):
        table.SetSeat("owner")


def test_a_late_resend_neither_revives_a_replaced_token_nor_undoes_a_later_change(api):
    table = api.create(seats=[OPEN, OPEN, OPEN])
    joining, seating, opening = (str(uuid.uuid4()) for _ in range(3))
    joined = table.join(request_id=joining).seat_token
    seated = table.SetSeat("owner", seat=0, request_id=seating).seat_token
    table.SetSeat("owner", seat=0, occupant=OPEN, request_id=opening)
    version = table.join().state.version
    with refused("SEAT_TAKEN", "since been left or given away"):
        table.join(request_id=joining)
    assert table.SetSeat("owner", seat=0, request_id=seating).seat_token == ""
    table.SetSeat("owner", seat=0, occupant=OPEN, request_id=opening)
    with refused("REQUEST_ID_REUSED"):
        table.SetSeat("owner", seat=1, occupant=OPEN, request_id=opening)
    assert table.state(0).version == version
    for token in (joined, seated):
        with refused("TOKEN_WRONG"):
            table.state(token)


def test_the_owner_puts_a_bot_in_for_a_no_show_and_the_match_starts(api):
    table = api.create(seats=[OPEN, {}])
    reply = table.SetSeat("owner", seat=0, occupant=bot())
    assert (reply.seat_token, reply.state.status) == ("", match_pb2.STATUS_PLAYING)
    assert table.state(1, wait_for_turn=True).position.history


def test_a_rematch_is_one_match_that_starts_when_its_humans_have_all_come(api):
    table = api.create(seats=[{"name": "A"}, {"name": "B"}, bot()], options={"target": 3}, seed=1, labels={"a": "b"})
    with refused("MATCH_NOT_OVER"):
        table.Rematch(0)
    final = table.play_out()
    with refused("NO_REMATCH"):
        table.Rematch("spectator")
    first = table.Rematch(1)
    assert (controls(first.state), first.state.status) == (["reserved", "human", "bot"], match_pb2.STATUS_WAITING)
    replies = {who: table.Rematch(who) for who in (0, 1, "spectator", "owner")}
    assert {reply.match_id for reply in replies.values()} == {first.match_id} != {table.id}
    assert (replies[1].token, table.state().version) == (first.token, final.version)
    state = api.GetState(replies[0].token, match_id=first.match_id).state
    assert (state.status, state.version, state.stacked) == (match_pb2.STATUS_PLAYING, 3, False)
    assert (state.position.seat, state.position.rules.tabinet.target, dict(state.labels)) == (0, 3, {"a": "b"})
    with refused("TOKEN_WRONG"):
        api.GetState(table.tokens[0], match_id=first.match_id)
    with refused("TOKEN_WRONG"):
        table.state(replies[0].token)
    with refused("NOT_PERMITTED"):
        api.DeleteMatch(replies["spectator"].token, match_id=first.match_id)
    api.DeleteMatch(replies["owner"].token, match_id=first.match_id)
    with refused("MATCH_NOT_FOUND"):
        table.Rematch(0)


def test_a_seat_given_away_in_a_rematch_cannot_be_taken(api):
    table = api.create()
    table.Resign(0)
    successor = table.Rematch("owner")
    api.SetSeat(successor.token, match_id=successor.match_id, seat=1, occupant=bot())
    with refused("SEAT_TAKEN"):
        table.Rematch(1)
    assert controls(table.Rematch(0).state) == ["human", "bot"]


def test_an_invite_can_be_checked_with_no_seat_taken_and_shows_a_stranger_no_deal(api):
    ana, bo = Person(api), Person(api, "Bo")
    table = ana.create(seats=[{}, OPEN, OPEN])
    check = {"invite_code": table.created.invite_code, "validate_only": True}
    for reply, seat in ((api.JoinMatch(**check), 1), (bo.JoinMatch(seat=2, **check), 2)):
        assert (reply.match_id, reply.seat, reply.seat_token) == (table.id, seat, "")
        assert reply.state.seats[0].name == "Ana" and not reply.state.position.HasField("seat")
    assert table.state().version == 1 and not bo.matches()
    for fields, reason in (({"seat": 0}, "SEAT_TAKEN"), ({"seat": 3}, "BAD_REQUEST"), ({"name": "\0"}, "BAD_REQUEST")):
        with refused(reason):
            api.JoinMatch(**check, **fields)
    table.join(), table.join()
    own = ana.JoinMatch(**check)
    assert (own.seat, own.seat_token, own.state.position) == (0, ana.token, table.state(0).position)
    for token in ("", bo.token, table.tokens[1]):
        with refused("MATCH_FULL"):
            api.JoinMatch(token, **check)
    table.Resign(0), table.Resign(1)
    with refused("MATCH_OVER"):
        bo.JoinMatch(**check)


def test_checking_an_invite_refuses_whom_joining_would(clocked, monkeypatch):
    monkeypatch.setattr(open_matches, "MAX_OPEN_MATCHES", 1)
    busy, deleted = Person(clocked), Person(clocked)
    busy.create(), deleted.DeletePlayer()
    code = clocked.create(seats=[{}, OPEN]).created.invite_code
    for person, reason in ((busy, "TOO_MANY_MATCHES"), (deleted, "TOKEN_WRONG")):
        with refused(reason):
            person.JoinMatch(invite_code=code, validate_only=True)
    guesses = [
        outcome(lambda: clocked.JoinMatch(invite_code="0000-0000-0000", validate_only=True))
        for _ in range(WRONG_INVITES_A_MINUTE + 5)
    ]
    assert guesses[0] == "INVITE_NOT_FOUND" and "RATE_LIMITED" in guesses


def test_a_challenge_says_when_it_lapses_and_only_its_player_can_check_it(api):
    ana, bo = Person(api), Person(api)
    table = ana.create(seats=[{}, {"invited_player_id": bo.id}], ttl={"seconds": 600})
    lapses_at = ana.matches()[0].created_at.ToMilliseconds() + 300_000
    reply = table.JoinMatch(bo.token, validate_only=True)
    assert (reply.seat, reply.seat_token, reply.state.offer_deadline.ToMilliseconds()) == (1, "", lapses_at)
    assert table.created.state.offer_deadline == table.state().offer_deadline == reply.state.offer_deadline
    with refused("NOT_PERMITTED"):
        table.JoinMatch(Person(api).token, validate_only=True)
    assert not table.JoinMatch(bo.token).state.HasField("offer_deadline")
    assert not api.create(seats=[{}, OPEN]).state().HasField("offer_deadline")
