"""Reports, bans, voided matches and exports, and `cardtable admin`."""

import json
import re
import shlex
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cardtable.client import Client
from cardtable.service.handlers import admin
from cardtable.tools.cli.main import main
from cardtable.wire import limits
from tests.support.outside import Provider, Receiver
from tests.support.players import Person, finished_table, make_a_regular, rated_table
from tests.support.processes import eventually
from tests.support.records import replay
from tests.support.servers import ADMIN_KEY, bot, details, outcome, refused
from tests.support.tools import ROOT

DAY = 86400
ABUSE = {"reason": "Abuse"}


def test_a_report_is_kept_once_and_outlasts_both_players(api):
    ana, bo, cy = (Person(api) for _ in range(3))
    table = rated_table([ana, bo])
    for reason in ("He was\nrude", "Again"):
        ana.ReportPlayer(player_id=bo.id, match_id=table.id, reason=reason)
    cy.ReportPlayer(player_id=bo.id, reason="The name")
    for fields, reason in (
        ({"match_id": table.id}, "NOT_PERMITTED"),
        ({"match_id": cy.create(seats=[{}, bot()]).id}, "BAD_REQUEST"),
        ({"player_id": "nobody"}, "PLAYER_NOT_FOUND"),
        ({"player_id": cy.id}, "BAD_REQUEST"),
        ({"reason": " "}, "BAD_REQUEST"),
        ({"reason": "\x1b[2J"}, "BAD_REQUEST"),
        ({"reason": "x" * 1001}, "OVER_LIMIT"),
    ):
        with refused(reason):
            cy.ReportPlayer(**{"player_id": bo.id, "reason": "Why"} | fields)
    bo.DeletePlayer(), ana.DeletePlayer()
    first = api.ListReports(key=ADMIN_KEY, player_id=bo.id, page_size=1)
    second = api.ListReports(key=ADMIN_KEY, player_id=bo.id, page_token=first.next_page_token)
    found = [(each.reporter_id, each.match_id, each.reason) for each in (*first.reports, *second.reports)]
    assert found == [(cy.id, "", "The name"), ("", table.id, "He was rude")] and not second.next_page_token


def test_reports_are_limited_by_the_day(clocked, clock):
    ana, others = Person(clocked), [Person(clocked) for _ in range(limits.MAX_REPORTS_A_DAY + 1)]
    ends = [outcome(lambda other=other: [ana.ReportPlayer(player_id=other.id, reason="Rude")]) for other in others]
    assert ends == ["OK"] * limits.MAX_REPORTS_A_DAY + ["OVER_LIMIT"]
    clock.advance(DAY)
    assert ana.ReportPlayer(player_id=others[-1].id, reason="Rude") is not None


def test_webhooks_tell_of_reports_challenges_aborts_and_changes_of_rating(serve, stack):
    receiver = stack.enter_context(Receiver())
    api = serve(*receiver.flags, env=receiver.env).api
    ana, bo = Person(api), Person(api)
    table = finished_table([ana, bo], bo)
    changes = receiver.wait_for("match.finished", table.id)["match"]["ratingChanges"]
    assert changes == {str(each.seat): each.rating_change for each in (ana.matches()[0], bo.matches()[0])}
    challenge = ana.create(seats=[{}, {"invited_player_id": bo.id}])
    assert receiver.wait_for("match.challenged", challenge.id)["match"]["seats"][1]["invitedPlayerId"] == bo.id
    challenge.DeclineMatch(bo.token)
    assert receiver.wait_for("match.finished", challenge.id)["match"]["result"] == {"reason": "ENDING_ABORTED"}
    assert not receiver.of("match.started", challenge.id)
    ana.ReportPlayer(player_id=bo.id, reason="Rude")
    [data] = eventually(lambda: receiver.of("player.reported"), "the report")
    assert (data["report"]["playerId"], data["report"]["reporterId"]) == (bo.id, ana.id)


