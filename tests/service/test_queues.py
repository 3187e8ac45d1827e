"""Queues among strangers: those who come together, leave, never come, or are in two places at once."""

import asyncio
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import pytest

from cardtable.ai import choose_move
from cardtable.client import AsyncClient
from cardtable.engine import Match
from cardtable.engine.games import NAMED_TABLES
from cardtable.service.live.starts import Starts
from cardtable.service.players.pools import DEALS_TO_THE_TARGET, POOLS
from cardtable.service.server.pools_file import read_pools
from cardtable.v1.event_pb2 import ENDING_ABORTED
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_PLAYING, STATUS_WAITING
from cardtable.v1.seat_pb2 import CONTROL_BOT
from tests.support.players import Person, found_match, make_a_regular, rated_table, really_play
from tests.support.processes import eventually
from tests.support.servers import kinds, outcome, refusal_to_start, refused

DAY = 86400
POOLS_FILE = """
keep = ["tablic/2/quick"]

[[pool]]
name = "club"
preset = "tablic"
shape = "2"
rules = { deals = 4 }
clock = { initial = "2m", increment = "0s" }
rated = false
chat = true
"""


def waiting(person, *preset, **fields):
    stream = person.find(*preset, **fields)
    assert not next(stream).match_id
    return stream


def test_three_who_queue_a_second_apart_share_one_table_and_one_bot(clocked, clock):
    streams = []
    for _ in range(3):
        streams.append(waiting(person := Person(clocked), players=4, bot_after={"seconds": 3}))
        clock.advance(1)
    [match_id] = set(map(found_match, streams))
    assert [seat.control for seat in person.GetState(match_id=match_id).state.seats].count(CONTROL_BOT) == 1


def test_a_pairing_that_somebody_leaves_is_called_off_with_no_card_shown(api):
    ana, bo = Person(api), Person(api)
    table = rated_table([ana, bo], cut=False)
    watch = ana.WatchMatch(match_id=table.id)
    assert next(watch).state.status == STATUS_WAITING
    assert table.Resign(bo.token).state.result == table.Resign(bo.token).state.result
    [last] = [reply for reply in watch if reply.events]
    assert (last.state.status, last.state.result.reason) == (STATUS_FINISHED, ENDING_ABORTED)
    assert kinds(last.events) == ["seat_changed", "match_ended"] and not last.state.position.hand
    assert not table.GetRecord().record.decks and not list(table.ReplayMatch())
    assert [person.result_of(table.id).rating_change for person in (ana, bo)] == [0, 0]
    assert not ana.GetPlayer().player.ratings and not bo.GetPlayer(with_statistics=True).statistics
    for rpc, fields, reason in (("Rematch", {}, "NO_REMATCH"), ("Cut", {"cut": b"late"}, "MATCH_OVER")):
        with refused(reason, "called off"):
            getattr(table, rpc)(ana.token, **fields)


def test_one_who_never_comes_costs_the_other_seconds_and_not_their_place(clocked, clock):
    ana, ghost = Person(clocked), Person(clocked)
    stream = waiting(ana)
    clock.advance(40)
    match_id = found_match(ghost.find())
    ana.Cut(match_id=found_match(stream), cut=b"cut")
    clock.advance(10)
    assert ana.GetState(match_id=match_id, wait_for_turn=True).state.result.reason == ENDING_ABORTED
    assert next(ana.find()).waited.seconds == 50
    assert next(ghost.find("pinochle")).waited.seconds == 0


def test_one_who_looks_and_does_not_cut_is_dealt_in(clocked, clock):
    table = rated_table([Person(clocked), Person(clocked)], cut=False)
    clock.advance(10)
    eventually(lambda: table.state().status == STATUS_PLAYING, "the deal")


def test_one_who_keeps_leaving_waits_longer_and_longer_and_is_forgiven(clocked, clock):
    leaver, penalties = Person(clocked), []
    for wait in (0, 0, 0, 0, DAY):
        clock.advance(wait)
        match_id = found_match(leaver.find(bot_after={}))
        leaver.Resign(match_id=match_id), leaver.result_of(match_id)
        penalties.append(next(stream := leaver.find("pinochle")).penalty.seconds)
        stream.cancel()
        clock.advance(penalties[-1])
    assert penalties == [0, 30, 60, 120, 0]


