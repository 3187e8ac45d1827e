"""An undo plays one deal again, and leaves nothing in its player's way."""

import asyncio
import random

import pytest

from cardtable.engine import Match
from cardtable.service.live import open_matches
from cardtable.service.overload.offload import Offloader
from cardtable.service.stores.local.store import LocalStore
from cardtable.tools.bench.abuses import long_record
from cardtable.v1.event_pb2 import MOVED_BY_HUMAN
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.v1.player_service_pb2 import NOTICE_KIND_YOUR_TURN
from cardtable.wire.limits import MAX_OPEN_MATCHES
from cardtable.wire.records import decisions
from tests.support.clock import serve_on
from tests.support.players import Person
from tests.support.processes import eventually
from tests.support.records import replay
from tests.support.servers import ADMIN_KEY, Table, bot, kinds, outcome, refused

QUICK = {"bot_delay": {}, "seats": [{}, bot("greedy")]}


def undo(table, who=0):
    return Table(table.api, table.ForkMatch(who))


def move_and_wait(table, rng=random):
    state = table.state(0, wait_for_turn=True)
    move = rng.choice(state.legal_moves)
    return state, table.MakeMove(0, expected_version=state.version, move=move, wait_for_turn=True).state


@pytest.mark.parametrize(("game", "target"), [("binoklis", 600), ("tabinet", 31)])
def test_an_undo_at_any_point_has_the_position_events_and_record_of_its_source(server, game, target):
    rng, options = random.Random(1), {"target": target} | ({"exact_target": False} if game == "tabinet" else {})
    table = server.api.create(game, options=options, seed=1, bot_seed=1, **QUICK)
    choice, after = None, table.state()
    while after.status != STATUS_FINISHED:
        before, after = move_and_wait(table, rng)
        choice = before if len(before.legal_moves) > 1 else choice
        fork = undo(table)
        again, events = fork.GetState(0, after_version=0), table.GetState(0, after_version=0).events
        assert (again.state.position, again.state.version) == (choice.position, choice.version)
        assert again.state.seats == choice.seats
        assert list(again.events) == [event for event in events if event.version <= choice.version]
    assert after.position.deal_number > 1
    fork.play_out()
    own, source = fork.GetRecord().record, table.GetRecord().record
    kept = sum(move.version <= choice.version for move in source.moves)
    assert replay(own).result and own.moves[:kept] == source.moves[:kept]


def test_an_undo_within_the_deal_does_not_reach_into_an_earlier_one(api):
    ana, rng = Person(api), random.Random(1)
    table = ana.create(options={"target": 501}, **QUICK)
    with refused("BAD_REQUEST", "nothing to undo"):
        table.ForkMatch(0, within_deal=True)
    while (state := move_and_wait(table, rng)[1]).position.deal_number == 1:
        pass
    with refused("EARLIER_DEAL"):
        table.ForkMatch(0, within_deal=True)
    [listed] = ana.matches()
    assert (listed.match_id, listed.version, listed.stacked) == (table.id, state.version, False)
    with refused("BAD_REQUEST", "for an undo"):
        table.ForkMatch(0, within_deal=True, after_moves=1)
    assert undo(table).state().position.deal_number == 1
    move_and_wait(table, rng)
    assert Table(api, table.ForkMatch(0, within_deal=True)).state(0).position == state.position


def test_an_undo_keeps_the_cards_of_a_fair_shuffle_and_not_its_secret(server):
    table = server.api.create(fair_shuffle=True, **QUICK)
    table.Cut(0, cut=b"cut")
    before, _ = move_and_wait(table)
    fork = undo(table)
    assert fork.state(0).position == before.position and not fork.state().shuffle_commitment
    fork.Resign(0)
    record = fork.GetRecord().record
    assert replay(record).result and not record.HasField("shuffle")


def test_an_undo_reaches_back_past_deals_that_a_bot_played(server):
    record = long_record()
    for number, move in enumerate(record.moves):
        move.by = MOVED_BY_HUMAN if number < 100 else "MOVED_BY_AUTOPILOT"
    table = Table(server.api, server.api.ForkMatch(record=record, after_moves=600, seats=[{}, bot(), bot()]))
    *_, choice = (decision for decision in decisions(record, 0) if decision.number < 100)
    state = undo(table).state(0)
    assert (tuple(state.position.hand), state.version) == (choice.position.hand, choice.number + 1)
    assert [seat.moves_by_bot for seat in state.seats] == [0, 0, 0]