def test_a_ban_reaches_every_instance_and_every_open_call(redis_pair):
    """Their heartbeat is an hour, and no call here would end by itself before its deadline."""
    here, there = (server.api for server in redis_pair)
    pest, bo = Person(there), Person(there)
    shared, alone = rated_table([pest, bo]), pest.create(seats=[{}, bot()])
    streams = [pest.WatchPlayer(), alone.WatchMatch(pest.token), alone.WatchMatch(0), pest.find("binokel")]
    for stream in streams:
        next(stream)
    waiting = alone.GetState(pest.token, wait_for_change=True, future=True)
    here.SetBan(key=ADMIN_KEY, player_id=pest.id, ban=ABUSE)
    for call in (*(lambda stream=stream: list(stream) for stream in streams), waiting.result, lambda: alone.state(0)):
        with refused("PLAYER_BANNED", "banned: Abuse"):
            call()
    assert shared.state(bo.token).result.winners
    with refused("PLAYER_UNAVAILABLE"):
        bo.create(seats=[{}, {"invited_player_id": pest.id}])
    here.SetBan(key=ADMIN_KEY, player_id=pest.id)
    eventually(lambda: outcome(lambda: alone.state(pest.token)) == "OK", "the ban to be lifted")


def test_a_ban_outlives_deletion_and_a_restart(serve, stack):
    provider = stack.enter_context(Provider())
    server = serve(*provider.flags)
    pest = Person(server.api, "Pest", provider.token("pest"))
    server.api.SetBan(key=ADMIN_KEY, player_id="pest", ban=ABUSE)
    pest.DeletePlayer()
    server.kill(), server.start()
    with refused("PLAYER_BANNED"):
        server.api.CreatePlayer(provider.token("pest", iat=int(time.time()) + 2))
    assert server.api.SearchPlayers(key=ADMIN_KEY, text="pest").players[0].ban.reason == "Abuse"
    guest = Person(server.api)
    server.api.SetBan(key=ADMIN_KEY, player_id=guest.id, ban=ABUSE)
    with refused("PLAYER_UNAVAILABLE"):
        server.api.LinkPlayer(provider.token("fresh"), guest_token=guest.token)
    assert re.search(r'an admin made a change rpc="SetBan" key="\w{8}" player_id="pest" ban=.*Abuse', server.log)


