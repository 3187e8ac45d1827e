"""Playing with other people: the queue, rematches, challenges, blocks and tournaments."""

import re

import pytest
from playwright.sync_api import expect

from cardtable.v1.match_service_pb2 import CreateMatchResponse
from tests.clients.web.player import bookmark, play_together
from tests.support.players import Person, found_match, make_a_regular, rated_table
from tests.support.processes import eventually
from tests.support.servers import ADMIN_KEY, Table

HTML_NAME = '<img src=x onerror="alert(1)"><b>Ona'
QUICK = "tabinet/2/quick"


def finish(api, *players):
    """A whole match by taps would take a minute."""
    match_id, tokens = players[0].match_id, [player.kept("player")["token"] for player in players]
    by_seat = {api.GetState(token, match_id=match_id).state.position.seat: token for token in tokens}
    seat_tokens = [by_seat.get(seat, "") for seat in range(4)]
    Table(api, CreateMatchResponse(match_id=match_id, seat_tokens=seat_tokens, spectator_token=tokens[0])).play_out()
    play_together(*players)


def test_two_strangers_play_a_quick_rated_match_through_two_instances(visit, redis_pair):
    ana, bo = players = [visit(server.url, screen="phone") for server in redis_pair]
    ana.press("online", "no bot")
    ana["name"].fill("Ana")
    ana.press("save name")
    expect(ana.notice).to_contain_text("saved")
    bo.start("tabinet", "online", name="You")
    expect(bo.page.locator(".others")).to_contain_text("Ana")
    expect(ana.page.locator(".others")).to_contain_text(re.compile(r"“You” #\w{4}"))
    assert ana.match_id == bo.match_id
    expect(ana.page.locator(".to-move")).to_contain_text(re.compile(r"0:\d\d \([01]:\d\d\).*deal 1 of 2"))
    assert ana["hint"].count() == ana["undo"].count() == 0
    ana.press("emote", "EMOTE_GOOD_LUCK")
    expect(bo.page.locator(".others .remark")).to_contain_text("Good luck!")

    bo.press("home")
    expect(bo.news).to_contain_text("Your clock is running at Tabinet")
    expect(ana.page.locator(".others")).to_contain_text("offline")
    bo.press("online")
    expect(bo.panel).to_contain_text("You are in an online match already")
    bo.press("resume")
    expect(ana.page.locator(".others")).not_to_contain_text("offline")

    first, second = sorted(players, key=lambda player: not player.page.locator(".own .to-move").count())
    for player in (first, second) * 3:
        player.step()
    finish(redis_pair[0].api, ana, bo)
    for player in players:
        player["rating"].wait_for()
        [rating] = redis_pair[0].api.GetPlayer(player.kept("player")["token"]).player.ratings
        verdict = {1: "You won!", 0: "It is a draw", -1: "You lost"}[(rating.rating > 1000) - (rating.rating < 1000)]
        assert rating.pool == QUICK
        expect(player.caption).to_contain_text(f"{verdict} · Your rating: {rating.rating}?")
    ana.press("another")
    expect(ana["pool"]).to_have_value(QUICK)
    bo.press("home", "matches", "tab-profile")
    expect(bo.page.locator(".statistics")).to_contain_text(re.compile(rf"won [01] of 1.*quick.*{rating.rating}\?"))


def test_a_bot_sits_down_after_a_short_wait_and_a_name_that_is_half_typed_is_not_sent(visit, serve):
    player = visit((server := serve(web=True)).url, screen="small")
    player.press("online")
    expect(player.panel).to_contain_text(re.compile(r"a bot of your level sits down in0:1\d"))
    player["name"].press_sequentially("Aleks")
    expect(player.notice).to_contain_text("Nobody else came, so a bot of your level has sat down.")
    assert player.wait() == "turn"
    token = player.kept("player")["token"]
    state = server.api.GetState(token, match_id=player.match_id).state
    assert state.rated and state.pool == QUICK and not server.api.GetPlayer(token).player.name