def test_an_undo_in_a_long_match_plays_and_reads_only_a_deal_or_so(clocked, monkeypatch):
    seats = [{}, bot("random"), bot("random")]
    table = Table(clocked, clocked.ForkMatch(record=long_record(), after_moves=5578, seats=seats))
    plays, real_play = [], Match.play
    monkeypatch.setattr(Match, "play", lambda match, move: plays.append(move) or real_play(match, move))
    assert undo(table).state().version > 5570 and 0 < len(plays) < 3 * 50


def test_undoing_again_and_again_leaves_the_player_one_match_and_room_for_more(server):
    ana = Person(server.api)
    kept = ana.create(**QUICK)
    move_and_wait(kept), undo(kept, ana.token), move_and_wait(kept)  # she went back to it, so it stays
    table = first = ana.create(**QUICK)
    for _ in range(MAX_OPEN_MATCHES + 20):
        move_and_wait(table)
        source, table = table, undo(table, ana.token)
    listed = {summary.match_id for summary in ana.matches()}
    assert len(listed) == 3 and {kept.id, table.id} < listed
    notices = ana.WatchPlayer()
    assert {each.match.match_id for each in next(notices).notices if each.kind == NOTICE_KIND_YOUR_TURN} == listed
    notices.cancel()
    assert (outcome(first.state), outcome(source.state)) == ("MATCH_NOT_FOUND", "OK") and ana.create().id


def test_a_source_that_is_played_on_just_as_it_is_cleared_away_stays(stack, monkeypatch):
    monkeypatch.setattr(open_matches, "MAX_OPEN_MATCHES", 2)
    ana = Person(stack.enter_context(serve_on(store := LocalStore())))
    source, delete = ana.create(**QUICK), store.delete

    async def after_a_move(*arguments):
        await asyncio.to_thread(move_and_wait, source)
        return await delete(*arguments)

    move_and_wait(source), undo(source)
    monkeypatch.setattr(store, "delete", after_a_move)
    assert (outcome(ana.create), outcome(source.state), len(ana.matches())) == ("TOO_MANY_MATCHES", "OK", 2)


def test_a_source_stays_listed_if_its_time_is_running_or_someone_else_is_seated(local_server):
    ana, bo = Person(local_server.api), Person(local_server.api)
    timed, shared = ana.create(turn_timeout={"seconds": 600}, **QUICK), ana.create(**QUICK)
    for table in (timed, shared):
        move_and_wait(table), undo(table)
    shared.SetSeat("", key=ADMIN_KEY, seat=1, occupant={"player_id": bo.id, "bind": True})
    assert len(ana.matches()) == 4 and [summary.match_id for summary in bo.matches()] == [shared.id]


def test_an_undo_of_a_match_between_people_tells_nothing_of_who_sat_where(local_server):
    table = local_server.api.create(seats=[{}, {"open": True}])
    table.join(name="Bo"), table.move(), table.move(), table.Resign(1)
    assert "seat_changed" not in kinds(undo(table).GetState(0, after_version=0).events)


def test_a_match_that_has_gone_is_undone_from_the_players_own_copy(server):
    ana = Person(server.api)
    table = ana.create(**QUICK)
    before, _ = move_and_wait(table)
    table.Resign(0), table.DeleteMatch("owner")
    eventually(lambda: ana.matches(status=STATUS_FINISHED), "her history to have it")
    assert undo(table, ana.token).state(0).position == before.position


async def test_one_who_undoes_without_pause_is_made_to_rest_and_another_is_not():
    offloader = Offloader()
    hogs = [asyncio.create_task(offloader.pace_fork("address", "hog")) for _ in range(30)]
    other = asyncio.create_task(offloader.pace_fork("address", "other"))
    await asyncio.sleep(0)
    assert other.done() and hogs[0].done() and not hogs[-1].done()
    await asyncio.gather(*hogs)
    offloader.close()


async def test_many_who_each_fork_once_are_made_to_rest_too():
    offloader = Offloader()
    forks = [asyncio.create_task(offloader.pace_fork("address", str(asker))) for asker in range(40)]
    await asyncio.sleep(0)
    assert forks[0].done() and not forks[-1].done()
    await asyncio.gather(*forks)
    offloader.close()


async def test_long_work_gives_way_to_other_work_of_the_same_tenant_and_to_the_loop():
    offloader, others_done = Offloader(), False

    def endless():
        while not others_done:
            yield None
        return "long"

    def short():
        yield from range(20_000)
        return "short"

    hogs = [asyncio.create_task(offloader.run_in_slices("address", endless())) for _ in range(8)]
    await asyncio.sleep(0.1)
    assert await offloader.run_in_slices("address", short()) == "short"
    assert await offloader.run("another address", lambda: "queued") == "queued"
    others_done = True
    assert await asyncio.gather(*hogs) == ["long"] * 8
    offloader.close()
