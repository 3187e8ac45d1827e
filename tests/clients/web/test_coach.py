"""Following a game at a real table. A hidden match stands in for the cards, and the page is told what seat 0 sees."""

import random
import re

import pytest
from playwright.sync_api import expect

from cardtable.engine import Match
from cardtable.engine.games import NAMED_RULES
from cardtable.wire.seat_records import write_step
from tests.clients.web.test_every_state import bid_once
from tests.support.matches import followed, lively_move


def begin(visit, server, preset, dealer, **options):
    player = visit(server.url, screen="small", **options)
    player.start(NAMED_RULES[preset].game, "follow", preset=preset)
    player["dealer"].select_option(str(dealer))
    player.press("begin")
    player["pack-AS"].wait_for()
    return player


def keys_for(step, seat):
    if not step.move:
        return [*(f"pack-{card}" for card in step.cards), "play"]
    verb, _, rest = step.move.partition(":")
    cards = "hand" if step.seat == seat else "pack"
    if re.fullmatch("[2-9TJQKA][CDHS]", verb):
        return [f"{cards}-{verb}", *(f"table-{card}" for card in rest.split("+") if card), "play"]
    if verb in ("give", "bury"):
        return [f"{cards}-{rest}", "play"] if rest else []
    if verb in ("bid", "pass", "trump", "draw", "refuse", "throw-in", "claim") or step.seat == seat:
        return ["move-bid" if verb == "bid" else f"move-{step.move}", "play"]
    return ["melds", f"move-{step.move}"]


def steps_of_a_deal(preset, seed):
    rules, rng = NAMED_RULES[preset], random.Random(seed)
    match = Match(rules, rules.usual_players, seed=seed)
    choose = bid_once if rules.game == "auction" else lively_move
    for follower in followed(match, 0, lambda match: choose(match, rng)):
        if match.deal_number > 1:
            return [write_step(step) for step in follower.steps], match.position(0).scores
    raise AssertionError


@pytest.mark.parametrize(
    "preset",
    [
        "tabinet",
        "kreuzbinokel",
        *(
            pytest.param(name, marks=pytest.mark.long)
            for name in NAMED_RULES
            if name not in ("tabinet", "kreuzbinokel", "auction")
        ),
    ],
)
def test_a_deal_is_followed_by_taps_with_advice_and_then_reviewed(visit, local_server, preset):
    steps, scores = steps_of_a_deal(preset, seed=1)
    player = begin(visit, local_server, preset, dealer=NAMED_RULES[preset].usual_players - 1)
    for number, step in enumerate(steps, 1):
        if len(player.kept("followed").get("steps", [])) >= number:  # it went without saying
            continue
        if player.dialog.count():
            expect(player.dialog).to_contain_text(re.compile(f"Total{''.join(map(str, scores))}".replace("-", "−")))
            player.page.reload()
            for seat in range(2):
                expect(player[f"seat-{seat}"].locator(".total")).to_have_text(str(scores[seat]).replace("-", "−"))
        if preset == "tabinet" and step.sight == "hand" and 2 < number < len(steps) - 2:  # in the middle of the deal
            expect(player.page.locator(".stock")).not_to_contain_text("52")
        if step.move and step.seat == 0:
            expect(player.caption).to_contain_text("Hint:")
            for advised in player.page.locator(".spread .picked").evaluate_all(
                "(all) => all.map((e) => e.dataset.key)"
            ):
                player[advised].click()
        for key in (keys := keys_for(step, 0)):
            if key == keys[0] and number % 6 == 1:
                player.check_layout(key, "undo")
            if key == "move-bid":
                while player["bid less"].is_enabled():
                    player["bid less"].click()
            if key == "play" or not step.move or player[key].get_attribute("aria-pressed") != "true":
                player[key].click()
        player.page.wait_for_function("(count) => JSON.parse(localStorage.followed).steps?.length >= count", arg=number)
    kept = player.kept("followed")["steps"]
    assert [(each.get("move", ""), sorted(each.get("cards", []))) for each in kept[: len(steps)]] == [
        (step.move, sorted(step.cards)) for step in steps
    ]
    player.press("to review")
    expect(player.panel).to_contain_text(re.compile(r"You: \d+ mistakes? in \d+ decisions"))
    player.press("mistake-1")
    expect(player.caption).to_contain_text(re.compile("Played .*Better "))
    player.check_layout("review")


def test_a_slip_is_undone_and_the_game_outlasts_a_reload_and_a_new_one_asks_first(visit, local_server):
    player = begin(visit, local_server, "double-deck-pinochle", dealer=0)
    hand = [rank + suit for rank in "ATKQJ" for suit in "SSSH"]
    for card in ("AD", "AD", "AD", "AD", "AD", *hand):  # a fifth tap takes all four away
        player[f"pack-{card}"].click()
    player.press("undo")
    expect(player.caption).to_contain_text("19 / 20")
    player.press("pack-JH")
    player.check_layout("play", "pack-JD")
    player.press("play", "bid more", "play")
    expect(player["seat-1"]).to_contain_text("Bid 51")
    player.page.reload()
    assert sorted(player["hand-AS"].wait_for() or player.cards(".hand")) == sorted(hand)
    player.press("undo")
    expect(player.caption).to_have_text("What did Player 2 do?")
    player.press("home", "more", "follow", "begin")
    expect(player.dialog).to_contain_text("will be lost")
    player.press("no", "go on")
    expect(player.caption).to_have_text("What did Player 2 do?")


def test_anothers_meld_is_chosen_from_a_list_and_a_game_can_be_joined_at_a_later_deal(visit, local_server):
    player = visit(local_server.url, screen="small")
    player.start("binoklis", "follow", players="4")
    player["score-1"].fill("lots")
    player.press("begin")
    expect(player.notice).to_contain_text("whole number")
    player["score-1"].fill("340")
    player.press("begin")
    expect(player["seat-1"].locator(".total")).to_have_text("340")
    for key in (*(f"pack-{rank}{suit}" for rank in "AT9" for suit in "CDHS"), "play"):
        player[key].click()
    expect(player.caption).to_contain_text("turned for trump")
    expect(player.page.locator(".hand.pack")).to_be_visible()
    player.press("pack-9H", "pack-9H", "melds", "move-marriage:H")
    expect(player["seat-1"].locator(".total")).to_have_text("380")