def test_a_language_brings_its_own_game_and_a_bot_can_be_had_at_once(visit, local_server):
    for locale, title in (("sr", "Tablić"), ("de", "Binokel")):
        player = visit(local_server.url, screen="small", locale=locale)
        player.press("online")
        player["bot instead"].wait_for()
        player.look("bot instead", "no bot")
        player.press("bot instead")
        expect(player["home"]).to_have_text(f"‹ {title}")


def test_two_who_queue_together_are_partners(visit, local_server):
    ana = visit(local_server.url, screen="phone")
    ana.start("auction", "online", preset="kreuzbinokel", name="Ana")
    ana.press("partner")
    bo = visit(ana["party-link"].input_value())
    for player in (ana, bo):
        expect(player.panel).to_contain_text(re.compile("Your partner is here.*sits down in"))
    bo.press("no bot")
    expect(ana.panel).to_contain_text("Your partner would rather wait for people")
    bo.press("bot instead")
    expect(bo.page.locator(".seat.north .partner")).to_contain_text("Ana")
    expect(ana.notice).to_contain_text("bots have the other seats")
    assert ana.match_id == bo.match_id
    local_server.api.Resign(ana.kept("player")["token"], match_id=ana.match_id)
    expect(ana.caption).to_contain_text("A bot is playing your seat out")
    expect(ana["lobby"]).to_be_visible()


def test_a_pairing_that_is_called_off_leads_back_to_the_queue(visit, serve):
    server = serve(web=True)
    player, leaver, other = visit(server.url, screen="phone"), Person(server.api), Person(server.api, "ana")
    player.start("tabinet", "online", name="Ana")
    match_id = found_match(leaver.find(pool=QUICK))
    expect(player.page.locator(".panel")).to_contain_text("Shuffling")
    leaver.Resign(match_id=match_id)
    player["bot instead"].wait_for()
    other.Cut(match_id=found_match(other.find(pool=QUICK)), cut=b"cut")
    expect(player.page.locator(".others")).to_contain_text(f"ana #{other.GetPlayer().player.tag}")


def test_a_sure_rating_is_on_the_leaderboard(visit, serve):
    server = serve(web=True)
    ana, bo = Person(server.api, "Ana"), Person(server.api, HTML_NAME)
    for person, rating in ((ana, 1100), (bo, 1000)):
        make_a_regular(server.data / "players.sqlite", person, rating)
    for _ in range(30):
        ana.create().Resign(1)
    player = visit(f"{server.url}/#player={ana.token}", screen="small")
    player.press("accept", "more")
    expect(player.page.locator(".row")).to_have_count(30)
    player.press("tab-leaderboard")
    expect(player.page.locator(".rank .name")).to_have_text(["Ana", HTML_NAME])
    expect(player.page.locator(".rank.gold")).to_contain_text(player["rating"].inner_text())
    player.look("pool")


def test_an_offer_of_a_rematch_finds_a_friend_in_the_lobby_or_back_from_the_background(visit, local_server):
    ana, bo = people = [Person(local_server.api, name) for name in ("Ana", "Bo")]
    table = ana.create(seats=[{}, {"invited_player_id": bo.id}])
    bo.JoinMatch(match_id=table.id)
    table.Resign(0)
    host, friend = (visit(f"{local_server.url}/#match={table.id}", person=person) for person in people)
    friend.press("home")
    host.press("rematch")
    expect(friend.news).to_contain_text("Ana would like a rematch at Tabinet.")
    host.press("withdraw")
    expect(friend.news).to_be_empty()
    friend.set_hidden(True)
    host.press("rematch", "remind")
    assert host["rematch-link"].input_value().endswith(f"#match={table.id}")
    host.page.reload()
    expect(host.caption).to_contain_text("Waiting for Bo to accept.")
    friend.set_hidden(False)
    friend.press("news")
    expect(friend.caption).to_contain_text("Ana would like a rematch.")
    expect(friend.page.locator(".others")).not_to_contain_text("offline")
    friend.press("rematch")
    for player in (host, friend):
        player.page.wait_for_url(lambda url: table.id not in url)
    assert host.match_id == friend.match_id and host.wait() == "turn"