def test_a_penalty_ends_inside_the_call(clocked, clock):
    leaver, other = Person(clocked), Person(clocked)
    for _ in range(2):
        leaver.Resign(match_id=(match_id := found_match(leaver.find(bot_after={})))), leaver.result_of(match_id)
    streams = [waiting(leaver), waiting(other)]
    assert next(streams[1]).waiting == 1
    clock.advance(30)
    assert len(set(map(found_match, streams))) == 1


async def test_the_client_goes_back_to_the_queue_by_itself(local_server):
    pool, leaver = "tablic/2/quick", Person(local_server.api)
    async with AsyncClient(local_server.address) as client:
        first, second = [await client.create_player() for _ in range(2)]
        finding = asyncio.create_task(first.find_match(pool=pool))
        leaver.Resign(match_id=await asyncio.to_thread(found_match, leaver.find(pool=pool)))
        match = await second.find_match(pool=pool)
        assert (await finding).match_id == match.match_id and (await match.state()).status == STATUS_PLAYING


def test_sixty_resignations_with_no_card_played_gain_nobody_anything(clocked):
    people = Person(clocked), Person(clocked)
    match_id = rated_table(people).id
    for _ in range(60):
        people[1].Resign(match_id=match_id)
        [match_id] = {person.Rematch(match_id=match_id).match_id for person in people}
        for person in people:
            person.Cut(match_id=match_id, cut=b"cut")
    eventually(lambda: people[1].GetPlayer().player.ratings and people[1].rating().matches == 60, "the results")
    assert not people[0].GetPlayer().player.ratings and people[1].rating().rating < 500
    assert not clocked.GetLeaderboard(pool="tabinet/2").entries


def test_a_rating_leaves_the_board_while_its_player_is_away_and_repeats_count_for_less(
    serve_here, clock, database_address
):
    api = serve_here(guest_ttl=3660.0 * DAY)
    ana, bo = Person(api), Person(api)
    for person in (ana, bo):
        make_a_regular(database_address, person, 1000, now=clock.now())
    changes = []
    for _ in range(2):
        (table := really_play(rated_table([ana, bo]))).Resign(bo.token)
        changes.append([person.result_of(table.id).rating_change for person in (ana, bo)])
    assert changes == [[7, -7], [4, -7]]
    clock.advance(170 * DAY)
    assert (ana.rating().rank, ana.rating().provisional) == (1, False)
    clock.advance(3 * 365 * DAY)
    eventually(lambda: not api.GetLeaderboard(pool="tabinet/2").entries, "the board to empty")
    assert (ana.rating().rank, ana.rating().provisional, ana.rating().deviation) == (0, True, 200)


@pytest.fixture(params=["at once", "only as the second match would start"])
def withdrawing(request, monkeypatch):
    async def nothing(*_):
        pass

    if request.param != "at once":
        monkeypatch.setattr(Starts, "withdraw_others", nothing)
        monkeypatch.setattr("cardtable.service.players.directory.Directory.announce", nothing)


def test_a_pairing_withdraws_an_offer_of_a_rematch(withdrawing, clocked):
    ana, bo, cy = (Person(clocked) for _ in range(3))
    (first := rated_table([ana, bo])).Resign(bo.token)
    first.Rematch(ana.token)
    rated_table([ana, cy])
    assert first.Rematch(bo.token).state.status == STATUS_WAITING
    assert list(first.state().rematch_offers) == [first.state(bo.token).position.seat]


def test_a_start_withdraws_the_other_places_and_whoever_was_to_share_one_waits_on(withdrawing, clocked):
    ana, bo, cy, di = (Person(clocked) for _ in range(4))
    (first := rated_table([ana, bo])).Resign(bo.token)
    first.Rematch(ana.token)
    place = waiting(ana, "pinochle")
    first.Rematch(bo.token)
    other = cy.find("pinochle")
    with refused("TICKET_REPLACED", "another match"):
        list(place)
    assert found_match(di.find("pinochle")) == found_match(other)


def test_two_who_queue_in_two_pools_at_once_get_one_match(redis_pair):
    for _ in range(5):
        people = [Person(server.api) for server in redis_pair]
        streams = [waiting(people[0], pool=pool) for pool in ("pinochle/2/quick", "binoklis/2/quick")]
        streams += [people[1].find(pool=pool) for pool in ("binoklis/2/quick", "pinochle/2/quick")]
        with ThreadPoolExecutor() as threads:
            ends = sorted(threads.map(lambda stream: outcome(lambda: found_match(stream)), streams[:2]))
        for stream in streams:  # the second player's other call may have come after the start, and so stands
            stream.cancel()
        assert ends == ["OK", "TICKET_REPLACED"] and len(people[0].matches()) == 1


