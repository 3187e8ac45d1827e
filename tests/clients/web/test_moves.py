"""Making a move: what the page says of it, what it warns of, and the slips that it forgives."""

import re

from playwright.sync_api import expect

from tests.clients.web.player import bookmark
from tests.support.matches import big_table, deck
from tests.support.processes import eventually
from tests.support.servers import bot

CAPTURES = deck("tabinet", "KS 5C 5D 5H 5S 6C  6D 6H 6S 7C 7D 7H  KC TD 4H 3D")
# Seat 0 wins the first trick with AC, and then holds a marriage, a binoklis and a grand binoklis.
GRAND = deck("binoklis", "AC KS QS JD 9C 9C 9D 9D TC TC AD AD  JC JC 9S 9S JS JS TS TS AS AS TD TD  9H JH JH")


def sit(visit, server, game, cards, moves="", options=None, **settings):
    table = server.api.create(game, options=options, decks=[{"cards": cards}])
    for move in moves.split():
        table.move(move)
    player = visit(
        server.url, bookmark=bookmark(table, table.state().position.to_move), **{"screen": "phone"} | settings
    )
    player.wait()
    return table, player


def double_tap(player, key):
    box = player[key].bounding_box()
    for _ in range(2):
        player.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_a_capture_is_built_by_keyboard_with_its_sum_shown_and_a_burn_is_asked_about(visit, local_server):
    table, player = sit(
        visit, local_server, "tabinet", CAPTURES, options={"target": 2, "refusals": 0}, pace="quick", screen="desktop"
    )
    keys = player.page.keyboard
    for key in ("ArrowLeft", "Enter"):
        keys.press(key)
    expect(player.page.get_by_role("button", name="king of spades", pressed=True)).to_be_focused()
    assert player.page.locator(".spread .open").count() == 3
    player["table-3D"].press("Enter")
    expect(player.caption).to_contain_text("is 14, and no cards with 3")
    for key in ("table-KC", "table-TD"):
        player[key].press("Enter")
    expect(player.caption).to_contain_text(re.compile(r"^10♦. = 10, and K♠. takes 14"))
    expect(player["play"]).to_be_disabled()
    player["table-4H"].press("Enter")
    expect(player.caption).to_contain_text("Burns you at 3")
    player["play"].press("Enter")
    expect(player.dialog).to_contain_text("brings you to 3")
    keys.press("Escape")
    assert table.state().version == 1
    for key in ("table-KC", "play"):
        player[key].press("Enter")
    expect(player.page.get_by_role("dialog", name="You won!")).to_contain_text("Card points")


def test_the_probe_finds_no_turn_while_a_confirmed_move_is_on_its_way(visit, local_server):
    table, player = sit(visit, local_server, "tabinet", CAPTURES, options={"target": 2, "refusals": 0})
    player.press("hand-KS", "table-KC", "table-TD", "table-4H", "play")
    assert player.wait() == "dialog"
    assert player.page.evaluate("document.querySelector('[data-key=yes]').click(), probe.waitingFor()") is None
    eventually(lambda: table.state().version > 1, "the move")


def test_points_that_are_due_are_counted_and_a_burn_by_them_is_asked_about(visit, local_server):
    """Seat 0 can take 27 cards or more at once, with so many points that the 3 for cards will burn it."""
    match = big_table(46, seed=1)
    trial = local_server.api.create(options={"target": 1000}, seed=1)
    for move in (history := match.position(0).history):
        trial.move(move)
    state = trial.state(match.to_move, with_effects=True)
    move, effect = max(zip(state.legal_moves, state.effects, strict=True), key=lambda pair: pair[1].cards_taken)
    assert effect.cards_taken >= 27
    table = local_server.api.create(options={"target": effect.total + 2}, seed=1)
    for each in history:
        table.move(each)
    player = visit(local_server.url, bookmark=bookmark(table, match.to_move))
    player.press(f"hand-{move.play.card}", *(f"table-{card}" for card in move.play.capture), "play")
    expect(player.dialog).to_contain_text(f"When this deal ends you will have {effect.total + 3}")
    player.press("yes")
    expect(player[f"seat-{match.to_move}"]).to_contain_text(f"+3 due: burns at {effect.total + 3}")
    expect(player[f"seat-{match.to_move}"]).not_to_contain_text("to go")


