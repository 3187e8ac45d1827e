"""Banks of time, and the settings that let a result be trusted."""

import pytest

from cardtable.v1 import event_pb2
from cardtable.v1.match_pb2 import ON_TIMEOUT_AUTOPILOT, ON_TIMEOUT_FORFEIT
from tests.support.processes import eventually
from tests.support.servers import ADMIN_KEY, bot, refused

DAY = 86_400


def clock_of(initial, increment=0):
    return {"clock": {"initial": {"seconds": initial}, "increment": {"seconds": increment}}}


def banks(table):
    return [left.ToMilliseconds() / 1000 for left in table.state().time_left]


def lay_down(table):
    seat = table.state().position.to_move
    table.move(table.state(seat).position.hand[0])


def test_a_bank_runs_only_on_its_own_turn_and_gains_the_increment(clocked, clock):
    table = clocked.create(**clock_of(60, 5), on_timeout=ON_TIMEOUT_FORFEIT)
    clock.advance(20)
    assert banks(table) == [40, 60]
    lay_down(table)
    clock.advance(7.5)
    state = table.state()
    assert (
        banks(table) == [45, 52.5]
        and state.turn_deadline.ToMilliseconds() - state.server_time.ToMilliseconds() == 52_500
    )
    clock.advance(52.5)
    result = eventually(lambda: table.state().result.exits, "the flag to fall")
    assert (result[0].side, result[0].cause, banks(table)) == (1, event_pb2.EXIT_CAUSE_TIMED_OUT, [45, 0])


def test_with_a_turn_timeout_whichever_runs_out_first_counts(clocked, clock):
    table = clocked.create(**clock_of(100), turn_timeout={"seconds": 70}, timeout_bot={"name": "random"}, seed=1)
    clock.advance(70)
    eventually(lambda: table.state().seats[0].moves_by_bot, "the turn to run out")
    while table.state().position.to_move != 0:
        lay_down(table)
    state = table.state()
    assert state.turn_deadline.seconds - state.server_time.seconds == 30


def test_a_bank_stops_on_autopilot_and_in_an_outage(clocked, clock):
    table = clocked.create(seats=[{}, bot()], **clock_of(60))
    clock.advance(10)
    table.SetAutopilot(0, expected_version=1, bot={})
    clock.advance(500)
    table.SetAutopilot(0, expected_version=2)
    assert banks(table)[0] == 50
    clock.stall(300)
    table.MakeMove(0, expected_version=3, notation="refuse")  # before any sweep has seen the outage
    assert banks(table)[0] == 50


def test_a_match_by_correspondence_does_not_expire_under_its_clock(clocked, clock):
    table = clocked.create(**clock_of(10 * DAY, DAY))
    clock.advance(9 * DAY)
    lay_down(table)
    assert banks(table) == [2 * DAY, 10 * DAY]


def test_an_empty_bank_times_out_over_every_protocol(api):
    table = api.create(
        clock={"initial": {"nanos": 200_000_000}}, on_timeout=ON_TIMEOUT_AUTOPILOT, timeout_bot={"name": "easy"}
    )
    state = table.state(after_version=1, wait_for_change=True)
    assert (state.seats[0].bot.name, state.timeout_bot.name) == ("easy", "easy") and state.seats[0].moves_by_bot


@pytest.mark.parametrize(
    ("fields", "reason", "words"),
    [
        ({"clock": {"increment": {"seconds": 5}}}, "BAD_REQUEST", "initial"),
        (clock_of(61 * DAY), "OVER_LIMIT", "clock.initial"),
        (clock_of(60, -1), "OVER_LIMIT", "clock.increment"),
        ({"timeout_bot": {"name": "nobody"}}, "BAD_BOT", "level1"),
        (clock_of(60) | {"on_timeout": ON_TIMEOUT_AUTOPILOT, "disable_autopilot": True}, "BAD_REQUEST", "cannot go"),
    ],
)
def test_settings_that_cannot_work_are_refused(local_server, fields, reason, words):
    with refused(reason, words):
        local_server.api.create(**fields)


def test_autopilot_and_rematches_can_be_disabled(api):
    table = api.create(disable_autopilot=True, disable_rematch=True)
    with refused("AUTOPILOT_DISABLED"):
        table.SetAutopilot(0, expected_version=1, bot={"name": "expert"})
    table.Resign(0)
    for who in (0, "owner"):
        with refused("REMATCH_DISABLED"):
            table.Rematch(who)


def test_a_summary_counts_every_move_that_a_bot_made_for_a_person(clocked, clock):
    table = clocked.create(seats=[{}, {}], options={"target": 11}, bot_delay={}, disable_rematch=True)
    table.SetSeat("owner", seat=0, occupant=bot())
    table.state(1, wait_for_turn=True)
    table.tokens[0] = table.SetSeat("owner", seat=0).seat_token
    table.SetAutopilot(1, expected_version=1, bot={"name": "greedy"})
    table.play_out()
    moves = table.GetRecord().record.moves
    by_bot = [sum(move.seat == seat and move.by != event_pb2.MOVED_BY_HUMAN for move in moves) for seat in (0, 1)]
    clock.advance(1)
    [summary] = clocked.ListMatches(key=ADMIN_KEY).matches
    assert [seat.moves_by_bot for seat in summary.seats] == by_bot and all(by_bot) and summary.disable_rematch


def test_a_clock_that_starts_when_the_cuts_are_missed_keeps_its_match(clocked, clock):
    table = clocked.create(**clock_of(10 * DAY), fair_shuffle=True)
    watch = table.WatchMatch()
    next(watch)
    clock.advance(11)
    next(reply for reply in watch if reply.state.HasField("turn_deadline"))
    clock.advance(9 * DAY)
    assert banks(table)[1] == 10 * DAY
