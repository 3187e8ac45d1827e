"""Whole visits: from the lobby to a match, its review and its replay, alone and with others."""

import json
import re
import time
from collections import Counter

import pytest
from playwright.sync_api import expect

from cardtable.engine import PRESETS, Match
from cardtable.engine.games import NAMED_RULES
from cardtable.wire.positions import read_rules, write_position, write_rules
from tests.clients.web.player import bookmark, play_together
from tests.support.players import Person
from tests.support.processes import eventually
from tests.support.servers import Table, bot

HTML_NAME = '<img src=x onerror="alert(1)"><b>Ona'
KEY = "s3cr3t-key-of-the-table"


def cards_in(value):
    text = re.sub(r'"(?:cut|shuffleCommitment|\w*[tT]oken)": "[^"]*"', "", json.dumps(value))  # base64 can spell a card
    return re.findall(r"\b[2-9TJQKA][CDHS]\b", text)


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
    ("game", "form"),
    [
        pytest.param("tabinet", {}, marks=pytest.mark.long),
        pytest.param("auction", {"preset": "binokel"}, marks=pytest.mark.long),
        ("binoklis", {"preset": "pinochle"}),
    ],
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


@pytest.mark.parametrize("preset", ["partnership-pinochle", "double-deck-pinochle", "binokel"])
def test_an_auction_games_shuffle_checks_out_even_after_the_match_has_expired(visit, local_server, preset):
    guest = Person(local_server.api)
    rules, seats = PRESETS[preset].with_options(deals=1), [{}, *[bot("level1")] * (PRESETS[preset].usual_players - 1)]
    made = guest.CreateMatch(rules=write_rules(rules), seats=seats, fair_shuffle=True)
    guest.Cut(match_id=made.match_id, cut=b"cut")
    Table(local_server.api, made).play_out()
    eventually(lambda: guest.GetPlayer(with_statistics=True).statistics, "the result")
    local_server.api.DeleteMatch(made.owner_token, match_id=made.match_id)
    player = visit(f"{local_server.url}/#match={made.match_id}", person=guest)
    player["slider"].wait_for()
    player.press("menu", "verify")
    expect(player.page.get_by_role("dialog", name="The shuffle checks out")).to_be_visible()
    player.forgive()


def test_a_replay_shows_each_finished_trick_keeps_its_place_and_offers_no_try_once_resigned(visit, local_server):
    table = local_server.api.create("binoklis", [{}] * 3, {"deals": 2}, seed=1)
    for _ in range(6):
        table.move(next(m.notation for m in table.state(table.state().position.to_move).legal_moves if m.play.card))
    table.Resign(0)
    table.play_out()
    player = visit(local_server.url, bookmark=bookmark(table) | {"seat": 0})
    player.press("replay")
    player["slider"].fill("3")
    expect(player.page.locator(".trick .card")).to_have_count(3)
    expect(player["try again"]).to_be_enabled()
    player.page.wait_for_url("**step=3")
    player.page.reload()
    expect(player.caption).to_contain_text("Move 3 of")
    player["slider"].fill("9")
    expect(player["try again"]).to_be_disabled()
    last_trick = """() => {
        while (!document.querySelector(".caption").innerText.includes("Deal 2")) probe.control("on").click();
        probe.control("back").click();
        return [".trick .card", ".hand .card"].map((cards) => document.querySelectorAll(cards).length);
    }"""
    assert player.page.evaluate(last_trick) == [3, 0]


def test_a_mistake_is_shown_on_the_table_and_can_be_tried_again(visit, local_server):
    table = local_server.api.create("binoklis", [{}, bot("hard")], {"target": 300}, seed=3, bot_seed=3)
    while not (state := table.state(0, wait_for_turn=True)).HasField("result"):
        table.move(next(move.notation for move in state.legal_moves if move.HasField("play")))
    player = visit(local_server.url, bookmark=bookmark(table), screen="small")
    player.press("review")
    expect(player["mistake-1"]).to_contain_text(
        re.compile(r"\d+% → \d+%You:.\d+ · Bot:.\d+ · Trump .* · (Trick .*|On lead)Played .*Better ")
    )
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
        while f"Move {move} of" in player.caption.inner_text():  # a deal's end and the next deal are two steps
            player.page.keyboard.press("ArrowRight")
    expect(player.caption).to_contain_text(re.compile(r"exactly 5|burnt at"))
    expect(player["try again"]).to_be_disabled()
    player.forgive()


LESSONS = {
    "tabinet": "^Tap a card, .*refuse the table.*27 cards",
    "tablic": "^Tap a card in your hand(?!.*27).*the most cards",
    "binoklis": "^You lead.*declare a meld",
    "pinochle": "^You lead(?=.*nine of trump).*before the draw",
    "partnership-pinochle": "^Bid what.*Name a long suit.*Pass as many cards back.*throw in",
    "double-deck-pinochle": "^Bid what.*Name a long suit.*Follow suit",
    "cutthroat-pinochle": "^Bid what.*Name a long suit.*Put away.*throw in",
    "binokel": "^Bid what.*Name a long suit.*Put away.*everyone.s melds",
    "kreuzbinokel": "^Bid what.*Name a long suit.*Put away.*everyone.s melds",
}
LONG_LESSONS = ("double-deck-pinochle", "cutthroat-pinochle", "kreuzbinokel")