def test_the_server_judges_a_capture_that_it_has_not_listed(visit, local_server):
    match = big_table(30, seed=1)
    table = local_server.api.create(options={"target": 1000}, seed=1)
    for move in match.position(0).history:
        table.move(move)
    state = table.state(0)
    listed = {frozenset(move.play.capture) for move in state.legal_moves}
    largest = max(state.legal_moves, key=lambda move: len(move.play.capture)).play
    twin = next(card for card in largest.capture if card[0] == largest.card[0])
    rest = frozenset(largest.capture) - {twin}
    assert state.more_legal_moves and rest not in listed
    player = visit(local_server.url, bookmark=bookmark(table), screen="phone")
    odd = next(card for card in sorted(rest) if card[0] not in ("A", largest.card[0]))
    player.press(f"hand-{largest.card}", *(f"table-{card}" for card in sorted(rest - {odd})), "play")
    expect(player.caption).to_contain_text("do not split into groups")
    player.forgive()
    player.press(f"table-{odd}", "play")
    made = table.state(after_version=state.version, wait_for_change=True).position.history[-1]
    assert set(made[3:].split("+")) == rest


def test_a_barred_card_says_why(visit, local_server):
    table = local_server.api.create("binoklis", [{}] * 4, seed=1)
    table.move(table.state(0).position.hand[0])
    barred = table.state(1, with_effects=True).blocked[0]
    player = visit(local_server.url, bookmark=bookmark(table, 1), screen="phone", locale="ro")
    player.wait()
    player.press(f"hand-{barred.card}")
    expect(player.caption).to_contain_text("trebuie să răspunzi la culoare")
    expect(player["play"]).to_be_disabled()


def test_melds_show_their_points_and_one_that_spoils_a_better_is_asked_about(visit, local_server):
    """With four players there is no stock, and a seat declares all its melds before its first card."""
    table = local_server.api.create(
        "binoklis", [{}] * 4, decks=[{"cards": deck("binoklis", " ".join(GRAND[:12]), "9H")}]
    )
    player = visit(local_server.url, bookmark=bookmark(table), screen="phone")
    expect(player.caption).to_contain_text("You can declare")
    options = player.page.locator(".options button")
    expect(options).to_have_text(["Grand binoklis+180", "Binoklis+40", "Marriage in spades+20"])
    player.press("move-marriage:S", "play")
    expect(options).to_have_count(2)
    player.press("move-binoklis")
    expect(player.caption).to_contain_text("Gives up: Grand binoklis")
    player.press("play")
    expect(player.dialog).to_contain_text("Grand binoklis, for 180")
    player.press("no", "move-grand-binoklis", "play")
    expect(player["seat-0"].locator(".total")).to_have_text("200")


def test_the_keyboard_keeps_its_place_in_the_meld_step_and_a_held_key_plays_nothing(visit, local_server):
    options = {"declare_before_draw": True}
    table, player = sit(visit, local_server, "binoklis", GRAND, "AC JC", options, screen="desktop")
    keys = player.page.keyboard
    expect(player["move-grand-binoklis"]).to_be_focused()
    expect(player.caption).to_contain_text("Pick a meld to declare, or draw")
    keys.press("Enter")
    player["play"].focus()
    keys.down("Enter")
    expect(player.page.locator(".hand button").first).to_be_focused()
    for _ in range(5):
        keys.down("Enter")
    keys.up("Enter")
    assert table.state().position.history[2:] == ["grand-binoklis", "draw"]
    assert player.page.locator(".picked").count() == 0


