import asyncio
import pickle
from datetime import UTC, datetime, timedelta

import grpc
import pytest

from cardtable.ai import choose_move
from cardtable.client import AsyncClient, AsyncMatchHandle, AsyncPlayer, CallError, Client, MatchHandle, Player
from cardtable.engine import BinoklisRules, Play, PositionError, RulesError
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.v1.seat_pb2 import Bot
from cardtable.v1.signal_pb2 import EMOTE_HELLO
from tests.support.outside import Provider
from tests.support.processes import free_port
from tests.support.records import replay
from tests.support.servers import ADMIN_KEY


@pytest.fixture
def client(local_server):
    with Client(local_server.address, api_key=f"{ADMIN_KEY}\n") as client:
        yield client


def test_the_blocking_client_has_every_method_of_the_async_one():
    for blocking, awaited in ((Client, AsyncClient), (MatchHandle, AsyncMatchHandle), (Player, AsyncPlayer)):
        assert [name for name in dir(blocking) if name[0] != "_"] == [name for name in dir(awaited) if name[0] != "_"]


def test_a_whole_life_of_a_match(client):
    began = datetime.now(UTC)
    new = client.create_match(BinoklisRules(target=100), ["A", None, Bot(name="easy")], turn_timeout=60, ttl=600.5)
    guest = client.join_match(new.invite_code, "B")
    assert (list(new.seats), guest.state().seats[1].name, guest.state().ttl.ToMilliseconds()) == ([0], "B", 600_500)
    assert guest.token not in repr(guest) and new.invite_code not in repr(new)
    assert guest.set_autopilot("greedy").state.seats[1].bot.name == "greedy"
    me = new.owner.set_seat(0, "A again")
    assert client.suggest(me.state().position, "greedy").suggestions
    for state in me.turns():
        me.play(state.legal_moves[-1])
    assert replay(me.record()).result
    [final] = client.open_match(new.match_id, new.spectator.token).watch(0)
    assert final.state.status == STATUS_FINISHED and final.events[0].version == 1
    assert new.match_id in [match.match_id for match in client.list_matches(finished_after=began)]
    again = me.rematch()
    assert guest.rematch().match_id == again.match_id
    resigned = again.resign()
    assert resigned.state.position.out == [0] and any(event.HasField("conceded") for event in resigned.events)
    new.owner.delete()
    with pytest.raises(CallError, match="no match"):
        me.refresh()


def test_a_player_plays_a_friend_from_two_devices_and_is_deleted(client):
    host, friend = client.create_player("Host"), client.create_player("Friend")
    new = host.create_match("tabinet", ["", None], clock=(600, timedelta(seconds=5)), chat=True, fair_shuffle=True)
    theirs, mine = friend.join_match(new.invite_code), client.open_player(host.token).open_match(new.match_id)
    theirs.cut(b"mine")
    state = mine.wait_for_turn().state
    assert [seat.name for seat in state.seats] == ["Host", "Friend"] and state.time_left[1].seconds == 600
    assert next(host.watch()).match.match_id == new.match_id and host.token not in repr(host)

    signals = (signal for update in theirs.watch(with_signals=True) for signal in update.signals)
    assert 1 in next(signals).presence.connected
    mine.send(EMOTE_HELLO), mine.send("Labas")
    assert (next(signals).remark.emote, next(signals).remark.text) == (EMOTE_HELLO, "Labas")
    mine.play(state.legal_moves[0]), mine.resign(), mine.rematch()
    assert next(signals).rematch.seats == [0]
    mine.withdraw_rematch()
    assert not next(signals).rematch.seats

    record = mine.record()
    assert list(mine.replay(0)) == list(client.replay(record, seat=0))
    assert mine.fork().seats[0].state().position == state.position
    assert host.fork(record, 0, ["", Bot()]).seats[0].state().seats[0].verified
    assert host.rename("Hostess").name == friend.get_player(state.seats[0].player_id).name == "Hostess"
    host.delete()
    assert [[seat.name for seat in summary.seats] for summary in friend.matches(STATUS_FINISHED)] == [["", "Friend"]]


