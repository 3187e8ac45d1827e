"""Whole visits: from the lobby to a match, its review and its replay, alone and with others."""

import json
import re
import time
from collections import Counter

import pytest
from playwright.sync_api import expect

from cardtable.engine import Match
from cardtable.v1.match_service_pb2 import CreateMatchResponse
from cardtable.wire.positions import read_rules, write_position
from tests.clients.web.player import bookmark, play_together
from tests.support.players import Person, found_match, make_a_regular, rated_table
from tests.support.servers import Table, bot

HTML_NAME = '<img src=x onerror="alert(1)"><b>Ona'
KEY = "s3cr3t-key-of-the-table"


def cards_in(value):
    return re.findall(r"\b[2-9TJQKA][CDHS]\b", json.dumps(value))


def check_nothing_hidden(player, api):
    """Replays the record beside the replies: each may name only cards that the seat had seen by its version."""
    replies = [reply for reply in player.replies() if "state" in reply and "seat" in reply["state"]["position"]]
    state = replies[-1]["state"]
    token = player.page.evaluate("(id) => JSON.parse(localStorage[`match ${id}`]).token", state["matchId"])
    record, seat = api.GetRecord(token, match_id=state["matchId"]).record, state["position"]["seat"]
    match = Match(read_rules(record.rules), len(record.seats), decks=[each.cards for each in record.decks])
    seen = {}
    for version, move in [(0, None), *((move.version, move.notation) for move in record.moves)]:
        events = match.play(move) if move else []
        shown = str(write_position(match.position(seat))) + str([e.seen_by(seat) for e in events])
        seen[version] = set(cards_in(shown)), match.position(seat).hand
    checked = 0
    for reply in (reply for reply in replies if reply["state"]["status"] != "STATUS_WAITING"):
        last = max(version for version in seen if version <= reply["state"]["version"])
        first = min([event["version"] - 1 for event in reply.get("events", [])], default=last)
        first = max(version for version in seen if version <= first)
        assert set(cards_in(reply)) <= set().union(*(seen[v][0] for v in seen if first <= v <= last))
        assert Counter(reply["state"]["position"].get("hand", [])) == Counter(seen[last][1])
        checked += 1
    assert checked > 2


@pytest.mark.parametrize(("game", "target", "screen"), [("tabinet", "15", "phone"), ("binoklis", "150", "desktop")])
def test_a_whole_match_then_the_check_of_its_shuffle_and_a_rematch(visit, local_server, game, target, screen):
    player = visit(local_server.url, screen=screen)
    player.overhear()
    player.start(game, target=target, level="easy")
    player.wait()
    player.page.reload()
    steps = Counter(iter(player.step, "over"))
    assert steps["turn"] and steps["dialog"]
    check_nothing_hidden(player, local_server.api)
    player.press("menu", "verify")
    expect(player.dialog).to_contain_text(re.compile("checks out.*This browser cut the cards"))
    first = player.match_id
    player.press("close", "rematch")
    player.page.wait_for_url(lambda url: first not in url)
    assert player.wait() in ("turn", "dialog")


@pytest.mark.parametrize(
    ("game", "form"), [pytest.param("tabinet", {}, marks=pytest.mark.long), ("binoklis", {"preset": "pinochle"})]
)
def test_the_check_of_the_shuffle_catches_a_forged_secret_cut_or_hand(visit, local_server, game, form):
    def verdict_if(rpc, forge):
        def answer(route):
            forge(reply := route.fetch().json())
            route.fulfill(json=reply)

        player.page.route(f"**/{rpc}", answer)
        player.page.reload()
        player.press("menu", "verify")
        player.page.get_by_role("dialog", name="The shuffle").wait_for()
        player.page.unroute(f"**/{rpc}")
        return player.dialog.inner_text()

    def deal_another_hand(reply):
        hand = next(event["cardsDealt"]["cards"] for event in reply["events"] if "cards" in event.get("cardsDealt", ()))
        hand[0] = "AS" if hand[0] != "AS" else "AH"

    player = visit(local_server.url)
    player.start(game, **form)
    for _ in range(12):
        player.step()
    player.wait()
    player.resign()
    player.caption.get_by_text("resigned").wait_for()
    assert "This browser cut the cards" in verdict_if("GetRecord", lambda reply: None)
    for forged, words in (({"secret": "A" * 43 + "="}, "not the one that it sealed"), ({"cuts": ["", ""]}, "deal 1")):
        assert words in verdict_if("GetRecord", lambda reply, forged=forged: reply["record"]["shuffle"].update(forged))
    assert "of deal 1 do not follow" in verdict_if("GetState", deal_another_hand)