def test_a_double_tap_spends_one_refusal_and_does_not_answer_the_question_that_it_raises(visit, local_server):
    table, player = sit(visit, local_server, "tabinet", CAPTURES)
    player.press("move-refuse")
    double_tap(player, "play")
    expect(player["seat-0"]).to_contain_text("Refuse the table")
    assert player.wait() == "turn" and table.state().position.history == ["refuse"]

    player.page.evaluate("""() => {
        const [first, second] = [document.querySelector("[data-key=hint]"), document.querySelector("[data-key=log]")];
        const tap = { bubbles: true, cancelable: true, detail: 1, clientX: 5, clientY: 5 };
        for (const each of [first, second]) each.dispatchEvent(new MouseEvent("click", tap));
    }""")
    assert player.dialog.count() == 0


def test_a_late_hint_leaves_the_pick_alone(visit, local_server):
    _, player = sit(visit, local_server, "tabinet", CAPTURES)
    held = []
    player.page.route("**/SuggestMove", lambda route: held.append(route))
    player.press("hint", "hand-5C")
    eventually(lambda: player.page.title() and held, "the request")[0].continue_()
    expect(player.caption).to_contain_text(re.compile(r"Hint: K♠.*\d+% to win\. It "))
    assert player.page.locator(".picked").get_attribute("data-card") == "5C"
    player.page.unroute("**/SuggestMove")
    player.press("hint")
    expect(player["hand-KS"]).to_have_attribute("aria-pressed", "true")


def test_last_moves_the_log_and_the_score_sheet_outlast_a_reload(visit, local_server):
    cards = deck("tabinet", "KS 5C 9H 2D 2H 2S  5D 9D 6S 7C 7D 7H  KC TD 4H KD")
    table, player = sit(visit, local_server, "tabinet", cards, "KS:KC+KD+TD+4H 5D 5C:5D 9D 2D 6S", {"target": 1000})
    expect(player["seat-1"].locator(".last")).to_have_text(re.compile("^6♠"))
    for move in ("9H:9D", "7C"):
        table.move(move)
    while table.state().position.deal_number == 1:
        table.move()
    expect(player.dialog).to_contain_text("Cards taken")
    player.page.reload()
    player.press("log")
    player.press(player["deal-1"].locator("summary"))
    expect(player["deal-1"]).to_contain_text(re.compile(r"You: 5♣. takes 5♦"))
    counts = player["deal-1"].get_by_role("row", name="Cards taken").locator("td").all_inner_texts()
    assert sum(map(int, counts)) == 52


def test_cancelled_tablas_are_on_the_score_sheet(visit, local_server):
    cards = deck("tabinet", "KS 5C 9H 2D 2H 2S  6D 5D 6S 7C 7D 7H  KC TD 4H KD")
    table, player = sit(visit, local_server, "tabinet", cards, "KS:KC+KD+TD+4H 6D 5C 6S:6D 2D 7C:2D+5C")
    table.Resign(1)
    expect(player.dialog.get_by_role("row", name="Tablas cancelled").locator("td")).to_have_text(["1", "1"])


def test_undo_goes_back_to_the_last_choice_and_leaves_no_second_match(visit, local_server):
    player = visit(local_server.url, screen="phone")
    player.start("binoklis", level="level2")
    player.wait()
    player.resign()
    player.step()
    player.press("rematch")
    player.page.locator("[data-turn]").wait_for()
    expect(player["undo"]).to_be_disabled()
    first, hand = player.match_id, player.cards(".hand")
    player.step()
    player.wait()
    player.press("undo")
    player.page.wait_for_url(lambda url: first not in url)
    assert player.wait() == "turn" and player.cards(".hand") == hand
    expect(player["seat-1"]).to_contain_text("Level 2")
    player.step()
    player.wait()
    player.press("home", "matches")
    expect(player.page.locator(".row")).to_contain_text(["Your turn", "Bot won"])
    expect(player.page.locator(".row")).to_have_count(2)
    player.forgive()


def test_a_seat_on_autopilot_can_be_taken_back(visit, local_server):
    table = local_server.api.create(seats=[{}, bot()])
    table.SetAutopilot(0, expected_version=1, **bot())
    player = visit(local_server.url, bookmark=bookmark(table))
    player.press("take back")
    assert player.wait() == "turn"