def test_a_resend_after_its_ticket_has_lapsed_keeps_its_wait_and_is_withdrawn_by_a_start(clocked, clock):
    ana, request = Person(clocked), {"request_id": str(uuid.uuid4())}
    waiting(ana, **request).cancel()
    clock.advance(60)
    assert next(ana.find(**request)).waited.seconds == 60
    rated_table([ana], "pinochle", bot_after={})
    with refused("TICKET_REPLACED"):
        list(ana.find(**request))


def test_a_party_sits_together_whatever_the_ratings(serve_here, clock, database_address):
    api, pool = serve_here(), "tablic/2x2/quick"
    ana, bo, *others = (Person(api) for _ in range(5))
    for person, rating in ((ana, 1500), (bo, 500)):
        make_a_regular(database_address, person, rating, pool, clock.now())
    streams = [waiting(ana, pool=pool, party="our secret", bot_after={}), waiting(bo, pool=pool, party="our secret")]
    with refused("SEAT_TAKEN", "two players"):
        list(others[2].find(pool=pool, party="our secret"))
    streams += [person.find(pool=pool) for person in others[:2]]
    [match_id] = set(map(found_match, streams))
    sides = {seat.player_id: seat.side for seat in ana.GetState(match_id=match_id).state.seats}
    assert sides[ana.id] == sides[bo.id] != sides[others[0].id]
    ana.SetBlock(player_id=bo.id, blocked=True)
    streams.append(waiting(ana, pool=pool, party="our secret"))
    with refused("PLAYER_UNAVAILABLE"):
        list(bo.find(pool=pool, party="our secret"))
    for fields, words in (({"party": "short", "pool": pool}, "8 to 100"), ({"party": "our secret"}, "partnerships")):
        with refused("BAD_REQUEST", words):
            list(ana.find(**fields))


def test_the_time_until_bots_counts_down_and_includes_a_penalty(clocked, clock):
    ana = Person(clocked)
    report = next(stream := ana.find("pinochle"))
    assert not report.HasField("bot_in") and not report.awaiting_partner
    stream.cancel()
    stream = ana.find(bot_after={"seconds": 20})
    assert next(stream).bot_in.seconds == 20
    clock.advance(15)
    assert next(report for report in stream if report.waited.seconds).bot_in.seconds == 5
    clock.advance(5)
    ana.Resign(match_id=(match_id := found_match(stream))), ana.result_of(match_id)
    ana.Resign(match_id=(match_id := found_match(ana.find(bot_after={})))), ana.result_of(match_id)
    report = next(stream := ana.find(bot_after={"seconds": 20}))
    assert (report.penalty.seconds, report.bot_in.seconds) == (30, 50)
    stream.cancel()


def test_a_partys_time_until_bots_counts_from_when_both_are_there(clocked, clock):
    ana, bo, party = Person(clocked), Person(clocked), {"pool": "tablic/2x2", "party": "our secret"}
    report = next(first := ana.find(bot_after={"seconds": 10}, **party))
    assert report.awaiting_partner and not report.HasField("bot_in")
    clock.advance(60)
    next(report for report in first if report.waited.seconds)  # her ticket has been renewed
    report = next(second := bo.find(**party))
    assert not report.awaiting_partner and not report.HasField("bot_in")  # both must want bots
    assert next(second := bo.find(bot_after={"seconds": 30}, **party)).bot_in.seconds == 10
    clock.advance(9)
    later = (report for report in first if report.waited.seconds == 69 and not report.awaiting_partner)
    assert next(later).bot_in.seconds == 1
    clock.advance(1)
    assert found_match(first) == found_match(second)


def test_a_partners_coming_and_going_are_reported_at_once(redis_pair):
    ana, bo = (Person(server.api) for server in redis_pair)
    party = {"pool": "tablic/2x2", "party": ana.id}
    first = ana.find(**party)
    assert next(first).awaiting_partner
    began = time.monotonic()
    for _ in range(5):
        second = waiting(bo, **party)
        next(report for report in first if not report.awaiting_partner)
        second.cancel()
        next(report for report in first if report.awaiting_partner)
    assert time.monotonic() - began < 5  # its own looks are at least a second apart
    first.cancel()


