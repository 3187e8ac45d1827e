"""Names, challenges, blocks, recent players, statistics, and a guest who signs in."""

import asyncio
import random
import time
import uuid

import pytest

from cardtable.engine import AuctionRules
from cardtable.engine.games import NAMED_RULES
from cardtable.service.outbox.relay import Relay
from cardtable.service.outbox.removal import Removal
from cardtable.service.players import pairing
from cardtable.service.players.pools import POOLS
from cardtable.v1.event_pb2 import ENDING_ABORTED
from cardtable.v1.match_pb2 import STATUS_PLAYING
from cardtable.v1.player_service_pb2 import NOTICE_KIND_CHALLENGED, NOTICE_KIND_MATCH_ENDED
from cardtable.wire import limits
from cardtable.wire.errors import ServiceError
from cardtable.wire.positions import write_rules
from tests.support.matches import random_setup
from tests.support.outside import Provider
from tests.support.players import (
    Person,
    finished_table,
    found_match,
    make_a_regular,
    next_with,
    rated_table,
    really_play,
    table_of,
)
from tests.support.processes import eventually
from tests.support.servers import ADMIN_KEY, Table, bot, outcome, refused

DAY = 86400


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(autouse=True)
def wide_window(monkeypatch):
    """It does not widen while a test's clock stands still."""
    monkeypatch.setattr(pairing, "_FIRST_WINDOW", 10_000)


@pytest.fixture
def signing(serve_here, provider):
    return serve_here(jwks_url=provider.url, jwt_issuer="https://id.example", jwt_audience=("cards",))


def challenge(host, *guests, **fields):
    return host.create(seats=[{}, *({"invited_player_id": guest.id} for guest in guests)], **fields)


@pytest.mark.parametrize(
    "name", ["\u200b", "\u3164", "Ana\u200b", "A\nna", "\x1b[2J", "\u2800", "\u0301", "\u202eanA", "Ana #K7QD"]
)
def test_one_rule_holds_for_every_name(local_server, name):
    api = local_server.api
    ana, room = Person(api), api.create(seats=[{}, {"open": True}])
    for call in (
        lambda: Person(api, name),
        lambda: ana.UpdatePlayer(name=name),
        lambda: api.create(seats=[{"name": name}, {}]),
        lambda: room.join(name=name),
        lambda: room.SetSeat("owner", seat=1, occupant={"name": name}),
        lambda: api.create().ForkMatch(0, after_moves=0, seats=[{"name": name}, bot()]),
        lambda: ana.CreateTournament(name=name, rules={"tabinet": {}}, boards=1),
    ):
        with refused("BAD_REQUEST", "name must"):
            call()


@pytest.mark.parametrize("text", ["a\nb", "\x1b[2J"])
def test_labels_and_typed_ids_are_one_line(local_server, text):
    for fields in ({"labels": {text: ""}}, {"labels": {"key": text}}, {"seats": [{"player_id": text}, {}]}):
        with refused("BAD_REQUEST", "one line"):
            local_server.api.create(**fields)


def test_names_are_tidied_and_like_ones_have_tags_that_differ(local_server):
    typed = ["  Ana   B ", "\uff21na B", "Z\u030cydre\u0307 \u2764\ufe0f", "\u0645\u06cc\u200c\u062e\u0648"]
    people = [Person(local_server.api, name) for name in typed]
    players = [person.GetPlayer().player for person in people]
    assert [player.name for player in players] == ["Ana B", "Ana B", "Žydrė \u2764", typed[3]]
    table = finished_table(people[:2], people[0])
    tags = {player.id: player.tag for player in players[:2]}
    assert len(set(tags.values())) == 2
    for seats in (table.state().seats, people[0].matches()[0].seats, table.GetRecord().record.seats):
        assert {seat.player_id: seat.tag for seat in seats} == tags
    people[0].DeletePlayer()
    assert {seat.tag for seat in table.state(people[1].token).seats} == {"", players[1].tag}


def test_a_challenge_is_shown_to_its_player_alone_and_accepted(api):
    ana, bo, cy = Person(api), Person(api, "Bo"), Person(api)
    notices = bo.WatchPlayer()
    next(notices)
    table = ana.create(seats=[{"name": "Support"}, {"invited_player_id": bo.id, "name": "A cheat"}])
    for stream in (notices, later := bo.WatchPlayer()):
        [notice] = next_with(stream, "notices")
        assert (notice.kind, notice.match.match_id, notice.match.seat) == (NOTICE_KIND_CHALLENGED, table.id, 1)
    notices.cancel(), later.cancel()
    assert [match.seats[1].invited_player_id for match in bo.matches()] == [bo.id] and not table.tokens[1]
    for rpc in ("JoinMatch", "DeclineMatch"):
        for token, reason in ((cy.token, "NOT_PERMITTED"), ("", "TOKEN_MISSING"), (table.tokens[0], "TOKEN_WRONG")):
            with refused(reason):
                getattr(table, rpc)(token)
    for _ in range(2):
        state = table.JoinMatch(bo.token, request_id=str(uuid.uuid4())).state
        assert (state.status, state.position.seat, *(seat.name for seat in state.seats)) == (
            STATUS_PLAYING,
            1,
            "Ana",
            "Bo",
        )
    with refused("NOT_PERMITTED"):
        table.DeclineMatch(bo.token)


