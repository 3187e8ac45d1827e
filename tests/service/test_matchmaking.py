import asyncio
import itertools
import random
import threading
import uuid

import pytest

from cardtable.ai import choose_move
from cardtable.ai.bots import Effort
from cardtable.client import AsyncClient
from cardtable.service.live import turns
from cardtable.service.players import fair_play, pairing, ratings
from cardtable.service.players.directory import Directory
from cardtable.service.players.pairing import choose_table
from cardtable.service.players.stored_pb2 import Skill, Ticket
from cardtable.service.stores.local.store import LocalStore
from cardtable.v1.match_pb2 import STATUS_WAITING
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_RESERVED
from cardtable.wire.errors import ServiceError
from tests.support.clock import serve_on
from tests.support.players import Person, found_match, make_a_regular, rated_table, really_play, table_of
from tests.support.processes import eventually
from tests.support.servers import ADMIN_KEY, bot, refused

NOW = {"bot_after": {}}


def test_two_strangers_meet_and_the_result_moves_their_ratings(api):
    ana, bo = Person(api), Person(api, "Bo")
    table = rated_table([ana, bo], "Tablić")
    state = table.state(ana.token)
    assert (state.rated, state.pool, state.stacked, len(state.time_left)) == (True, "tablic/2", False, 2)
    assert state.shuffle_commitment and {seat.player_id for seat in state.seats} == {ana.id, bo.id}
    mover = state.position.to_move
    with refused("HINTS_DISABLED", "rated"):
        table.SuggestMove(mover)
    with refused("AUTOPILOT_DISABLED"):
        table.SetAutopilot(mover, expected_version=state.version, bot={})
    with refused("NOT_PERMITTED", "rated"):
        api.SetSeat(key=ADMIN_KEY, match_id=table.id, seat=0, occupant=bot())
    table.move()
    with refused("DEAL_IN_PLAY"):
        table.ForkMatch(mover, after_moves=1)
    really_play(table).Resign(bo.token)
    won, lost = ana.result_of(table.id).rating_change, bo.result_of(table.id).rating_change
    assert won == -lost > 30
    assert (ana.rating().rating, ana.rating().wins, bo.rating().matches, bo.rating().wins) == (1000 + won, 1, 1, 0)
    assert ana.rating().provisional and ana.id not in str(ana.GetLeaderboard(pool="tablic/2"))


@pytest.mark.parametrize(("count", "fields"), [(3, {"players": 3}), (4, {"players": 4}), (4, {"partnerships": True})])
def test_every_table_shape_is_filled_through_two_instances(redis_pair, count, fields):
    people = [Person(redis_pair[number % 2].api) for number in range(count)]
    state = rated_table(people, "binoklis", **fields).state()
    assert len(state.seats) == count and len(state.position.totals) == (2 if "partnerships" in fields else count)


def test_a_resend_gets_the_same_match_and_nobody_meets_themselves(server):
    ana, bo, request = Person(server.api), Person(server.api), {"request_id": str(uuid.uuid4())}
    first = ana.find("pinochle")
    assert next(first).waiting == 1
    second, resent = ana.find("pinochle", **request), ana.find("pinochle", **request)
    with refused("TICKET_REPLACED"):
        list(first)
    assert next(second).waiting == next(resent).waiting == 1
    second.cancel()
    match_id = found_match(bo.find("pinochle"))
    assert found_match(resent) == found_match(ana.find("pinochle", **request)) == match_id
    assert [summary.match_id for summary in ana.matches()] == [match_id]


def test_ending_the_call_leaves_the_queue_and_bots_come_only_to_those_who_ask(clocked, clock):
    leaver, patient, hasty = (Person(clocked) for _ in range(3))
    gone, waits = leaver.find(players=4), patient.find(players=4)
    next(gone), gone.cancel()
    fills = hasty.find(players=4, bot_after={"seconds": 30})
    eventually(lambda: next(fills).waiting == 2, "one to leave")
    clock.advance(30)
    seats = hasty.GetState(match_id=found_match(fills)).state.seats
    assert (
        sorted((seat.control == CONTROL_BOT, seat.bot.name) for seat in seats) == [(False, "")] + [(True, "level4")] * 3
    )
    assert not next(reply for reply in waits if reply.waited.seconds >= 30).match_id
    assert not leaver.matches() and not patient.matches()
    waits.cancel()


def test_near_ratings_come_first_and_the_window_widens():
    def ticket(rating, queued_at=0):
        return Ticket(skill=Skill(rating=rating), queued_at=queued_at)

    own, near, far = ticket(1000), ticket(1060), ticket(1500)
    assert choose_table(own, [far, ticket(910), near], 2, 0) == [own, near]
    assert [choose_table(own, [far], 2, now) for now in (0, 15_000, 16_000)] == [None, None, [own, far]]
    assert choose_table(ticket(1000, 16_000), [far], 2, 16_000)