def test_an_offer_of_a_rematch_is_heard_after_the_server_has_ended_the_watch(visit, local_server):
    (table := local_server.api.create()).Resign(0)
    player, ended = visit(local_server.url), []
    player.page.route("**/WatchMatch", lambda route: ended.append(route.fulfill(body=b"\2\0\0\0\2{}")), times=1)
    player.sit(bookmark(table))
    eventually(lambda: player.page.title() and ended, "the watch")
    table.Rematch(1)
    expect(player.caption).to_contain_text("would like a rematch")


def test_a_rated_rematch_counts_down_and_says_when_it_has_lapsed(visit, local_server):
    ana, bo = Person(local_server.api), Person(local_server.api, "Bo")
    (table := rated_table([ana, bo], "pinochle")).Resign(bo.token)
    player = visit(f"{local_server.url}/#match={table.id}", person=ana)
    player.press("rematch")
    expect(player.caption).to_contain_text(re.compile(r"Waiting for Bo to accept\. (1:00|0:5\d)"))
    player.page.evaluate("() => { const later = performance.now() + 60000; performance.now = () => later; }")
    table.Rematch(ana.token, withdraw=True)  # as the server does after a minute
    expect(player.caption).to_contain_text("Nobody accepted the rematch in time.")
    player.press("home", "more")
    assert player["resume"].count() == 0


@pytest.mark.parametrize("how", ["hidden", "left", "closed"])
def test_an_offer_of_a_rated_rematch_stands_only_while_it_is_in_view(visit, local_server, how):
    ana, bo = Person(local_server.api), Person(local_server.api, "Bo")
    (table := rated_table([ana, bo], "pinochle")).Resign(bo.token)
    player = visit(f"{local_server.url}/#match={table.id}", person=ana)
    player.press("rematch")
    player["withdraw"].wait_for()
    assert table.state(bo.token).rematch_offers
    if how == "closed":
        player.page.goto(f"{local_server.url}/icon.svg")
    else:
        player.set_hidden(True) if how == "hidden" else player.press("home")
    eventually(lambda: not table.state(bo.token).rematch_offers, "its withdrawal")


def test_a_page_that_has_been_left_behind_starts_no_rated_match(visit, local_server):
    ana, bo = Person(local_server.api), Person(local_server.api, "Bo")
    left = visit(address := f"{local_server.url}/#find=pinochle/3", person=ana)
    with left.page.expect_response("**/FindMatch"):
        left.press("no bot")
    in_hand = visit(address, person=ana)
    expect(left.panel).to_contain_text("in another window")
    in_hand.press("cancel")
    table = rated_table([ana, bo], "pinochle")
    expect(left.news).to_contain_text("Your clock is running")
    in_hand.press("online")
    in_hand["anyway"].wait_for()
    table.Resign(bo.token)
    in_hand["play"].wait_for()
    assert "find" not in in_hand.page.url