def test_a_mistake_is_shown_on_the_table_and_can_be_tried_again(visit, local_server):
    table = local_server.api.create("binoklis", [{}, bot("hard")], {"target": 300}, seed=3, bot_seed=3)
    while not (state := table.state(0, wait_for_turn=True)).HasField("result"):
        table.move(next(move.notation for move in state.legal_moves if move.HasField("play")))
    player = visit(local_server.url, bookmark=bookmark(table), screen="small")
    player.press("review")
    expect(player["mistake-1"]).to_contain_text(re.compile(r"\d+% → \d+%You.\d+ · Bot.\d+Played .*It .*Better "))
    expect(player.page.locator(".chart g path").first).to_have_attribute("d", re.compile(r"V\d"))
    player.press("mistake-1")
    player.page.reload()
    expect(player.caption).to_contain_text(re.compile(r"Played .*\d+% to win.*Better .*\d+% to win"))
    expect(player.page.locator(".stock")).to_contain_text(re.compile(r"Stock: \d+Trump"))
    player.check_layout("back", "slider", "on", "try again")
    hand = player.cards(".hand")
    assert player.page.locator(".hand .played").count() == 1
    player.press("on")
    assert len(player.cards(".hand")) <= len(hand) and player.page.locator(".played").count() <= 1
    player.press("back", "try again")
    assert player.wait() == "turn" and player.cards(".hand") == hand and player.match_id != table.id


def test_a_replay_has_every_move_even_after_the_match_has_expired(visit, local_server):
    api = local_server.api
    guest = api.CreatePlayer(name="Ana")
    created = api.CreateMatch(
        guest.player_token, rules={"tabinet": {"target": 5}}, seats=[{}, bot()], ttl={"seconds": 4}
    )
    moves = len(
        Table(api, created).play_out() and api.GetRecord(guest.player_token, match_id=created.match_id).record.moves
    )
    time.sleep(4.2)
    player = visit(f"{local_server.url}/#player={guest.player_token}", screen="phone")
    player.press("accept", created.match_id)
    for move in range(moves):
        expect(player.caption).to_contain_text(f"Move {move} of {moves}")
        player.page.keyboard.press("ArrowRight")
    expect(player.caption).to_contain_text(re.compile(r"exactly 5|burnt at"))
    expect(player["try again"]).to_be_disabled()
    player.forgive()


@pytest.mark.parametrize(
    ("game", "preset"), [("tabinet", ""), ("tabinet", "tablic"), ("binoklis", ""), ("binoklis", "pinochle")]
)
def test_a_guided_deal_teaches_as_it_goes(visit, local_server, game, preset):
    player, tips = visit(local_server.url, screen="small"), []
    player.start(game, "how", preset=preset)
    player.press("lesson")
    expect(player.dialog).to_contain_text("short match")
    while (wanted := player.wait()) != "over":
        if wanted == "dialog":
            player.dismiss()
            continue
        tips += player.page.locator(".caption .tip").all_inner_texts()
        player.press("hint")
        expect(player.caption).to_contain_text("Hint:")
        player.press("play")
    assert len(tips) == len(set(tips)) >= 5
    assert tips[0].startswith({"tabinet": "Tap a card in your hand", "binoklis": "You lead"}[game])
    expect(player["lobby"]).to_have_text("New match")


def test_undo_keeps_the_tips_of_a_guided_deal(visit, local_server):
    player = visit(local_server.url)
    player.press("how", "lesson")
    assert [player.step(), player.step(), player.wait()] == ["dialog", "turn", "turn"]
    player.press("undo")
    expect(player.caption).to_contain_text("Tap a card in your hand")