@pytest.mark.parametrize("how", ["declined", "withdrawn", "lapsed", "blocked", "blocking", "deleted", "banned"])
def test_a_challenge_that_comes_to_nothing_is_aborted(clocked, clock, how):
    ana, bo = Person(clocked), Person(clocked)
    table = challenge(ana, bo)
    next(notices := ana.WatchPlayer()), next(invitees := bo.WatchPlayer())
    {
        "declined": lambda: [table.DeclineMatch(bo.token) for _ in range(2)],
        "withdrawn": lambda: table.Resign(ana.token),
        "lapsed": lambda: clock.advance(DAY / 2),
        "blocked": lambda: bo.SetBlock(player_id=ana.id, blocked=True),
        "blocking": lambda: ana.SetBlock(player_id=bo.id, blocked=True),
        "deleted": bo.DeletePlayer,
        "banned": lambda: clocked.SetBan(key=ADMIN_KEY, player_id=bo.id, ban={"reason": "Abuse"}),
    }[how]()
    [notice] = next_with(notices, "notices")
    notices.cancel()
    assert (notice.kind, notice.match.result.reason) == (NOTICE_KIND_MATCH_ENDED, ENDING_ABORTED)
    assert bo.id not in f"{notice}{table.GetState(after_version=0)}"
    if how not in ("deleted", "banned"):
        assert [notice.kind for notice in next_with(invitees, "notices")] == [NOTICE_KIND_MATCH_ENDED]
        assert not bo.matches()
        with refused("MATCH_OVER"):
            table.JoinMatch(bo.token)


def test_a_challenged_seat_is_not_for_the_invite_code_and_bad_challenges_are_named(local_server):
    ana, bo, cy, di = (Person(local_server.api) for _ in range(4))
    table = ana.create(seats=[{}, {"invited_player_id": bo.id}, {"open": True}])
    assert cy.JoinMatch(invite_code=table.created.invite_code).seat == 2
    with refused("MATCH_FULL", "kept for someone"):
        di.JoinMatch(invite_code=table.created.invite_code)
    for call, reason in (
        (lambda: challenge(ana, ana), "BAD_REQUEST"),
        (lambda: challenge(ana, bo, bo), "BAD_REQUEST"),
        (lambda: ana.create(seats=[{}, {"invited_player_id": "nobody"}]), "PLAYER_NOT_FOUND"),
        (lambda: challenge(local_server.api, bo), "NOT_PERMITTED"),
        (lambda: table.SetSeat("owner", seat=2, occupant={"invited_player_id": di.id}), "BAD_REQUEST"),
    ):
        with refused(reason):
            call()


def test_challenges_are_limited_and_take_no_place_from_their_players_own_matches(clocked):
    bo, hosts = Person(clocked), [Person(clocked), Person(clocked)]
    for number in range(limits.MAX_CHALLENGES):
        challenge(hosts[number % 2], bo)
    with refused("PLAYER_UNAVAILABLE"):
        challenge(hosts[0], bo)
    assert bo.create().id


def test_a_block_keeps_two_from_each_others_challenges_rematches_and_remarks(api):
    ana, bo, cy = people = [Person(api, name) for name in ("Ana", "Bo", "Cy")]
    table = challenge(*people, chat=True)
    table.JoinMatch(bo.token), table.JoinMatch(cy.token)
    watches = [table.WatchMatch(person.token, with_signals=True) for person in people]
    for watch in watches:
        next_with(watch, "signals")
    for _ in range(2):
        ana.SetBlock(player_id=bo.id, blocked=True)
    assert [each.name for each in ana.ListBlocks().players] == ["Bo"] and not bo.ListBlocks().players
    for person, text in zip(people, "abc", strict=True):
        table.SendSignal(person.token, text=text)

    def heard(watch):
        said = ""
        while "c" not in said:
            said += "".join(signal.remark.text for signal in next(watch).signals)
        watch.cancel()
        return said

    assert list(map(heard, watches)) == ["ac", "bc", "abc"]
    table.Resign(ana.token), table.Resign(bo.token)
    for call in (lambda: challenge(ana, bo), lambda: challenge(bo, ana), lambda: table.Rematch(bo.token)):
        with refused("PLAYER_UNAVAILABLE"):
            call()
    ana.SetBlock(player_id=bo.id)
    assert challenge(bo, ana).id and not ana.ListBlocks().players


