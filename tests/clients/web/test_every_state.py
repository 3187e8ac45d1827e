"""Every state draws, from each seat and for a spectator, and its moves can be tapped on every screen."""

import itertools
import random
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from cardtable.engine import PRESETS, BinoklisRules, Match, TabinetRules
from cardtable.wire.positions import write_rules
from tests.clients.web.player import bookmark
from tests.support.matches import big_table, deck, lively_move, notation
from tests.support.servers import Table

LOCALES = ["en", "lt", "ro", "sr", "de"]
NAMES = ["Aleksandravičienė", "Bo", "Constantinescu-Țăranu", "Đorđe"]
VARIANTS = {"tabinet": TabinetRules(), "binoklis": BinoklisRules()}
VARIANTS |= {name: rules for name, rules in PRESETS.items() if rules.game in VARIANTS}
SHAPES = [(2, False), (3, False), (4, False), (4, True)]
POOLS = [(name, *shape) for name in VARIANTS for shape in SHAPES if name != "pinochle" or shape[0] < 4]


def create(api, rules, players, **fields):
    seats = [{"name": name} for name in NAMES[:players]]
    return Table(api, api.CreateMatch(rules=write_rules(rules), seats=seats, **fields))


def keys_of(move):
    if move.HasField("bid"):
        return ["move-bid"]
    if not (card := move.play.card or move.give.card or move.bury.card):
        return [f"move-{move.notation}"]
    return [f"hand-{card}", *(f"table-{card}" for card in move.play.capture)]


def tap_move(player, state, move):
    """Checks every legal move's control, and that picking this move leaves each button where it was."""
    controls = {"play", "hint", *(key for each in state.legal_moves for key in keys_of(each))}
    controls |= {"bid less", "bid more", "bid much more"} if "move-bid" in controls else set()
    seats, before = player.page.locator(".others").text_content(), player.check_layout(*controls)
    player.press(*keys_of(move))
    after = player.look(*controls)
    assert after == before or player.page.locator(".others").text_content() != seats  # somebody has gone offline
    player.press("play")
    if player["yes"].count():
        player.dismiss()


def expect_state(player, state):
    """Waits until the page has caught up, reading any score sheet on the way."""
    totals = [str(state.position.totals[seat.side]).replace("-", "−") for seat in state.seats]
    wanted = "over" if state.HasField("result") else "turn" if state.legal_moves else None
    shown = {"totals": totals, "hand": sorted(state.position.hand), "wanted": wanted, "mover": state.position.to_move}
    settled = """({ totals, hand, wanted, mover }) => probe.waitingFor() === "dialog" ? "dialog" :
        probe.waitingFor() === wanted && document.querySelector(".table")
        && totals.every((total, seat) => document.querySelector(`[data-key=seat-${seat}] .total`).innerText === total)
        && [...document.querySelectorAll(".hand [data-card]")].map((e) => e.dataset.card).sort().join() === hand.join()
        && (wanted || document.querySelector(`[data-key=seat-${mover}].to-move`) !== null)"""
    while player.page.wait_for_function(settled, arg=shown, polling=5).json_value() == "dialog":
        player.check_layout("continue")
        player.dismiss()


def marks_for(variant, players, _):
    """A preset's other tables are drawn as its game's are."""
    return [] if variant in ("tabinet", "binoklis") or players == 2 else [pytest.mark.long]


@pytest.mark.parametrize(
    ("variant", "players", "partners"), [pytest.param(*each, marks=marks_for(*each)) for each in POOLS]
)
def test_a_match_is_drawn_at_every_move(visit, local_server, long, variant, players, partners):
    usual, first = VARIANTS[variant], POOLS.index((variant, players, partners))
    target = usual.target // (2 if long else 3 * players if usual.game == "binoklis" else 5 * players)
    rules = replace(usual, target=target, partnerships=partners)
    for seed in range(first, first + (4 if long else 1)):
        table, match = create(local_server.api, rules, players, seed=seed), Match(rules, players, seed=seed)
        viewers, rng = itertools.cycle([*range(players), "spectator"]), random.Random(seed)
        player = visit(local_server.url, screen="small", bookmark=bookmark(table), locale=LOCALES[seed % len(LOCALES)])
        for moves_made in itertools.count():
            if moves_made % 9 == 0 and notation(match) != {"draw"}:
                player.sit(bookmark(table, viewer := next(viewers)))
            state = table.state(viewer, after_version=moves_made, wait_for_change=True)
            if viewer == match.to_move and notation(match) == {"draw"}:  # the page makes that move by itself
                match.play("draw")
                table.state(after_version=moves_made + 1, wait_for_change=True)
                continue
            expect_state(player, state)
            if match.result:
                break
            match.play(move := str(lively_move(match, rng)))
            if state.legal_moves:
                tap_move(player, state, next(each for each in state.legal_moves if each.notation == move))
            else:
                player.look()
                table.move(move)
            table.state(after_version=moves_made + 1, wait_for_change=True)
        player.check_layout("review", "replay")
        player.page.close()