def test_the_daily_deal_is_the_same_for_everyone_and_is_resumed(visit, local_server):
    first, second = visit(local_server.url), visit(local_server.url)
    for player in (first, second):
        player.press("daily")
        for _ in range(3):
            player.step()
        player.wait()
    assert first.cards(".table") == second.cards(".table") and first.match_id != second.match_id
    expect(first.page.locator(".own")).to_contain_text("deal 1 of 2")
    begun = first.match_id
    first.press("home", "daily")
    assert first.match_id == begun
    local_server.api.Resign(first.kept("player")["token"], match_id=begun)
    first.press("continue", "home", "daily")
    first["review"].wait_for()
    assert first.match_id == begun and first["rematch"].count() == 0
    first.forgive()


def test_friends_play_through_two_instances_and_a_third_watches(visit, redis_pair):
    first, second = redis_pair
    host = visit(first.url)
    host.start("tabinet", "invite", target="7", name=HTML_NAME)
    invite, watch = (host[f"{key}-link"].input_value().replace(first.url, second.url) for key in ("invite", "watch"))
    guest = visit(invite, screen="phone", locale="lt")
    guest.overhear()
    guest["name"].fill("Žydrė")
    guest.press("join")
    assert host.wait() == "turn"
    watcher = visit(watch, locale="ro")
    watcher.overhear()
    for player in (guest, watcher):
        expect(player.page.locator(".seat .name").filter(has_text="Ona")).to_have_text(HTML_NAME)
        assert player.page.locator("img, b").count() == 0
    expect(guest.page.locator(".stock")).to_contain_text("Kaladė")
    expect(watcher.page.locator(".stock")).to_contain_text("Talon")
    play_together(host, guest, watcher)
    check_nothing_hidden(guest, first.api)
    assert not any(reply.get("state", {}).get("position", {}).get("hand") for reply in watcher.replies())

    first_match = host.match_id
    host.press("rematch")
    expect(guest.caption).to_contain_text(f"Revanšą siūlo: {HTML_NAME}")
    host.press("leave")
    expect(guest.caption).not_to_contain_text("Revanšą")
    host.page.go_back()
    for player in (guest, host, watcher):
        player.press("rematch")
    for player in (guest, host):
        expect(player.page.locator(".hand .card")).to_have_count(6)
    assert (host.wait(), guest.waiting_for()) == ("turn", None)
    assert host.match_id == guest.match_id != first_match
    expect(watcher.page.locator(".spread .card")).to_have_count(4)


def test_two_strangers_meet_through_two_instances_and_see_their_ratings_move(visit, redis_pair):
    ana, bo = players = [visit(server.url, screen="phone") for server in redis_pair]
    ana.press("online")
    with ana.page.expect_response("**/UpdatePlayer"):
        ana["name"].fill("Ana")
    bo.start("tabinet", "online", name="Bo")
    expect(bo.page.locator(".others")).to_contain_text("Ana")
    assert ana.match_id == bo.match_id
    expect(ana.page.locator(".to-move")).to_contain_text(re.compile(r"1:\d\d \([23]:\d\d\)"))
    assert ana["hint"].count() == ana["undo"].count() == 0
    ana.press("emote", "EMOTE_GOOD_LUCK")
    expect(bo.page.locator(".others .remark")).to_contain_text("Good luck!")

    address = bo.page.url
    bo.press("home")
    expect(ana.page.locator(".others")).to_contain_text("offline")
    bo.page.goto(address)
    expect(ana.page.locator(".others")).not_to_contain_text("offline")

    first, second = sorted(players, key=lambda player: not player.page.locator(".own .to-move").count())
    for player in (first, second) * 3:
        player.step()
    # A whole match by taps would take a minute.
    api, tokens = redis_pair[0].api, [player.kept("player")["token"] for player in players]
    tokens.sort(key=lambda token: api.GetState(token, match_id=ana.match_id).state.position.seat)
    Table(api, CreateMatchResponse(match_id=ana.match_id, seat_tokens=tokens, spectator_token=tokens[0])).play_out()
    play_together(ana, bo)
    for player in players:
        won = "You won!" in player.caption.inner_text()
        expect(player["rating"]).to_have_text("Your rating: 1079? (+79)" if won else "Your rating: 921? (−79)")
        player.press("home", "matches", "tab-leaderboard")
        expect(player["rating"]).to_have_text("1079?" if won else "921?")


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
    player.check_layout("pool")