def test_bad_requests_name_the_choices(api):
    ana = Person(api)
    for fields, reason, words in (
        ({"preset": "poker"}, "BAD_RULES", "binoklis, tabinet"),
        ({"players": 5}, "BAD_REQUEST", "tabinet/2x2"),
        ({"players": 2, "partnerships": True}, "BAD_RULES", "need 4"),
        ({"bot_after": {"seconds": -1}}, "OVER_LIMIT", "bot_after"),
    ):
        with refused(reason, words):
            list(ana.find(**fields))
    with refused("BAD_REQUEST", "tablic/2"):
        ana.GetLeaderboard(pool="tablic")
    assert "binoklis/2x2" in api.ListGames().pools


def test_leaving_loses_even_with_a_partner_who_goes_on_to_win(server):
    people = [Person(server.api) for _ in range(4)]
    table = really_play(rated_table(people, partnerships=True))
    by_seat = {table.state(person.token).position.seat: person for person in people}
    for seat in (0, 1, 3):
        table.Resign(seat)
    assert list(table.state().result.winners) == [0, 2]
    assert [by_seat[seat].result_of(table.id).rating_change > 0 for seat in range(4)] == [False, False, True, False]


def test_only_a_match_that_the_server_made_and_its_rematches_are_rated(clocked, clock):
    ana, bo = Person(clocked), Person(clocked)
    friendly = ana.create(seats=[{}, {"open": True}], labels={"rated": "true"})
    bo.JoinMatch(invite_code=friendly.created.invite_code)
    friendly.Resign(bo.token)
    assert not [friendly.Rematch(person.token).state.rated for person in (ana, bo)][1]
    first = rated_table([ana, bo])
    really_play(first).Resign(bo.token)
    fork = first.ForkMatch(ana.token, after_moves=0)
    ana.Resign(match_id=fork.match_id)
    ana.result_of(first.id), bo.result_of(first.id)

    offer = first.Rematch(ana.token)
    clock.advance(61)  # an offer lapses, so that nobody who has gone can be made to lose on time
    eventually(lambda: not first.state().rematch_offers, "the offer to lapse")
    state = first.Rematch(bo.token).state
    assert state.status == STATUS_WAITING and CONTROL_RESERVED in [seat.control for seat in state.seats]
    assert first.Rematch(ana.token).state.rated
    for person in (ana, bo):
        person.Cut(match_id=offer.match_id, cut=b"cut")
    ana.Resign(match_id=offer.match_id)
    assert -ana.result_of(offer.match_id).rating_change > ana.result_of(first.id).rating_change
    assert (ana.rating().matches, ana.rating().wins) == (2, 1)


def test_a_player_has_few_rated_matches_at_once(server):
    ana = Person(server.api)
    matches = [found_match(ana.find("binoklis", players=3, **NOW)) for _ in range(3)]
    with refused("TOO_MANY_MATCHES", "3 of them rated"):
        list(ana.find("binoklis", **NOW))
    for match_id in matches:
        ana.Resign(match_id=match_id)


def test_at_four_seats_only_the_winner_gains(server):
    people = [Person(server.api) for _ in range(4)]
    table = really_play(rated_table(people, "tablic", players=4))
    for seat in range(3):
        table.Resign(seat)
    changes = {person.token: person.result_of(table.id).rating_change for person in people}
    lost, *others, won = (changes[table.tokens[seat]] for seat in range(4))
    assert others == [lost] * 2 and lost < 0 and won == pytest.approx(-3 * lost, abs=2)


def test_a_rated_bot_thinks_in_full_while_the_others_think_less(stack, monkeypatch):
    thoughts, real_move = [], turns.move_of

    def noting(position, name, seed, stop, effort=Effort.FULL):
        thoughts.append((position.rules.game, effort, threading.current_thread().name.partition("_")[0]))
        return real_move(position, name, seed, stop, effort)

    monkeypatch.setattr(turns, "move_of", noting)
    monkeypatch.setattr(turns, "_WAIT_FOR_LEAST_EFFORT", -1)  # as under the heaviest load
    api = stack.enter_context(serve_on(LocalStore()))
    rated = rated_table([ana := Person(api)], bot_after={})
    for table, token in ((rated, ana.token), (api.create("binoklis", [{}, bot("hard")]), 0)):
        for _ in range(3):
            state = table.state(token, wait_for_turn=True)
            table.MakeMove(token, expected_version=state.version, move=state.legal_moves[0], wait_for_turn=True)
    assert {(effort, lane) for game, effort, lane in thoughts if game == "tabinet"} == {(Effort.FULL, "rated")}
    assert {effort for game, effort, _ in thoughts if game == "binoklis"} == {Effort.LEAST}


def test_a_match_that_is_found_as_the_database_goes_away_is_listed_once_it_is_back(stack, monkeypatch):
    async def away(*_, **__):
        raise ServiceError("STORE_UNAVAILABLE", "the database is away")

    api = stack.enter_context(serve_on(LocalStore()))
    people = [Person(api), Person(api)]
    with monkeypatch.context() as outage:
        outage.setattr(Directory, "list_match", away)
        table = rated_table(people)
        assert not any(person.matches() for person in people)
    eventually(lambda: all(person.matches() for person in people), "the match to be listed")
    assert [summary.match_id for person in people for summary in person.matches()] == [table.id] * 2