def bid_once(match, rng):
    """The first to speak bids the least, and then it is played out."""
    moves = [move for move in map(str, match.legal_moves()) if move != "throw-in"] or ["throw-in"]
    bids = [move for move in moves if move.startswith("bid")]
    if "pass" in moves:
        return "pass" if match.position(None).bidder is not None else min(bids, key=lambda bid: int(bid[4:]))
    return rng.choice([move for move in moves if move not in ("durch", "durch:open", "bettel")])


AUCTIONS = {
    **{name: (name, {}, "") for name, rules in PRESETS.items() if rules.game == "auction"},
    "an open Durch": ("kreuzbinokel", {}, "durch:open"),
    "a Bettel, with sevens": ("binokel", {"sevens": True, "bettel": True}, "bettel"),
    "throwing in": ("binokel", {}, "throw-in"),
}


@pytest.mark.parametrize("name", AUCTIONS)
def test_an_auction_game_is_drawn_at_every_move(visit, local_server, long, name):
    """Up to the second trick, each move is made from its own seat. Most later ones are only watched, unless `long`."""
    (preset, options, wanted), first = AUCTIONS[name], list(AUCTIONS).index(name)
    rules = PRESETS[preset].with_options(deals=2 if long else 1, **options)
    players = rules.usual_players
    for seed in range(first, first + (5 if long else 1)):
        table, match = create(local_server.api, rules, players, seed=seed), Match(rules, players, seed=seed)
        viewers, rng, viewer = itertools.cycle(["spectator", *range(players)]), random.Random(seed), 0
        player = visit(local_server.url, screen="small", bookmark=bookmark(table), locale=LOCALES[seed % len(LOCALES)])
        for moves_made in itertools.count():
            is_early = not match.result and sum(map(len, match.position(None).played)) < players
            if (seat := match.to_move if is_early else viewer if moves_made % 9 else next(viewers)) != viewer:
                player.sit(bookmark(table, viewer := seat))
            expect_state(player, state := table.state(viewer, after_version=moves_made, wait_for_change=True))
            if match.result:
                break
            match.play(move := wanted if wanted in notation(match) else bid_once(match, rng))
            if state.legal_moves and (long or is_early or len(state.position.hand) % 4 == 1):
                tap_move(player, state, next(each for each in state.legal_moves if each.notation == move))
            else:
                player.look("stock")
                table.move(move)
            table.state(after_version=moves_made + 1, wait_for_change=True)
        assert not wanted or wanted in [each.notation for each in table.GetRecord(0).record.moves]
        player.check_layout("review", "replay")
        player.page.close()


def match_that(ends_so, rules, players, choose=lively_move):
    """The seed and the moves of the first match that does."""
    for seed in range(5000):
        match, rng, moves = Match(rules, players, seed=seed), random.Random(seed), []
        while not match.result:
            moves.append(move := str(choose(match, rng)))
            match.play(move)
        if ends_so(match):
            return seed, moves
    raise LookupError("no match ends so")


def burns_by(cause):
    return lambda match: [each.cause for each in match.result.exits] == [cause]


def leave_a_card(match, rng):
    return match.position(match.to_move).hand[0]


ENDINGS = {
    "claim with a card led": (
        (lambda match: match.result.reason == "claimed" and match.position(None).trick, BinoklisRules(target=50), 3),
        r"claimed the match with \d\d",
    ),
    "highest score": (
        (lambda match: match.result.reason == "highest_score", replace(PRESETS["tablic"], target=5), 2),
        r"ended the deal with the highest score, \d",
    ),
    "exact target": ((lambda match: not match.result.exits, TabinetRules(target=5), 2), r"reached exactly 5"),
    "burn by capture": ((burns_by("capture"), TabinetRules(target=3), 2), r"burnt at [4-9], by a capture"),
    "burn by leftovers": (
        (burns_by("leftovers"), TabinetRules(target=14, forced_leftovers=True), 2),
        r"burnt at \d\d, by the cards left on the table",
    ),
    "burn by most cards": (
        (burns_by("most_cards"), TabinetRules(target=15), 2),
        r"burnt at 1[67], by the 3 points for cards",
    ),
    "bid out": (
        (lambda match: match.result.reason == "bid_out", PRESETS["kreuzbinokel"].with_options(target=150), 4, bid_once),
        r"made the bid, and so won with \d{3}",
    ),
    "draw": ((lambda match: True, TabinetRules(), 2, leave_a_card), "Three deals in a row changed no score"),
}