def test_a_pairing_that_is_called_off_leads_back_to_the_queue(visit, serve):
    server = serve(web=True)
    player, leaver, other = visit(server.url, screen="phone"), Person(server.api), Person(server.api, "ana")
    player.start("tabinet", "online", name="Ana")
    match_id = found_match(leaver.find())
    expect(player.page.locator(".panel")).to_contain_text("Shuffling")
    leaver.Resign(match_id=match_id)
    player["bot instead"].wait_for()
    other.Cut(match_id=found_match(other.find()), cut=b"cut")
    expect(player.page.locator(".others")).to_contain_text(f"ana #{other.GetPlayer().player.tag}")


def test_one_who_tires_of_the_queue_gets_a_bot(visit, local_server):
    player = visit(local_server.url, screen="small", locale="sr")
    player.press("online")
    expect(player.page.locator(".panel")).to_contain_text("Tablić, 2 igrača")
    player.press("bot instead")
    assert player.wait() == "turn"
    expect(player["home"]).to_have_text("‹ Tablić")


def test_a_link_brings_the_player_and_all_their_matches_to_another_device(visit, local_server):
    phone = visit(local_server.url, screen="phone")
    phone.start("binoklis", "invite", name="Ana")
    waiting = phone.match_id
    phone.press("home")
    phone.start("binoklis", preset="pinochle")
    phone.wait()
    playing, hand = phone.match_id, phone.cards(".hand")
    phone.press("home", "matches", "tab-profile", "device")
    desktop = visit(phone["device-link"].input_value())
    expect(desktop.page.get_by_role("heading", name="Play here as Ana?")).to_be_visible()
    assert "ctp_" not in desktop.page.url
    desktop.press("accept")
    expect(desktop.page.locator(".row")).to_contain_text(["Your turn", "Waiting for players"])
    expect(desktop[playing]).to_contain_text("Pinochle · Bot")
    desktop.page.goto(f"{local_server.url}/#watch={playing}&token={phone.kept(f'match {playing}')['spectatorToken']}")
    assert desktop.wait() == "turn" and desktop.cards(".hand") == hand

    phone.press("close")
    with phone.page.expect_response("**/UpdatePlayer"):
        phone["name"].fill("Ona")
    desktop.press("home", "matches", "tab-profile")
    expect(desktop["name"]).to_have_value("Ona")

    phone.press("delete", "yes")
    phone.press("matches")
    expect(phone.page.locator(".panel")).to_contain_text("no matches yet")
    assert phone.kept("player") is phone.kept(f"match {waiting}") is None
    desktop.forgive()


@pytest.mark.parametrize("name", ["match", "watch", "find", "replay", "review", "leaderboard", "player"])
def test_a_broken_link_says_so_and_leads_to_the_lobby(visit, local_server, name):
    player = visit(f"{local_server.url}/#{name}=%00ą/x")
    expect(player.page.locator(".panel [role=alert]")).not_to_contain_text("Something went wrong")
    player.press("lobby", "more")
    player.forgive()


def test_a_rated_rematch_that_nobody_accepts_says_so(visit, local_server):
    ana, bo = Person(local_server.api), Person(local_server.api, "Bo")
    (table := rated_table([ana, bo], "pinochle")).Resign(bo.token)
    player = visit(f"{local_server.url}/#player={ana.token}")
    player.press("accept", table.id, "rematch")
    player["leave"].wait_for()
    table.Rematch(ana.token, withdraw=True)  # as the server does after a minute
    expect(player.page.locator(".panel [role=alert]")).to_have_text("Nobody accepted the rematch in time.")
    player.press("lobby", "more")
    assert player["resume"].count() == 0
    player.forgive()


def test_an_invite_that_is_opened_again_leads_to_the_same_seat_and_can_be_given_up(visit, local_server):
    host = visit(local_server.url)
    host.start("tabinet", "invite", players="3", friends="2", name="Ana")
    invite = host["invite-link"].input_value()
    guest = visit(invite, screen="phone")
    guest["name"].fill("Bo")
    guest.press("join")
    guest["leave"].wait_for()
    for player in (host, guest):
        player.page.goto(invite)
        player["leave"].wait_for()
        assert player.match_id == host.match_id
    expect(host.page.locator("ol li")).to_have_text(["You", "Bo", "Empty seat"])
    guest.press("leave")
    expect(guest["play"]).to_be_visible()
    expect(host.page.locator("ol li")).to_have_text(["You", "Empty seat", "Empty seat"])
    host.press("leave")
    expect(host["play"]).to_be_visible()
    assert host["resume"].count() == guest["resume"].count() == 0