def test_a_block_outlasts_the_deletion_of_the_one_blocked(signing, provider):
    ana, bo = Person(signing), Person(signing, "Bo", provider.token("bo"))
    ana.SetBlock(player_id=bo.id, blocked=True)
    bo.DeletePlayer()
    assert not ana.ListBlocks().players
    with refused("PLAYER_UNAVAILABLE"):
        challenge(Person(signing, "New", provider.token("bo", iat=int(time.time()) + 2)), ana)


def test_recent_players_have_their_scores_and_who_is_online(api):
    ana, bo, cy = (Person(api, name) for name in ("Ana", "Bo", "Cy"))
    for other, loser in ((bo, bo), (bo, bo), (bo, ana), (cy, ana)):
        (table := challenge(ana, other)).JoinMatch(other.token)
        really_play(table_of([ana, other], table.id)).Resign(loser.token)
    rated_table([ana, bo]).Resign(bo.token)
    next(watch := bo.WatchPlayer())

    def listed(**fields):
        found = ana.ListRecentPlayers(**fields).players
        return sorted((each.player.name, each.matches, each.wins, each.losses, each.online) for each in found)

    eventually(lambda: listed() == [("Bo", 3, 2, 1, True), ("Cy", 1, 0, 1, False)], "the list")
    watch.cancel()
    token = ana.ListRecentPlayers(page_size=1).next_page_token
    assert sorted(listed(page_size=1) + listed(page_size=1, page_token=token)) == listed()
    cy.SetBlock(player_id=ana.id, blocked=True)
    assert [each[0] for each in listed()] == ["Bo"]


def test_statistics_are_by_preset_whatever_the_matchs_length(serve_here, clock):
    api = serve_here()
    ana, bo, after = Person(api), Person(api), []
    for wait, pool, loser in ((0, "/quick", bo), (1, "/quick", bo), (DAY, "/quick", ana), (1, "", bo)):
        clock.advance(wait)
        finished_table([ana, bo], loser, pool=f"tablic/2{pool}")
        after.append({each.pool: each.rating for each in ana.GetPlayer().player.ratings}[f"tablic/2{pool}"])
    really_play(ana.create(seed=1)).Resign(1)
    (walkover := rated_table([ana, bo])).Resign(bo.token), ana.result_of(walkover.id)
    [found] = bo.GetPlayer(player_id=ana.id, with_statistics=True).statistics
    assert (found.preset, found.matches, found.wins, found.best_streak) == ("tablic", 4, 3, 2)
    assert [point.rating for point in found.ratings][-3:] == after[1:]


def test_a_match_under_any_pools_rules_or_any_house_rules_comes_into_the_history(local_server):
    ana, rng = Person(local_server.api), random.Random(1)
    setups = [(pool.rules, pool.players) for name, pool in POOLS.items() if name.endswith("/quick")]
    for rules, players in [*setups, *(random_setup(AuctionRules, rng) for _ in range(20))]:
        table = Table(ana.api, ana.CreateMatch(rules=write_rules(rules), seats=[{}] * players))
        for seat in range(rules.sides(players) - 1):
            for member in range(seat, players, rules.sides(players)):
                table.Resign(member)
    eventually(
        lambda: sum(each.matches for each in ana.GetPlayer(with_statistics=True).statistics) == len(setups) + 20,
        "them all",
    )
    assert {each.preset for each in ana.GetPlayer(with_statistics=True).statistics} == set(NAMED_RULES)


def test_a_guest_who_signs_in_keeps_their_name_ratings_and_matches(signing, provider):
    guest, bo, pest = Person(signing, "Guest"), Person(signing), Person(signing)
    finished, playing = finished_table([guest, bo], bo), rated_table([guest, bo])
    guest.SetBlock(player_id=pest.id, blocked=True)
    board, before = guest.PlayBoard(tournament_id="daily-tablic"), guest.GetPlayer().player
    player = Person(signing, "From the provider", provider.token("ana"))
    with refused("NOT_PERMITTED", "JWT"):
        bo.LinkPlayer(guest_token=guest.token)
    reply = player.LinkPlayer(guest_token=guest.token)
    assert reply == player.LinkPlayer(guest_token=guest.token)
    assert (reply.player.name, reply.player.ratings, reply.kept_guests_name) == ("Guest", before.ratings, True)
    assert {each.match_id for each in player.matches()} == {finished.id, playing.id, board.match_id}
    assert player.PlayBoard(tournament_id="daily-tablic").match_id == board.match_id
    assert [each.id for each in player.ListBlocks().players] == [pest.id]
    for table in (finished, playing):
        assert {seat.player_id for seat in table.state(player.token).seats} == {"ana", bo.id}
        assert outcome(lambda table=table: table.state(guest.token)) == "NOT_PERMITTED"
    playing.Resign(player.token)
    assert player.result_of(playing.id).rating_change < 0 and player.rating().matches == 2
    for caller, token, reason in (
        (guest, guest.token, "NOT_PERMITTED"),
        (Person(signing, "", provider.token("thief")), guest.token, "PLAYER_NOT_FOUND"),
        (player, "a password", "BAD_REQUEST"),
        (player, Person(signing, synthetic=True).token, "PLAYER_UNAVAILABLE"),
    ):
        with refused(reason):
            caller.LinkPlayer(guest_token=token)