def check_ending(visit, server, table, end, words):
    """Each side and a spectator see it happen, and see it again when they open the match afresh."""
    viewers = [*range(len(table.state().position.totals)), "spectator"]
    players = [visit(server.url, screen="small", bookmark=bookmark(table, viewer)) for viewer in viewers]
    for player in players:
        player.caption.wait_for()
    end()
    for viewer, player in zip(viewers, players, strict=True):
        expect(player.dialog).to_contain_text(re.compile(words))
        player.check_layout("continue")
        player.sit(bookmark(table, viewer))
        expect(player.caption).to_contain_text(re.compile(words))
        player.check_layout("review", "replay")


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_ending_says_who_how_and_at_what_total(visit, local_server, ending):
    (ends_so, rules, players, *choose), words = ENDINGS[ending]
    seed, (*moves, last) = match_that(ends_so, rules, players, *choose)
    table = create(local_server.api, rules, players, seed=seed)
    for move in moves:
        table.move(move)
    check_ending(visit, local_server, table, lambda: table.move(last), words)


def test_resigning_with_a_card_led(visit, local_server):
    table = create(local_server.api, BinoklisRules(), 2, seed=2)
    table.move()
    check_ending(visit, local_server, table, lambda: table.Resign(1), r"(Bo|You) resigned at \d+")


def test_running_out_of_time(visit, local_server):
    forfeit = {"clock": {"initial": {"seconds": 1}}, "on_timeout": "ON_TIMEOUT_FORFEIT"}
    seats = [{"name": "Ana"}, {"name": "Bo"}]
    table = local_server.api.create("binoklis", seats, fair_shuffle=True, **forfeit)
    player = visit(local_server.url, bookmark=bookmark(table, 1))
    player.page.get_by_text("Shuffling").wait_for()
    table.Cut(0, cut=b"1")
    expect(player.dialog).to_contain_text(re.compile(r"You won!Ana ran out of time at 0"))


def test_a_seat_that_a_bot_plays_out_says_whether_its_player_resigned_or_ran_out_of_time(visit, local_server):
    forfeit = {"clock": {"initial": {"nanos": 10**8}}, "on_timeout": "ON_TIMEOUT_FORFEIT", "bot_delay": {"seconds": 60}}
    table = local_server.api.create("binoklis", [{}] * 4, {"partnerships": True}, **forfeit)
    table.Resign(1)
    player = visit(local_server.url, bookmark=bookmark(table, 2))
    expect(player["seat-0"]).to_contain_text("out of time")
    expect(player["seat-1"]).to_contain_text("resigned")


MANY_MELDS = "KH QH KS QS KD QD KC QC JD AH TH JH"


@pytest.mark.parametrize("locale", LOCALES)
def test_the_most_melds_that_a_hand_can_hold_are_all_in_reach(visit, local_server, locale):
    """With four players, they are declared with three cards already on the table."""
    rest = deck("binoklis", MANY_MELDS, "9H")[12:]
    decks = [{"cards": [*rest[:24], *MANY_MELDS.split(), *rest[24:]]}]
    table = create(local_server.api, BinoklisRules(target=10_000), 4, decks=decks)
    while table.state().position.to_move != 2:
        table.move(
            next(move for move in table.state(table.state().position.to_move).legal_moves if move.play.card).notation
        )
    state = table.state(2)
    assert sum(move.HasField("declare") for move in state.legal_moves) == 9
    player = visit(local_server.url, screen="small", bookmark=bookmark(table, 2), locale=locale)
    player.wait()
    tap_move(player, state, next(move for move in state.legal_moves if move.notation == "four:K"))
    expect(player["move-run"]).to_be_visible()
    player.enlarge_text()
    player.check_layout()


def test_every_meld_of_four_players_is_in_view_and_large_text_is_never_cut_off(visit, local_server):
    hands = "AC TC KC QC JC KD QD KS QS JD AD AS  AH TH KH QH JH KH QH KS QS JD KD QD"
    table = create(local_server.api, BinoklisRules(target=10_000), 4, decks=[{"cards": deck("binoklis", hands)}])
    while (seat := table.state().position.to_move) != 3:
        moves = table.state(seat).legal_moves
        table.move(next((move for move in moves if move.HasField("declare")), moves[0]).notation)
    face_up = [[each.card for each in cards.cards] for cards in table.state().position.binoklis.face_up]
    assert min(map(len, face_up[:2])) >= 7
    player = visit(local_server.url, screen="small", bookmark=bookmark(table, 3))
    player.wait()
    player.check_layout("play")
    for seat in range(2):
        labels = player[f"seat-{seat}"].locator(".melded .chip").evaluate_all("(all) => all.map((e) => e.ariaLabel)")
        assert ", ".join(labels).count(" of ") == len(face_up[seat])
    player.enlarge_text()
    player.press(player.page.locator(".hand button").first)
    player.check_layout()


@pytest.mark.parametrize("cards", [13, 30, 50])
def test_a_crowded_table_is_all_in_reach(visit, local_server, cards):
    match = big_table(cards, seed=1)
    table = create(local_server.api, TabinetRules(), 2, seed=1)
    for move in match.position(0).history:
        table.move(move)
    player = visit(local_server.url, screen="small", bookmark=bookmark(table, match.to_move))
    player.wait()
    player.check_layout("play", *(f"table-{card}" for card in match.position(0).table))