@pytest.mark.parametrize(
    "preset", [pytest.param(each, marks=[pytest.mark.long] if each in LONG_LESSONS else []) for each in LESSONS]
)
def test_a_guided_deal_teaches_as_it_goes(visit, local_server, long, preset):
    """Unless `long`, it is left once it has taught what it must."""
    player, tips = visit(local_server.url, screen="small"), []
    player.start(NAMED_RULES[preset].game, "how", preset=preset)
    player.press("lesson")
    expect(player.dialog).to_contain_text("short match")
    while (wanted := player.wait()) != "over":
        if wanted == "dialog":
            player.dismiss()
            continue
        tips += player.page.locator(".caption .tip").all_inner_texts()
        player.look()
        if len(tips) >= 5 and re.search(LESSONS[preset], " ".join(tips)) and not long:
            player.resign()
        else:
            player.take_hint()
    assert len(tips) == len(set(tips)) >= 5
    assert re.search(LESSONS[preset], " ".join(tips))
    expect(player["lobby"]).to_have_text("New match")


def test_undo_keeps_the_tips_of_a_guided_deal(visit, local_server):
    player = visit(local_server.url)
    player.press("how", "lesson")
    assert [player.step(), player.step(), player.wait()] == ["dialog", "turn", "turn"]
    player.press("undo")
    expect(player.caption).to_contain_text("refuse the table for four new cards")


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
    expect(host.caption).to_contain_text("Waiting for Žydrė to accept.")
    host.press("withdraw")
    expect(guest.caption).not_to_contain_text("Revanšą")
    for player in (guest, host, watcher):
        player.press("rematch")
    for player in (guest, host):
        expect(player.page.locator(".hand .card")).to_have_count(6)
    assert (host.wait(), guest.waiting_for()) == ("turn", None)
    assert host.match_id == guest.match_id != first_match
    expect(watcher.page.locator(".spread .card")).to_have_count(4)


def test_a_broken_link_says_so_and_leads_to_the_lobby(visit, local_server):
    player = visit(local_server.url)
    screens = "match watch find replay review leaderboard player tournament challenge coach-review"
    for name in screens.split():
        player["online"].wait_for()
        player.page.goto(f"{local_server.url}/#{name}=%00ą/x")
        expect(player.page.locator(".panel [role=alert]")).not_to_contain_text("Something went wrong")
        player["lobby"].press("Enter")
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


def test_an_invite_says_whose_match_it_is_and_is_read_out_of_whatever_was_pasted(visit, local_server):
    host = visit(local_server.url)
    host.start("binoklis", "invite", players="pairs", friends="3", target="500")
    host.dialog.locator("input").fill("Alexa")
    host.press("no", "invite")
    expect(host.dialog.locator("input")).to_be_focused()
    host.page.keyboard.type("Ana\n")
    expect(host.panel).to_contain_text("Binoklis · 4, in pairs · to 500")
    link, line = host["invite-link"].input_value(), host.page.locator("p:has(code)").inner_text()
    guest = visit(f"{link}.", screen="small")
    expect(guest.panel).to_contain_text("Ana invites you")
    far = link.replace("127.0.0.1", "play-card-game.example")
    for pasted in (line, f"Come and play: {far}.", line.split()[-1].lower().replace("-", " ")):
        guest.press("home", "have a code")
        guest["code"].fill(pasted)
        guest["code"].press("Enter")
        expect(guest.page.locator("ol li").first).to_have_text("Ana · Partner")
    guest["side"].select_option(label="Against the host")
    guest["name"].fill("Bo")
    guest.press("join")
    expect(host.page.locator("ol li")).to_have_text(
        ["You", "Bo · Opponent", "Empty seat · Partner", "Empty seat · Opponent"]
    )


def test_the_way_back_leads_only_to_a_match_under_way_and_the_badge_counts_them_all(visit, local_server):
    ana = Person(local_server.api)
    resigned, *others = [ana.create(seats=[{}, {}, {}]) for _ in range(26)]
    resigned.Resign(0)
    player = visit(local_server.url, person=ana)
    expect(player.page.locator(".badge")).to_have_text("25")
    for table in others:
        local_server.api.DeleteMatch(table.tokens["owner"], match_id=table.id)
    expect(player["resume"]).to_have_count(0)
    expect(player.page.locator(".badge")).to_have_count(0)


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
    player.press("home", "more", "follow", "begin")
    expect(player.notice).to_contain_text("not allowed")  # the key lacks the scope for advice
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
    expect(player.news).to_contain_text("have been deleted")
    player.press("play")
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


def test_a_seat_that_has_resigned_is_offered_no_move_while_its_bot_thinks(visit, local_server):
    table = local_server.api.create("binoklis", [{}] * 3, bot_delay={"seconds": 60})
    table.Resign(0)
    player = visit(local_server.url, bookmark=bookmark(table))
    expect(player.caption).to_contain_text("A bot is playing your seat out")
    assert table.state().position.to_move == 0 and player.waiting_for() is None


def test_a_bot_is_not_said_to_have_resigned_with_its_partner(visit, local_server):
    (table := local_server.api.create("binoklis", [bot(), bot(), {}, bot()], {"partnerships": True})).Resign(2)
    expect(visit(local_server.url, bookmark=bookmark(table, 2)).caption).to_have_text(
        re.compile(r"^You lostYou resigned")
    )