def test_two_parties_meet_and_one_can_have_bots(api):
    people, pool = [Person(api) for _ in range(4)], "binoklis/2x2/quick"
    secrets = [people[0].id, people[1].id] * 2
    streams = [person.find(pool=pool, party=secret) for person, secret in zip(people, secrets, strict=True)]
    [match_id] = set(map(found_match, streams))
    sides = {seat.player_id: seat.side for seat in people[0].GetState(match_id=match_id).state.seats}
    assert sides[people[0].id] == sides[people[2].id]
    seats = rated_table(people[:2], pool=pool, party=secrets[0], bot_after={}).state().seats
    assert len({seat.side for seat in seats if seat.control == CONTROL_BOT}) == 1


def test_a_block_holds_in_the_queue_even_when_all_the_nearest_are_blocked(serve_here, clock, database_address):
    api = serve_here()
    crowd, ana, far = [Person(api) for _ in range(9)], Person(api), Person(api)
    make_a_regular(database_address, far, 1090, now=clock.now())
    for number, person in enumerate(crowd):
        for other in (*crowd[:number], far):
            person.SetBlock(player_id=other.id, blocked=True)
        (ana, person)[number % 2].SetBlock(player_id=(person, ana)[number % 2].id, blocked=True)
    streams = [waiting(person) for person in (*crowd, far)]
    assert next(ana.find()).match_id == found_match(streams.pop())
    crowd[1].SetBlock(player_id=crowd[0].id, blocked=False)
    assert found_match(streams[0]) == found_match(streams[1])
    for stream in streams:
        stream.cancel()


@pytest.mark.parametrize("table", NAMED_TABLES)
def test_each_table_has_a_quick_pool_of_about_a_hundred_moves_whose_levels_lie_closer(table):
    full, quick = POOLS[table], POOLS[f"{table}/quick"]

    def moves_and_deals(pool, seed):
        match, moves = Match(pool.rules, pool.players, seed=seed), 0
        while match.to_move is not None:
            match.play(choose_move(match.position(match.to_move), "level5", seed=seed))
            moves += 1
        return moves, match.deal_number

    assert 70 < fmean(moves_and_deals(quick, seed)[0] for seed in range(4)) < 140
    assert fmean(moves_and_deals(full, seed)[1] for seed in range(4)) == pytest.approx(DEALS_TO_THE_TARGET[table], 0.5)
    assert 1000 < quick.bot_ratings()["hard"] < full.bot_ratings()["hard"]


def test_an_operator_has_pools_of_their_own(serve, tmp_path):
    (path := tmp_path / "pools.toml").write_text(POOLS_FILE)
    api = serve("--pools", path).api
    games, people = api.ListGames(), [Person(api), Person(api)]
    assert list(games.pools) == [pool.name for pool in games.pool_details] == ["tablic/2/quick", "club"]
    with refused("BAD_REQUEST", "choose from tablic/2/quick, club"):
        list(people[0].find())
    state = (table := rated_table(people, pool="Club")).state()
    assert (state.pool, state.rated, state.chat, state.position.rules.tabinet.deals) == ("club", False, True, 4)
    assert (state.clock, state.turn_timeout.seconds) == (games.pool_details[1].clock, 90)
    really_play(table).Resign(0)
    eventually(lambda: people[0].GetPlayer(with_statistics=True).statistics, "the result")
    assert not people[0].matches()[0].HasField("rating_change") and not people[0].GetPlayer().player.ratings
    path.write_text(POOLS_FILE.replace("rated", "ranked"))
    assert "pool 1: 'ranked' is none of" in refusal_to_start("--pools", path)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"tablic/2/quick"', '"tablic"', "keep has 'tablic'"),
        ('"club"', '"Our Club"', "needs a name"),
        ('"tablic"\n', '"poker"\n', "no game or preset"),
        ('"tablic"\n', '"binokel"\n', "that shape"),
        ('"2"', '"5"', "shape must be"),
        ("deals = 4", "deals = 0.5", "deals must be a whole number"),
        ("deals", "dealz", "'dealz' is none of"),
        ('"2m"', "120", "initial must be text"),
        ('"2m"', '"0s"', "expected a time"),
        ("false", '"no"', "rated must be true or false"),
        ("chat = true", "keep = []", "before the first"),
        ("[[pool]]", "[pool]", "pool must be"),
        ("[[pool]]", "[[pool", "line 4"),
        ("chat = true", '[[pool]]\nname = "club"\npreset = "tablic"', "two pools"),
    ],
)
def test_a_fault_in_the_file_of_pools_is_named(tmp_path, old, new, words):
    (path := tmp_path / "pools.toml").write_text(POOLS_FILE.replace(old, new))
    with pytest.raises(ValueError, match=words):
        read_pools(path)
