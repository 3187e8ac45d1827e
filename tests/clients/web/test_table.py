import itertools
import json
import random
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from cardtable.engine import IllegalMoveError, Match, Play
from cardtable.wire.positions import read_rules, write_position
from tests.clients.web.player import cards_in
from tests.support.matches import big_table, deck

HTML_NAME = '<img src=x onerror="alert(1)"><b>Ona'


def ticket(table, seat=0):
    return {"matchId": table.id, "token": table.tokens[seat], "seated": True}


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


@pytest.mark.parametrize(("game", "target", "phone"), [("tabinet", "15", True), ("binoklis", "150", False)])
def test_a_whole_match_then_its_review_and_a_rematch(visit, memory_server, game, target, phone):
    player = visit(memory_server.url, phone=phone)
    player.start(game, target=target, level="easy")
    player.press("hint")
    expect(player.page.locator(".caption")).to_contain_text(re.compile(r"Hint: .*\d+% to win"))
    player.page.reload()
    steps = Counter(iter(player.step, "over"))
    assert steps["turn"] and steps["dialog"]
    assert player.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    check_nothing_hidden(player, memory_server.api)
    player.press("review")
    expect(player.page.locator(".chart polyline")).to_have_attribute("points", re.compile(r"\d"), timeout=60_000)
    player.press("close")
    before = player.page.url
    player.press("rematch")
    player.page.wait_for_url(lambda url: url != before)
    assert player.wait() in ("turn", "dialog")


def test_two_browsers_play_through_two_instances_and_a_third_watches(visit, redis_pair):
    first, second = redis_pair
    host = visit(first.url)
    host.start("tabinet", "invite", target="7", name=HTML_NAME)
    invite, watch = (host[f"{key}-link"].input_value().replace(first.url, second.url) for key in ("invite", "watch"))
    guest = visit(invite, phone=True, locale="lt")
    guest["name"].fill("Žydrė")
    guest.press("join")
    assert host.wait() == "turn"
    watcher = visit(watch, locale="ro")
    for player in (guest, watcher):
        expect(player.page.locator(".seat .name").filter(has_text="Ona")).to_have_text(HTML_NAME)
        assert player.page.locator("img, b").count() == 0
    expect(guest.page.locator(".stock")).to_contain_text("Kaladė")
    expect(watcher.page.locator(".stock")).to_contain_text("Talon")
    assert watcher.cards(".own") == []
    while (wanted := [player.waiting_for() for player in (host, guest)]) != ["over", "over"]:
        for player, step in zip((host, guest), wanted, strict=True):
            if step in ("turn", "dialog"):
                player.step()
    check_nothing_hidden(guest, first.api)
    assert not any(reply.get("state", {}).get("position", {}).get("hand") for reply in watcher.replies())


def test_a_reload_a_dropped_connection_and_a_restart_each_resume_the_deal(visit, serve, redis, prefix):
    server = serve("--redis", redis.url, "--redis-prefix", prefix, web=True)
    player = visit(server.url)
    player.start("binoklis", level="easy")
    for _ in range(4):
        player.step()
    player.wait()
    before = player.cards(".hand"), player.cards(".trick"), player.page.locator(".last").inner_text()
    player.page.reload()
    player.wait()
    assert (player.cards(".hand"), player.cards(".trick"), player.page.locator(".last").inner_text()) == before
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
    player.problems[:] = [problem for problem in player.problems if "net::ERR_" not in problem]


def test_only_legal_choices_are_offered_and_a_burn_is_warned_of_by_keyboard(visit, memory_server):
    cards = deck("tabinet", "KS 5C 5D 5H 5S 6C  6D 6H 6S 7C 7D 7H  KC TD 4H 3D")
    table = memory_server.api.create(options={"target": 2}, decks=[{"cards": cards}])
    player = visit(memory_server.url, ticket=ticket(table), pace="quick")
    keys, page = player.page.keyboard, player.page
    player.wait()
    for key in ("ArrowLeft", "Enter"):
        keys.press(key)
    expect(page.get_by_role("button", name="king of spades", pressed=True)).to_be_focused()
    assert sorted(player.cards(".spread")) == ["3D", "4H", "KC", "TD"] and page.locator(".spread button").count() == 3
    player["table-TD"].press("Enter")
    expect(player["play"]).to_be_disabled()
    for key in ("table-4H", "table-KC", "play"):
        player[key].press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("brings you to 3")
    keys.press("Escape")
    assert table.state().version == 1
    for key in ("table-KC", "play"):
        player[key].press("Enter")
    expect(page.get_by_role("dialog", name="You won!")).to_contain_text("Card points")


def test_any_capture_can_be_made_on_a_big_table(visit, memory_server):
    match = big_table(30, seed=1)
    table = memory_server.api.create(options={"target": 1000}, seed=1)
    for move in match.position(0).history:
        table.move(move)
    player = visit(memory_server.url, ticket=ticket(table), phone=True)
    listed = {move.notation for move in table.state(0).legal_moves}
    player.wait()
    player.press(player.page.locator(".hand .card").last)
    while (offered := player.page.locator(".spread .open:not(.picked)")).count():
        player.press(offered.last)
    player.press("table-JH")  # a group by itself. With it, this is the largest capture, which is listed.
    player.press("play")
    made = table.state(after_version=27, wait_for_change=True).position.history[-1]
    assert made.count("+") > 8 and made not in listed

    rng, cases = random.Random(1), []
    for size, card in itertools.product(range(1, 9), match.position(0).hand * 12):
        taken = rng.sample([each for each in match.position(0).table if each[0] in "A23456" or size < 3], size)
        try:
            cases.append([card, taken, bool(match.copy().play(Play(card, taken)))])
        except IllegalMoveError:
            cases.append([card, taken, False])
    script = (
        "async (cases) => { const m = await import('./captures.js'); return cases.map((c) => m.canTake(c[0], c[1])); }"
    )
    assert player.page.evaluate(script, cases) == [legal for *_, legal in cases]
    assert sum(legal for *_, legal in cases) > 15


def test_the_bots_can_be_watched_under_house_rules(visit, memory_server):
    player = visit(memory_server.url)
    player.start("binoklis", "watch bots", preset="pinochle", players="3", level="easy", target="200")
    assert "dialog" in list(iter(player.step, "over"))
    expect(player.page.locator(".caption")).to_contain_text("won")
    player.press("rules")
    expect(player.page.get_by_role("dialog")).to_contain_text("300")


def test_every_language_has_every_phrase_with_the_same_blanks(visit, memory_server):
    words = visit(memory_server.url).page.evaluate("import('./language.js').then((m) => JSON.stringify(m.LANGUAGES))")
    blanks = [
        {key: set(re.findall(r"{\w+}", text)) for key, text in each.items()} for each in json.loads(words).values()
    ]
    assert len(blanks) == 3 and blanks[0] == blanks[1] == blanks[2]
