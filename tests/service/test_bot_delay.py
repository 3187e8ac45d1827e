import pytest

from cardtable.ai.bots import longest_think_ms
from cardtable.client import Client
from cardtable.v1.seat_pb2 import Bot
from tests.support.servers import bot, refused


def ms_to_answer(table):
    """By the server's clock, from the making of a match in which a bot leads. No slow machine makes it less."""
    reply = table.GetState(after_version=1, wait_for_change=True)
    return reply.state.server_time.ToMilliseconds() - table.created.state.expires_at.ToMilliseconds() + 86_400_000


@pytest.mark.parametrize("other", [{}, bot()], ids=["a-person", "a-bot"])
@pytest.mark.parametrize("ms", [300, 1400])
def test_a_bot_waits_as_long_as_it_is_told(server, other, ms):
    delay = {"seconds": ms // 1000, "nanos": ms % 1000 * 1_000_000}
    table = server.api.create(seats=[bot(), other], bot_delay=delay)
    assert table.created.state.bot_delay.ToMilliseconds() == ms
    assert ms_to_answer(table) >= ms - 100  # the match was stored a moment after its turn began
    table.DeleteMatch("owner")


def test_a_long_wait_is_a_time_in_the_store_which_a_change_of_seats_does_not_move(clocked, clock):
    table = clocked.create(seats=[bot(), {}], bot_delay={"seconds": 60})
    sooner = clocked.create(seats=[bot(), {}], bot_delay={"seconds": 30})
    clock.advance(30)
    assert sooner.state(after_version=1, wait_for_change=True).version > 1
    assert table.SetSeat("owner", seat=1, occupant={"name": "Late"}).state.version == 2
    clock.advance(30)
    assert table.state(after_version=2, wait_for_change=True).version == 3


def test_by_default_a_forced_move_takes_as_long_as_any_other_could(local_server):
    table = local_server.api.create("binoklis", options={"hand_size": 6, "target": 10_000}, seed=1)
    while (state := table.state()).position.stock_size or sum(state.position.hand_sizes) > 1:
        table.move()
    seated = table.SetSeat("owner", seat=state.position.to_move, occupant=bot("expert")).state
    answered = table.state(after_version=seated.version, wait_for_change=True)
    assert not answered.HasField("bot_delay")
    assert answered.server_time.ToMilliseconds() - state.server_time.ToMilliseconds() >= longest_think_ms("expert") - 2


def test_no_delay_can_be_asked_for_and_a_rematch_keeps_it(local_server):
    with Client(local_server.address) as client:
        me = client.create_match("tabinet", ["Me", Bot(name="hard")], bot_delay=0).seats[0]
        me.resign()
        state = me.rematch().state()
    assert state.HasField("bot_delay") and state.bot_delay.ToMilliseconds() == 0


def test_a_delay_out_of_range_is_refused(local_server):
    for delay in ({"seconds": 601}, {"seconds": -1}, {"nanos": -1}):
        with refused("OVER_LIMIT", "bot_delay must be from 0 to 600 seconds"):
            local_server.api.create(bot_delay=delay)
    with refused("BAD_REQUEST", "expire before a bot moved"):
        local_server.api.create(bot_delay={"seconds": 10}, ttl={"seconds": 5})