def test_a_ban_keeps_a_player_off_the_board_until_it_ends(serve_here, clock, database_address):
    api = serve_here()
    make_a_regular(database_address, pest := Person(api), 1000, now=clock.now())
    ban = ABUSE | {"ends_at": {"seconds": clock.now() // 1000 + DAY}}
    api.SetBan(key=ADMIN_KEY, player_id=pest.id, ban=ban)
    with refused("PLAYER_BANNED", "until") as caught:
        pest.GetPlayer()
    [found] = api.SearchPlayers(key=ADMIN_KEY, text=pest.id).players
    assert dict(details(caught.value)[0].metadata) == {"reason": "Abuse", "ends_at": found.ban.ends_at.ToJsonString()}
    assert not api.GetLeaderboard(pool="tabinet/2").entries and not api.GetPlayer(player_id=pest.id).player.ban.reason
    clock.advance(DAY)
    eventually(lambda: outcome(pest.GetPlayer) == "OK" and pest.rating().rank == 1, "the ban to end")
    for wrong in (ban, {}):
        with refused("BAD_REQUEST", "ends_at|reason"):
            api.SetBan(key=ADMIN_KEY, player_id=pest.id, ban=wrong)


def test_voiding_a_match_takes_back_what_it_did_once(api):
    ana, bo = Person(api), Person(api)
    first = finished_table([ana, bo], bo)
    before = [person.GetPlayer(with_statistics=True) for person in (ana, bo)]
    second = finished_table([ana, bo], bo)
    with ThreadPoolExecutor() as threads:
        [match, *_] = threads.map(lambda _: api.VoidMatch(key=ADMIN_KEY, match_id=second.id).match, range(3))
    assert match.voided and dict(match.rating_changes) == {0: 0, 1: 0}
    assert [person.GetPlayer(with_statistics=True) for person in (ana, bo)] == before
    assert [(each.voided, each.rating_change > 0) for each in ana.matches()] == [(True, False), (False, True)]
    third = finished_table([ana, bo], bo)
    api.VoidMatch(key=ADMIN_KEY, match_id=first.id)
    [figures] = ana.GetPlayer(with_statistics=True).statistics
    assert figures.ratings[-1].rating == pytest.approx(ana.rating().rating, abs=1)
    api.VoidMatch(key=ADMIN_KEY, match_id=third.id)
    assert not ana.GetPlayer().player.ratings
    with refused("MATCH_NOT_FOUND"):
        api.VoidMatch(key=ADMIN_KEY, match_id="0" * 24)


def test_an_export_is_resumed_with_no_gap_and_tells_of_a_void(serve_here, clock, monkeypatch):
    monkeypatch.setattr(admin, "_EXPORTED_AT_ONCE", 2)
    monkeypatch.setattr(admin, "_NUMBERED_AT_ONCE", 3)
    ana = Person(api := serve_here(), "Ana")

    def finish(count):
        before, tables = ana.GetPlayer(with_statistics=True).statistics, [ana.create() for _ in range(count)]
        for table in tables:
            table.Resign(0)
        due = count + sum(each.matches for each in before)
        eventually(lambda: sum(each.matches for each in ana.GetPlayer(with_statistics=True).statistics) == due, "them")
        return {table.id for table in tables}

    made, exported = finish(7), list(api.ExportMatches(key=ADMIN_KEY))
    assert len(exported) == 7 and {each.match.match_id for each in exported} == made
    assert all(replay(each.record).result and each.record.seats[0].name == "Ana" for each in exported)
    assert list(api.ExportMatches(key=ADMIN_KEY, cursor=exported[2].cursor)) == exported[3:]
    clock.advance(-60)  # a result that is recorded late finished before some that have been exported
    late, voided = finish(1), exported[-1].match.match_id
    api.VoidMatch(key=ADMIN_KEY, match_id=voided)
    with Client(api.address, api_key=ADMIN_KEY) as client:
        rest = {each.match.match_id: each.match.voided for each in client.export_matches(exported[-1].cursor)}
    assert rest == {late.pop(): False, voided: True}
    with refused("BAD_REQUEST", "cursor"):
        list(api.ExportMatches(key=ADMIN_KEY, cursor="yesterday"))


def test_a_tag_finds_one_of_two_players_of_a_name(server):
    ana, _ = Person(server.api, "Ana Same"), Person(server.api, "Ana Same")
    tag = ana.GetPlayer().player.tag
    for text, found in ((f"ana same #{tag}", [ana.id]), (f"#{tag.lower()}", [ana.id]), (f"Bo #{tag}", [])):
        assert [each.id for each in server.api.SearchPlayers(key=ADMIN_KEY, text=text).players] == found


def test_the_commands_on_the_page_for_support_do_what_it_says(serve, monkeypatch, capsys):
    server = serve()
    monkeypatch.setenv("CARDTABLE_DATA", str(server.data))
    ana, bo = Person(server.api, "Ana"), Person(server.api, "Bo")
    table = finished_table([ana, bo], bo)
    bo.ReportPlayer(player_id=ana.id, match_id=table.id, reason="She stalled")
    said = {}
    for line in re.findall(r"(?m)^cardtable (admin [^>#\n]*)", (ROOT / "docs/support.md").read_text()):
        words = shlex.split(line.replace("PLAYER_ID", ana.id).replace("MATCH_ID", table.id).replace("CURSOR", "0"))
        assert main([*words, "--server", server.address]) == 0
        said[words[1]] = capsys.readouterr().out
    assert len(said) == 10 and ana.id in said["players"] and "She stalled" in said["reports"]
    assert re.search(r"(?s)Ana, won, \d+ points, rating \+79", said["matches"]) and "voided" in said["void"]
    assert re.search(r"(?s)seat 1 holds .*  20  [\d-]+ [\d:]+ +[\d.]+ s  seat .*resigned.*totals", said["match"])
    assert json.loads(said["export"])["match"]["matchId"] == table.id
    logged = re.findall(r'an admin made a change rpc="(\w+)"', server.log)
    assert sorted(logged) == ["DeletePlayer", "SetBan", "SetBan", "UpdatePlayer", "VoidMatch"]
    assert main(["admin", "ban", "nobody", "Why", "--server", server.address]) == 1
    assert "no such player" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["admin", "ban", bo.id, "Why", "--for", "7"])
    assert "with its unit" in capsys.readouterr().err