def test_a_load_tests_guests_meet_no_real_player_and_reach_no_leaderboard(stack, monkeypatch):
    monkeypatch.setattr(ratings, "SURE_DEVIATION", 1000)
    monkeypatch.setattr(ratings, "OPPONENTS_FOR_A_RANK", 1)
    api = stack.enter_context(serve_on(LocalStore()))
    real, synthetic = [Person(api), Person(api)], [Person(api, synthetic=True), Person(api, synthetic=True)]
    waiting = [real[0].find(), synthetic[0].find()]
    assert [next(stream).waiting for stream in waiting] == [1, 1]
    for (first, second), stream in zip((real, synthetic), waiting, strict=True):
        match_id = found_match(second.find())
        assert found_match(stream) == match_id
        for person in (first, second):
            person.Cut(match_id=match_id, cut=b"cut")
        really_play(table_of([first, second], match_id)).Resign(first.token)
        first.result_of(match_id), second.result_of(match_id)
    eventually(lambda: len(api.GetLeaderboard(pool="tabinet/2").entries) >= 2, "the board")
    assert {each.player.id for each in api.GetLeaderboard(pool="tabinet/2").entries} == {each.id for each in real}


def test_the_leaderboard_has_the_sure_ratings_in_order_and_in_pages(serve, tmp_path):
    api = serve("--database", database := tmp_path / "players.sqlite").api
    people = [Person(api, f"P{number}") for number in range(4)]
    for number, person in enumerate(people):
        make_a_regular(database, person, 1000 + number)
    (table := really_play(rated_table(people[:2]))).Resign(people[1].token)
    assert people[0].result_of(table.id) and [person.rating().rank for person in people] == [1, 4, 3, 2]
    newcomer = Person(api)
    eventually(lambda: len(api.GetLeaderboard(pool="tabinet/2").entries) == 4, "the board")
    board = api.GetLeaderboard(pool="tabinet/2").entries
    shown = [entry.player.ratings[0].rating for entry in board]
    assert [entry.rank for entry in board] == [1, 2, 3, 4] and shown == sorted(shown, reverse=True)
    first = api.GetLeaderboard(pool="tabinet/2", page_size=3)
    second = api.GetLeaderboard(pool="tabinet/2", page_size=3, page_token=first.next_page_token)
    assert [*first.entries, *second.entries] == list(board) and not second.next_page_token
    for player_id, rank in ((board[2].player.id, 3), (newcomer.id, 1)):
        assert api.GetLeaderboard(pool="tabinet/2", page_size=1, around_player_id=player_id).entries[0].rank == rank
    api.DeletePlayer(key=ADMIN_KEY, player_id=board[0].player.id)
    left = api.GetLeaderboard(pool="tabinet/2").entries
    assert [entry.player.id for entry in left] == [entry.player.id for entry in board[1:]]


async def test_players_of_known_strength_end_up_in_order(stack, monkeypatch, long):
    """Each has its moves chosen by a level. The cards are not seeded, so the levels are far apart."""
    levels, rounds = (("level1", "level5", "level7", "level9"), 60) if long else (("random", "level7"), 6)
    monkeypatch.setattr(fair_play, "_WORTH_OF_A_REPEAT", 1)  # there are so few of them
    monkeypatch.setattr(pairing, "_FIRST_WINDOW", 10_000)  # or most of the time would go on waiting for it to widen
    api = stack.enter_context(serve_on(LocalStore()))

    async def play(player, level):
        match = await player.find_match("tablic")
        async for _ in match.turns():
            await match.play(choose_move(await match.position(), level))

    async with AsyncClient(api.address) as client:
        players = [await client.create_player(level) for level in levels]
        for _ in range(rounds):
            await asyncio.gather(
                *itertools.starmap(play, random.sample([*zip(players, levels, strict=True)], len(levels)))
            )
        for player in players:
            while sum(each.matches for each in (await player.get_player()).ratings) < rounds:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
        found = [(await player.get_player()).ratings[0].rating for player in players]
    print(dict(zip(levels, found, strict=True)))
    assert found == sorted(set(found))


def test_resigning_frees_a_place_although_the_others_play_on(server):
    ana = Person(server.api)
    for _ in range(4):
        table = rated_table([ana, Person(server.api), Person(server.api)], "tablic", players=3)
        assert not table.Resign(ana.token).state.HasField("result")


async def test_the_client_keeps_its_own_cuts_and_cuts_for_a_rematch(local_server):
    async with AsyncClient(local_server.address) as client:
        match = await (await client.create_player()).find_match("pinochle", bot_after=0)
        for _ in range(2):
            seat = (await match.resign()).state.position.seat
            shuffle = (await match.record()).shuffle
            assert await match.own_cut() == (shuffle.commitment, shuffle.cuts[seat])
            match = await match.rematch()