def test_looking_before_acting(client):
    host = client.create_player("Host")
    changes = host.watch_changes()
    assert next(changes).player.name == "Host"
    new = host.create_match("tabinet", ["", None])
    assert next(reply for reply in changes if reply.ByteSize()).changed
    changes.close()
    invite = client.check_invite(new.invite_code)
    assert (invite.seat, invite.seat_token, invite.state.seats[0].name) == (1, "", "Host")
    capture = client.check_capture("7H", ["3D"], ["3D", "4H", "KC"])
    assert (capture.addable, capture.loose) == (["4H"], ["3D"])
    with pytest.raises(CallError, match="within_deal is for an undo"):
        new.seats[0].fork(0, within_deal=True)


def test_a_players_token_is_asked_for_afresh_and_cancelling_leaves_the_queue(serve):
    async def use(address, fresh_token):
        async with AsyncClient(address) as client:
            leaver, stayer, progress = await client.create_player(), client.open_player(fresh_token), asyncio.Queue()
            waits = [
                asyncio.create_task(each.find_match("tablic", 3, on_progress=progress.put_nowait))
                for each in (leaver, stayer)
            ]
            for waiting, wait in zip((2, 1), waits, strict=True):
                while (await progress.get()).waiting != waiting:
                    pass
                wait.cancel()
            return await stayer.get_player()

    with Provider() as provider:
        assert asyncio.run(use(serve(*provider.flags).address, lambda: provider.token("someone"))).id == "someone"


def test_refusals_carry_their_reason_and_a_stale_move_is_not_made(client):
    new = client.create_match("Tabinet", ["A", "B"])
    me, other_device = new.seats[0], client.open_match(new.match_id, new.seats[0].token)
    card = me.state().position.hand[0]
    other_device.play("refuse")
    with pytest.raises(CallError) as caught:
        me.play(Play(card))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.reason) == (grpc.StatusCode.ABORTED, "STALE_VERSION")
    assert [event.version for event in me.refresh().events] == [2, 2]
    assert me.play(card).state.version == 3
    with pytest.raises(RulesError, match="choose from"):
        client.create_match("poker", ["A", "B"])


def test_the_engine_and_the_client_take_each_others_positions_and_moves(client):
    me = client.create_match("binoklis", ["A", "B"], ttl=timedelta(minutes=1)).seats[0]
    assert client.suggest(me.position(), Bot(name="greedy"), seed=1) == me.suggest("greedy", seed=1)
    first = me.state()
    assert me.play(choose_move(me.position(), "easy")).state.version == 2
    with pytest.raises(CallError, match="before the last move"):
        me.play("claim", chosen_from=first)
    with pytest.raises(PositionError, match="client's handle, not a cardtable.v1"):
        choose_move(first.position)


def test_plausible_mistakes_are_told_at_once(client):
    new = client.create_match("tabinet", ["A", "B"])
    with pytest.raises(CallError, match="only a seat has turns"):
        next(new.spectator.turns())
    with pytest.raises(TypeError, match="not a .*Suggestion"):
        new.seats[0].play(new.seats[0].suggest().suggestions[0])
    with pytest.raises(TypeError, match="a list"):
        client.create_match("tabinet", "Me")


def test_an_async_client_may_be_made_before_its_event_loop(local_server):
    async def use(client):
        async with client:
            return await client.list_games()

    assert asyncio.run(use(AsyncClient(local_server.address))).games


def test_it_fails_over_to_the_next_server_and_gives_up_when_there_is_none(local_server):
    nowhere = f"127.0.0.1:{free_port()}"
    with Client([nowhere, local_server.address]) as client:
        assert client.list_games().games
    with Client(nowhere, retry_for=0.2) as client, pytest.raises(CallError) as caught:
        client.list_games()
    assert (caught.value.status, caught.value.reason) == (grpc.StatusCode.UNAVAILABLE, "")


def test_it_waits_out_a_rate_limit(serve):
    with Client(serve("--rate-limit", "20").address) as client:
        assert all(client.list_games().games for _ in range(50))


async def test_two_async_players_and_a_watcher(local_server):
    async def play(me):
        async for state in me.turns():
            await me.play(state.legal_moves[-1])

    async def watch(handle):
        return [event.version async for update in handle.watch(0) for event in update.events]

    async with AsyncClient(local_server.address) as client:
        new = await client.create_match("tabinet", ["A", "B"], seed=1)
        versions, *_ = await asyncio.gather(watch(new.spectator), *map(play, new.seats.values()))
        final = await new.spectator.state()
    assert final.HasField("result") and list(dict.fromkeys(versions)) == list(range(1, final.version + 1))