def test_a_wrong_api_key_can_be_put_right_on_a_server_with_no_guests(visit, serve, tmp_path):
    (keys := tmp_path / "keys").write_text(f"{KEY} create\n")
    server = serve("--api-keys", keys, web=True)
    player = visit(server.url, screen="phone")
    player.press("play")
    expect(player.page.locator("#notice")).to_contain_text("needs an API key")
    player["api-key"].fill("ne tas raktas ąčę")
    player.press("play")
    expect(player.page.locator("#notice")).to_contain_text("not one of this server's")
    player.press("online")
    expect(player.page.get_by_role("alert").last).to_contain_text("no guest players")
    player.press("lobby")
    player["api-key"].fill(KEY)
    for _ in range(2):
        player.press("play")
        assert player.wait() == "turn"
        player.press("home")
        expect(player.page.locator(".lobby")).to_be_visible()  # until then, "play" is the table's button
    player.press("matches")
    expect(player.page.locator(".row")).to_contain_text(["Your turn", "Your turn"])
    assert KEY not in player.page.evaluate("JSON.stringify(localStorage)")
    player.forgive()


def test_a_reload_a_dropped_connection_and_a_restart_each_resume_the_deal(visit, serve, redis, prefix):
    server = serve("--redis", redis.url, "--redis-prefix", prefix, web=True)
    player = visit(server.url)
    player.start("binoklis", level="easy")
    for _ in range(4):
        player.step()
    player.wait()
    before = player.cards(".table"), player.page.locator(".table").inner_text()
    player.page.reload()
    player.wait()
    assert (player.cards(".table"), player.page.locator(".table").inner_text()) == before
    assert player.problems == []

    for lose, find in (
        (server.kill, server.start),
        (lambda: player.page.context.set_offline(True), lambda: player.page.context.set_offline(False)),
    ):
        lose()
        player.move()
        expect(player.page.locator("#notice")).to_have_text("Reconnecting…")
        find()
        assert player.wait() == "turn"
        expect(player.page.locator("#notice")).to_be_hidden()
    player.forgive("net::ERR_")


def test_a_server_with_no_database_has_matches_and_says_why_it_has_no_online_play(visit, serve):
    player = visit(serve("--database", "off", web=True).url, screen="phone")
    player.press("online")
    expect(player.page.get_by_role("alert").last).to_contain_text("keeps no players")
    player.press("lobby")
    player.press("play")
    expect(player.page.get_by_role("group", name="Your hand")).to_be_visible()
    player.problems.clear()  # the browser logs each refusal


def test_a_player_whom_the_server_has_forgotten_starts_afresh(visit, serve):
    player = visit((server := serve("--database", "memory", web=True)).url)
    player.press("play")
    player.wait()
    server.kill()
    server.start()
    expect(player.page.get_by_role("alert").last).to_contain_text("expired, or was deleted")
    player.press("lobby", "play")
    assert player.wait() == "turn"
    player.forgive()


def test_the_bots_can_be_watched_under_house_rules(visit, local_server):
    player = visit(local_server.url)
    player.start("binoklis", "watch bots", preset="pinochle", players="3", level="easy", target="200")
    assert "dialog" in list(iter(player.step, "over"))
    expect(player.caption).to_contain_text(re.compile(r"Bot \d.* \d{3}\."))
    expect(player.page).to_have_title("Pinochle · cardtable")
    player.press("rules")
    expect(player.dialog).to_contain_text(re.compile("Double pinochle.*300"))


def test_one_who_resigns_against_several_bots_is_not_made_to_watch_them(visit, local_server):
    player = visit(local_server.url, pace="relaxed")
    player.start("binoklis", players="3", level="level1")
    player.wait()
    player.resign()
    expect(player.dialog).to_contain_text("You resigned at")
