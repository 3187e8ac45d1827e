from cardtable.service.live.turns import SWEEP_SECONDS
from cardtable.service.stores.base import LEASE_MS, TIME_TO_RESEND_MS
from cardtable.v1 import event_pb2, match_pb2, seat_pb2
from tests.support.processes import eventually
from tests.support.servers import bot, kinds, refused

SHORT = {"nanos": 300_000_000}


def test_on_timeout_a_bot_makes_that_one_move_and_not_before_the_deadline(clocked, clock):
    table = clocked.create("binoklis", turn_timeout={"seconds": 60})
    sooner = clocked.create("binoklis", turn_timeout={"seconds": 59})
    clock.advance(59)
    sooner.GetState(after_version=1, wait_for_change=True)
    assert table.state().version == 1
    clock.advance(1)
    reply = table.GetState(after_version=1, wait_for_change=True)
    assert (reply.events[0].moved.by, reply.events[0].moved.seat) == (event_pb2.MOVED_BY_TIMEOUT, 0)
    assert reply.state.turn_deadline.seconds == table.created.state.turn_deadline.seconds + 60
    assert (reply.state.version, reply.state.seats[0].control) == (2, seat_pb2.CONTROL_HUMAN)


def test_on_timeout_the_seat_goes_on_autopilot_and_can_be_taken_back(clocked, clock):
    table = clocked.create("binoklis", [{}, bot()], turn_timeout=SHORT, on_timeout=match_pb2.ON_TIMEOUT_AUTOPILOT)
    clock.advance(1)
    reply = table.GetState(after_version=1, wait_for_change=True)
    assert kinds(reply.events) == ["seat_changed", "moved"]
    assert reply.events[0].seat_changed.cause == event_pb2.SEAT_CHANGE_TIMED_OUT
    assert reply.state.paused and not reply.state.HasField("turn_deadline")
    assert not table.SetAutopilot(0, expected_version=2).state.paused


def test_on_timeout_the_player_forfeits(api):
    table = api.create(turn_timeout=SHORT, on_timeout=match_pb2.ON_TIMEOUT_FORFEIT)
    assert table.state(wait_for_turn=True).result.winners == [1]


def test_only_a_new_turn_moves_the_deadline(clocked, clock):
    table = clocked.create("binoklis", turn_timeout={"seconds": 60})
    deadline = table.state().turn_deadline
    clock.advance(1)
    table.SetAutopilot(1, expected_version=1, bot={})
    table.SetAutopilot(0, expected_version=1, bot={})
    table.SetAutopilot(0, expected_version=3)
    table.tokens[0] = table.SetSeat("owner", seat=0).seat_token
    table.SetAutopilot(1, expected_version=2)
    assert table.state().turn_deadline == deadline
    assert table.move().state.turn_deadline.ToMilliseconds() > deadline.ToMilliseconds()


def test_a_turn_that_ran_out_during_a_pause_is_not_forfeited(clocked, clock):
    table = clocked.create(seats=[{}, bot()], turn_timeout={"seconds": 1}, on_timeout=match_pb2.ON_TIMEOUT_FORFEIT)
    table.SetAutopilot(0, expected_version=1, bot={})
    clock.advance(2)
    state = table.SetAutopilot(0, expected_version=2).state
    assert state.turn_deadline.ToMilliseconds() > state.server_time.ToMilliseconds()


def test_time_in_which_the_server_stood_still_is_given_back_but_no_more_than_a_turn(clocked, clock):
    table = clocked.create("binoklis", turn_timeout={"seconds": 60}, on_timeout=match_pb2.ON_TIMEOUT_FORFEIT)

    def seconds_left():
        state = table.state()
        assert not state.HasField("result")
        return (state.turn_deadline.ToMilliseconds() - state.server_time.ToMilliseconds()) / 1000

    clock.advance(50)
    clock.stall(300)
    eventually(lambda: seconds_left() == 10 + TIME_TO_RESEND_MS / 1000, "the time to be given back")
    table.move()
    clock.stall(300)
    eventually(lambda: seconds_left() == 60, "the time to be given back")
    clock.advance(60)
    assert table.state(wait_for_turn=True).result.winners == [0]


def test_the_clock_does_not_run_before_the_start(api):
    table = api.create(seats=[{}, {"open": True}], turn_timeout={"seconds": 60})
    assert not table.state().HasField("turn_deadline")
    assert table.join().state.HasField("turn_deadline")


def test_a_match_that_its_humans_have_left_expires_though_bots_go_on_moving(clocked, clock):
    table = clocked.create("binoklis", [{}, bot()], turn_timeout={"seconds": 40}, ttl={"seconds": 100})
    stream = table.WatchMatch()
    states = (message.state for message in stream if message.HasField("state"))
    for _ in range(2):
        next(state for state in states if state.HasField("turn_deadline"))
        clock.advance(40)
    last = next(state for state in states if state.HasField("turn_deadline"))
    assert last.version >= 4 and not last.HasField("result")
    clock.advance(20)
    with refused("MATCH_NOT_FOUND"):
        list(stream)


def test_a_lease_and_a_sweep_fit_in_the_three_seconds_that_a_takeover_is_promised():
    assert LEASE_MS / 1000 + SWEEP_SECONDS < 3
