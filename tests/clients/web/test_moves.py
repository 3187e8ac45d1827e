"""Making a move: what the page says of it, what it warns of, and the slips that it forgives."""

import random
import re
from collections import Counter
from dataclasses import replace

from playwright.sync_api import expect

from cardtable.engine import PRESETS, BinoklisRules, Match, TabinetRules, effects_of
from cardtable.wire.positions import write_rules
from tests.clients.web.player import bookmark
from tests.support.matches import big_table, deck, lively_move, notation
from tests.support.processes import eventually
from tests.support.servers import Table, bot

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


def sit_where(visit, server, rules, is_wanted, players=2):
    """In the first position of a random match that is so, in the seat that is to move."""
    for seed in range(5000):
        match, rng, moves = Match(rules, players, seed=seed), random.Random(seed), []
        while not match.result and not is_wanted(match):
            moves.append(str(lively_move(match, rng)))
            match.play(moves[-1])
        if not match.result:
            break
    table = Table(server.api, server.api.CreateMatch(rules=write_rules(rules), seats=[{}] * players, seed=seed))
    for move in moves:
        table.move(move)
    player = visit(server.url, bookmark=bookmark(table, match.to_move), screen="small")
    player.wait()
    return table, player, table.state(match.to_move, with_effects=True)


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
    player.enlarge_text()
    player.check_layout()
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
    player.press(f"hand-{move.play.card}", *(f"table-{card}" for card in move.play.capture))
    expect(player["play"]).to_be_enabled()
    player["play"].evaluate("(it) => { it.click(); it.click(); }")
    expect(player.dialog).to_have_count(1)
    expect(player.dialog).to_contain_text(f"When this deal ends you will have {effect.total + 3}")
    player.press("yes")
    expect(player[f"seat-{match.to_move}"]).to_contain_text(f"+3 due: burns at {effect.total + 3}")
    expect(player[f"seat-{match.to_move}"]).not_to_contain_text("to go")


def test_a_capture_that_burns_at_once_is_asked_about_even_if_every_move_burns_later(visit, local_server):
    def is_doomed(match):
        burns = [each.burn for each in effects_of(match.position(match.to_move), match.legal_moves())]
        return all(burns) and len({burn.later for burn in burns}) == 2

    table, player, state = sit_where(visit, local_server, TabinetRules(target=14), is_doomed)
    move = next(move for move, effect in zip(state.legal_moves, state.effects, strict=True) if not effect.burn.later)
    player.press(f"hand-{move.play.card}", *(f"table-{card}" for card in move.play.capture), "play")
    expect(player.dialog).to_contain_text("This move brings you to")
    assert table.state().version == state.version


def test_a_card_that_is_played_over_a_claim_is_asked_about(visit, local_server):
    _, player, _ = sit_where(visit, local_server, BinoklisRules(target=50), lambda m: "claim" in notation(m))
    player.press(player.page.locator(".hand button:not(.dim)").first, "play")
    expect(player.dialog).to_contain_text("This would win the match at once: Claim the match")
    player.press("no", "move-claim", "play")
    expect(player.dialog).to_contain_text("You won!")


def test_a_burnt_player_is_told_why_they_play_on_and_a_tie_why_there_is_another_deal(visit, local_server):
    def is_burnt(match):
        return match.to_move in match.position(None).out

    _, player, _ = sit_where(visit, local_server, TabinetRules(target=3), is_burnt, players=3)
    expect(player.caption).to_contain_text("You are burnt, but play this deal out")

    def ties(match):
        (after := match.copy()).play(match.legal_moves()[0])
        return (match.deal_number, after.deal_number) == (1, 2) and not after.result

    table, player, state = sit_where(visit, local_server, replace(PRESETS["tablic"], target=5), ties)
    table.move(state.legal_moves[0].notation)
    expect(player.dialog).to_contain_text("The highest scores are level, so there is another deal.")


def test_a_bid_is_stepped_past_those_that_are_listed_up_to_the_highest(visit, local_server):
    table = local_server.api.create("auction", [{}] * 4, {"variant": "VARIANT_DOUBLE_DECK"}, seed=1)
    player = visit(local_server.url, bookmark=bookmark(table))
    for key, times in (("bid much more", 4), ("bid more", 2), ("bid less", 1)):
        for _ in range(times):
            player[key].click()
    expect(player.caption).to_contain_text("must come to 115")
    player.press("play")
    for move in ("bid:495", "pass", "pass"):
        eventually(lambda: table.state().position.history, "the bid")
        table.move(move)
    expect(player["move-bid"]).to_have_text("Bid 500")
    expect(player["bid more"]).to_be_disabled()
    assert table.state().position.history[0] == "bid:115"


def test_a_bidder_with_no_marriage_is_told_why_they_must_throw_in(visit, local_server):
    hand = [rank + suit for rank in "ATKJJ" for suit in "CDHS"]
    rest = list((Counter(PRESETS["double-deck-pinochle"].pack) - Counter(hand)).elements())
    table = local_server.api.create(
        "auction", [{}] * 4, {"variant": "VARIANT_DOUBLE_DECK"}, decks=[{"cards": hand + rest}]
    )
    for move in ("bid:50", "pass", "pass", "pass"):
        table.move(move)
    player = visit(local_server.url, bookmark=bookmark(table))
    expect(player.caption).to_contain_text("You have no marriage")
    expect(player["move-throw-in"]).not_to_be_focused()