def test_when_both_have_played_the_reply_says_what_was_kept(signing, provider, clock, database_address):
    guest, player, bo = Person(signing, "Guest"), Person(signing, "Ana", provider.token("ana")), Person(signing)
    played = []
    for who, pool in ((player, "tablic/2"), (guest, "tablic/2"), (guest, "pinochle/2"), (player, "pinochle/2")):
        played.append(finished_table([who, bo], who, pool=pool).id)
        clock.advance(1)
    make_a_regular(database_address, guest, 1234, "pinochle/2", clock.now())
    rated = rated_table([guest, bo], pool="binoklis/2")
    with refused("MATCH_NOT_OVER"):  # or the guest's large steps would be added to the player's sure rating
        player.LinkPlayer(guest_token=guest.token)
    rated.Resign(bo.token), guest.result_of(rated.id), played.append(rated.id), clock.advance(1)
    (shared := challenge(guest, player)).JoinMatch(player.token)
    kept = player.GetPlayer().player.ratings[1].rating
    next(notices := player.WatchPlayer())
    reply = player.LinkPlayer(guest_token=guest.token)
    assert (reply.kept_guests_rating_in, reply.kept_players_rating_in) == (["pinochle/2"], ["tablic/2"])
    assert (reply.player.name, [each.rating for each in reply.player.ratings]) == ("Ana", [1234, kept])
    assert [each.player.id for each in bo.GetLeaderboard(pool="pinochle/2").entries] == ["ana"]
    assert [notice.match.match_id for notice in next_with(notices, "notices")] == [shared.id]
    assert [each.match_id for each in player.matches()] == [shared.id, *reversed(played)]
    notices.cancel()
    signing.VoidMatch(key=ADMIN_KEY, match_id=played[1])
    assert player.GetPlayer().player.ratings[1].rating == kept


def test_a_link_is_finished_after_a_failure_and_takes_in_a_result_that_was_on_its_way(signing, provider, monkeypatch):
    async def away(*_):
        raise ServiceError("STORE_UNAVAILABLE", "it is away")

    guest, bo, player = Person(signing), Person(signing), Person(signing, "", provider.token("ana"))
    ending, playing = really_play(rated_table([guest, bo])), guest.create()
    with monkeypatch.context() as outage:
        outage.setattr(Relay, "_work", lambda *_: asyncio.sleep(0))
        outage.setattr(Removal, "erase", away)
        ending.Resign(bo.token)
        with refused("STORE_UNAVAILABLE"):
            player.LinkPlayer(guest_token=guest.token)
    assert player.result_of(ending.id).rating_change > 0
    eventually(lambda: outcome(lambda: playing.state(player.token)) == "OK", "the seat to be passed on")


def test_a_link_is_no_way_out_of_a_block_a_report_a_ban_a_penalty_or_a_bad_score(signing, provider, clock):
    guest, player, bo = Person(signing), Person(signing, "", provider.token("pest")), Person(signing)
    guest.PlayBoard(tournament_id="daily-tablic")
    player.Resign(match_id=player.PlayBoard(tournament_id="daily-tablic").match_id)
    for leaver in (player, player, guest):
        match_id = found_match(leaver.find(bot_after={}))
        leaver.Resign(match_id=match_id), leaver.result_of(match_id), clock.advance(1)
    player.LinkPlayer(guest_token=guest.token)
    assert next(player.find()).penalty.seconds
    with refused("NO_BOARD_LEFT"):
        player.PlayBoard(tournament_id="daily-tablic")
    bo.SetBlock(player_id=guest.id, blocked=True), bo.ReportPlayer(player_id=guest.id, reason="Rude")
    signing.SetBan(key=ADMIN_KEY, player_id=guest.id, ban={"reason": "Abuse"})
    assert bo.ListBlocks().players[0].id == signing.ListReports(key=ADMIN_KEY).reports[0].player_id == "pest"
    assert outcome(player.GetPlayer) == "PLAYER_BANNED" and not bo.GetStandings(tournament_id="daily-tablic").entrants