def test_a_recent_player_is_challenged_reported_and_blocked(visit, local_server):
    ana, bo = people = [Person(local_server.api, name) for name in ("Ana", HTML_NAME)]
    (table := rated_table(people)).Resign(bo.token)
    ana.result_of(table.id)
    host, rival = visit(f"{local_server.url}/#people", person=ana), visit(local_server.url, person=bo, screen="small")
    row = f"person-{(tag := bo.GetPlayer().player.tag)}"
    for answer in ("decline", "accept"):
        host.press(row, "challenge")
        host["preset"].select_option("tablic")
        host.press("yes")
        expect(rival.news).to_contain_text("Ana challenges you to Tablić.")
        rival.press("news", answer)
        if answer == "decline":
            expect(host.panel).to_contain_text("declined")
            host.press("lobby", "matches", "tab-people")
            expect(host[row]).to_contain_text(re.compile(f"{re.escape(HTML_NAME)}#{tag}online"))
    assert host.wait() == "turn" and host.match_id == rival.match_id

    host.press("seat-1", "report")
    host["details"].fill("rude\u202e name")
    host["details"].press("Enter")
    expect(host.notice).to_contain_text("Your report has gone")
    [report] = local_server.api.ListReports(key=ADMIN_KEY, player_id=bo.id).reports
    assert (report.reason, report.match_id) == ("name: rude name", host.match_id)
    host.press("seat-1", "block", "yes")
    expect(host.notice).to_contain_text("blocked")
    host.press("home", "matches", "tab-people")
    expect(host[f"unblock-{tag}"]).to_be_visible()
    assert host[row].count() == 0 and [each.id for each in ana.ListBlocks().players] == [bo.id]
    host.press(f"unblock-{tag}")
    expect(host[row]).to_be_visible()


def test_two_friends_play_the_same_tournament(visit, local_server):
    ana = visit(local_server.url, screen="small")
    ana.start("auction", "tournaments", preset="kreuzbinokel", level="easy", name="Ana")
    ana.press("make")
    ana["tournament name"].fill(HTML_NAME)
    ana["boards"].select_option("3")
    ana.press("yes")
    bo = visit(local_server.url)
    bo.press("have a code")
    bo["code"].fill(ana["tournament-link"].input_value().partition("=")[2])
    bo.press("look up")
    expect(bo.page.locator("h2").first).to_have_text(HTML_NAME)
    bo["name"].fill("Bo")
    for board in (1, 2, 3):
        hands = []
        for player in (ana, bo):
            expect(player["play board"]).to_have_text(f"Play game {board} of 3")
            player.press("play board")
            while player.wait() == "dialog":
                player.dismiss()
            hands.append(player.cards(".hand"))
            if player is bo and board > 1:
                player.resign()
            finish(local_server.api, player) if player is bo or board > 1 else play_together(player)
            player.press("standings")
        assert hands[0] == hands[1] and len(hands[0]) == 9
    ana.page.reload()
    for player, rank in ((ana, 1), (bo, 2)):
        expect(player.page.locator(".rank .name")).to_have_text(["Ana", "Bo"])
        expect(player["own rank"]).to_contain_text(f"Place {rank} of 2")
    expect(ana.page.locator(".boards tr").nth(1).locator("td")).to_have_text([re.compile(r"[+−]\d+")] * 4)
    ana.look()
    bo.forgive()  # the code was first tried as a match's


def test_the_daily_deal_is_the_same_for_everyone_is_resumed_and_has_a_result_to_share(visit, serve):
    first, second = visit((server := serve(web=True)).url), visit(server.url)
    for player in (first, second):
        player.press("daily")
        expect(player.panel).to_contain_text("once and with no hints")
        player.press("play board")
        for _ in range(3):
            player.step()
        player.wait()
    assert first.cards(".table") == second.cards(".table") and first.match_id != second.match_id
    expect(first.page.locator(".own")).to_contain_text("deal 1 of 2")
    begun = first.match_id
    first.press("home", "daily", "play board")
    assert first.match_id == begun
    finish(server.api, first)
    assert first["rematch"].count() == 0
    first.press("home", "daily")
    expect(first["result"]).to_have_value(
        re.compile(r"Daily deal · Tabinet · .*: [+−]\d+ · Place 1 of 1 http.*daily-tabinet$")
    )
    second.page.goto(first["result"].input_value().split()[-1])
    expect(second.page.locator(".rank")).to_have_count(1)
    assert second.page.locator(".boards").count() == 0
    second.press("play board")
    assert second.wait() == "turn"
    first.forgive()