def test_binokel_has_the_german_suits_and_shows_the_dabb_the_melds_and_the_bids_progress(visit, local_server):
    hand = "AS TS KS QS JS JD AC AH AD TC TH TD"
    rest = list((Counter(PRESETS["binokel"].pack) - Counter(hand.split())).elements())
    options = {"variant": "VARIANT_BINOKEL"}
    table = local_server.api.create("auction", [{}] * 3, options, decks=[{"cards": [*hand.split(), *rest]}])
    for move in ("bid:300", "pass", "pass"):
        table.move(move)
    player = visit(local_server.url, bookmark=bookmark(table), screen="small")
    expect(player.page.locator(".laid-out [data-card]")).to_have_count(4)
    assert sorted(player.cards(".laid-out")) == sorted(rest[-4:])
    expect(player["hand-QS"]).to_have_accessible_name("Ober of leaves")
    player.press("move-trump:S")
    expect(player.caption).to_contain_text("With leaves as trump")
    player.press("play")
    for left, card in enumerate(("TC", "TH", "TD", "TS")):
        expect(player.caption).to_contain_text(f"Bury {4 - left} card")
        player.press(f"hand-{card}", "play")
    expect(player.dialog).to_contain_text(re.compile("Run in leaves.*150.*Binokel.*Player 2.*Player 3.*Dabb.*Buried"))
    player.dismiss()
    expect(player["stock"]).to_contain_text(f"Bid 300You{table.state().position.totals[0] + 40} so far")
    rival = visit(local_server.url, bookmark=bookmark(table, 1), locale="de")
    expect(rival["stock"]).to_contain_text(str(table.state().position.totals[0]))
    rival.press("stock")
    assert rival.dialog.locator("p:has(.chip)").count() == 2  # the trump and the Dabb, and not the buried cards


def test_on_a_crowded_table_the_server_says_what_can_be_added_and_what_that_does(visit, local_server):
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
    player.press(f"hand-{largest.card}", *(f"table-{card}" for card in sorted(rest - {odd})))
    expect(player.caption).to_contain_text(re.compile(r"= [\d /]+, and .* takes"))
    expect(player["play"]).to_be_disabled()
    asked = local_server.api.CheckCapture(
        play={"card": largest.card, "capture": rest - {odd}}, table=state.position.tabinet.table
    )
    lit = player.page.locator(".spread .open").evaluate_all("(all) => all.map((e) => e.dataset.card)")
    assert set(lit) == set(asked.addable) and odd in lit and player.page.locator(".spread .dim").count() > 0
    player.press(f"table-{odd}")
    expect(player.caption).to_contain_text(f"Takes {len(rest) + 1} cards")
    player.press("play")
    made = table.state(after_version=state.version, wait_for_change=True).position.history[-1]
    assert set(made[3:].split("+")) == rest
    expect(player["seat-0"].locator(".last")).to_contain_text(f"takes {len(rest)} cards")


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
    assert player.page.locator(".hand button[tabindex='0']").count() == 1
    keys.press("Enter")
    expect(player["play"]).to_be_focused()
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


def test_a_failed_hint_is_worded_afresh_in_another_language_and_goes_with_the_next_pick(visit, local_server):
    _, player = sit(visit, local_server, "tabinet", CAPTURES)
    player.page.route("**/SuggestMove", lambda route: route.continue_(post_data="{}"))
    player.press("hint")
    expect(player.notice).to_contain_text("The server did not accept that")
    player.press("menu")
    player["language"].select_option("lt")
    expect(player.notice).to_contain_text("Serveris")
    player.press("close", "hand-5C")
    expect(player.notice).to_be_hidden()
    player.forgive()


def test_last_moves_the_log_and_the_score_sheet_outlast_a_reload(visit, local_server):
    cards = deck("tabinet", "KS 5C 9H 2D 2H 2S  5D 9D 6S 7C 7D 7H  KC TD 4H KD")
    table, player = sit(visit, local_server, "tabinet", cards, "KS:KC+KD+TD+4H 5D 5C:5D 9D 2D 6S", {"target": 1000})
    expect(player["seat-1"].locator(".last")).to_have_text(re.compile("^6♠"))
    player.press("seat-0")
    expect(player.dialog).to_contain_text(re.compile(r"Taken: K.5♣.*10.K.5♦.*4♥.*K♠"))
    player.press("close")
    for move in ("9H:9D", "7C"):
        table.move(move)
    while table.state().position.deal_number == 1:
        table.move()
    expect(player.dialog).to_contain_text(re.compile("27 cards or more.*Cards taken.*Of those, leftovers"))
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
    player.press("continue", "log")
    expect(player.dialog).to_contain_text("A tabla for South cancels one for You")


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
    expect(player.page.locator(".row")).to_contain_text(["Your turn", "You lost"])
    expect(player.page.locator(".row")).to_have_count(2)
    player.forgive()


def test_an_undo_that_would_throw_the_deal_away_asks_first(visit, local_server):
    table = local_server.api.create(seats=[{}, bot("level1")], options={"target": 1000}, seed=1)
    while table.state(0, wait_for_turn=True).position.deal_number == 1:
        table.move()
    player = visit(local_server.url, bookmark=bookmark(table))
    player.wait()
    player.press("undo")
    expect(player.dialog).to_contain_text("these cards will be shuffled again")
    player.press("no")
    assert player.wait() == "turn" and player.match_id == table.id
    player.press("undo", "yes")
    player.page.wait_for_url(lambda url: table.id not in url)
    expect(player.page.locator(".stock")).to_contain_text("Stock: 0")
    player.forgive()


def test_a_seat_on_autopilot_can_be_taken_back(visit, local_server):
    table = local_server.api.create(seats=[{}, bot()])
    table.SetAutopilot(0, expected_version=1, **bot())
    player = visit(local_server.url, bookmark=bookmark(table))
    player.press("take back")
    assert player.wait() == "turn"
