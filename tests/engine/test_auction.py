"""The rule book's worked cases, and what a twin written from the same book could get wrong in the same way."""

import random
from collections import Counter
from dataclasses import replace
from itertools import chain

import pytest

from cardtable.engine import (
    PRESETS,
    AuctionRules,
    BidSettled,
    Bury,
    DealScored,
    Give,
    IllegalMoveError,
    Match,
    Moved,
    NotationError,
    PositionError,
    RulesError,
    blocked_cards,
    effects_of,
    legal_moves,
    parse_move,
)
from cardtable.engine.auction.values import melds_in
from cardtable.engine.games import GAMES
from tests.support.matches import AUCTION_PRESETS, completed, lively_move, notation, played, random_play

SINGLE, DOUBLE, CUTTHROAT, BINOKEL, KREUZ = AUCTION_PRESETS.values()
AUCTION = GAMES["auction"]


def cards(text):
    """From `S:Q9 H:AT`."""
    return [rank + part[0] for part in text.split() for rank in part[2:]]


@pytest.mark.parametrize(
    ("rules", "trump", "hand", "parts"),
    [
        (SINGLE, "H", "S:Q9 H:ATKKQQJ9 D:J C:9", [150, 40, 10, 40]),
        (SINGLE, "S", "S:ATKQJ H:KQ D:KQJ C:KQ", [150, 20, 20, 20, 80, 60, 40]),
        (CUTTHROAT, "C", "S:AQQ H:AA9 D:AJJ9 C:AKQ99", [40, 10, 10, 100, 300]),
        (DOUBLE, "D", "S:AAKQQQ H:AAT D:AATKQJJJ C:AAJ", [15, 2, 100, 60]),
        (DOUBLE, "H", "S:KKJ H:AATTKKKQQQJJ D:KKJ C:KJ", [150, 4, 8, 4]),
        (BINOKEL, "H", "S:ATKQJ H:ATKQJ D:AJ", [150, 100, 40]),
        (BINOKEL, "C", "S:KQQ H:KQ D:KQJJ C:AKQ", [40, 20, 20, 20, 80, 60, 300]),
        (KREUZ, "S", "S:QJJ H:JJ D:JJ C:JJ", [1000, 40]),
        (replace(SINGLE, run_extras=True), "H", "H:ATKKQJ", [150, 40]),
        (replace(SINGLE, run_extras=True), "H", "H:ATKKQQJ", [150, 40, 40]),
        (replace(BINOKEL, sevens=True), "H", "H:T7 S:T7 D:T C:T", [10]),
    ],
)
def test_a_worked_hand_melds_what_the_book_says(rules, trump, hand, parts):
    melds, shown = melds_in(cards(hand), trump, rules)
    assert sorted(meld.points for meld in melds) == sorted(parts)
    assert melds_in(shown, trump, rules) == (melds, shown)


def last_trick(rules, bid, shown, hand, trick, piles):
    """Seat 0 has the bid in hearts, and plays the deal's last card. The piles have the rest of the pack."""
    completion = completed(
        rules,
        hand=hand,
        trick=trick,
        trump="H",
        bidder=0,
        bid=bid,
        meld_cards=tuple(tuple(cards(each)) for each in shown),
        **piles,
    )
    state = AUCTION.info_set(completion.position).resume(completion.position, 0)
    state.play(AUCTION.pack_move(parse_move(hand)))
    return state.totals


def test_a_side_that_falls_short_loses_its_bid_and_the_other_scores():
    shown = ["H:ATKQJ9 S:Q D:J", "S:KQ", "H:9", "C:KKQQ"]
    piles = {"scores": (0, 0), "totals": (210 + 90, 60 + 140)}
    assert last_trick(SINGLE, 330, shown, "AH", "9C 9D 9S", piles) == (-330, 200)


def test_a_side_that_makes_its_bid_scores_its_meld_and_tricks():
    shown = ["H:AKQ S:AQ D:AJ C:A", "S:KQ D:KQ C:KQ H:KQ", "S:AKQ H:AKQ D:AJ C:A", ""]
    piles = {"scores": (0, 0), "totals": (38 + 30, 24 + 17)}
    assert last_trick(DOUBLE, 65, shown, "AH", "JC JC JS", piles) == (71, 41)


def test_binokel_tests_the_bid_unrounded_doubles_the_loss_and_gives_nothing_without_a_trick():
    hand, shown = "AH", ["H:ATKQJ S:Q D:J", "C:KQ S:KQ D:KQ", "H:KQ"]
    rest = list((Counter(BINOKEL.pack) - Counter([hand, "JC", "JD", "JH", "JS", "QC", "QD"])).elements())
    rng, worth = random.Random(1), {"A": 11, "T": 10, "K": 4, "Q": 3, "J": 2}
    while sum(worth[card[0]] for card in rest[:12]) != 106 - 15 - 10 - 10:
        rng.shuffle(rest)
    piles = {"piles": (tuple(rest[:12]), tuple(rest[12:]), ()), "buried": "JH JS QC QD"}
    assert last_trick(BINOKEL, 300, shown, hand, "JC JD", piles) == (-600, 200, 0)
    assert last_trick(BINOKEL, 290, shown, hand, "JC JD", piles) == (190 + 110, 200, 0)


def test_throwing_in_at_kreuzbinokel_costs_the_bid_and_gives_the_others_their_meld_and_40():
    hands = ["C:AT D:AT H:AT S:AT C:T", "C:K D:K H:K S:K C:J D:T H:T S:T D:A", "C:AQ D:QQ H:QQ S:A C:Q H:A"]
    top = list(chain(*map(cards, hands)))
    last = cards("C:KJ D:KJJ H:KJJ S:J")
    deck = [*top, *last, *(Counter(KREUZ.pack) - Counter(top + last)).elements()]
    match = played(Match(KREUZ, decks=[deck]), "bid:280 pass pass pass trump:H")
    assert melds_in(last, "H", KREUZ)[0][0].points == 40
    events = match.play("throw-in")
    assert BidSettled(0, 280, 0, made=False, thrown_in=True) in events
    assert match.totals == (-280, 80 + 40 + 40)
    assert Match.load(match.save()).position(1).scores == (-280, 160)


def test_in_binokel_two_seats_bid_until_one_passes_and_in_pinochle_the_turn_goes_round():
    def speakers(rules, calls):
        match = Match(rules, seed=1)
        return [match.play(call)[0].seat for call in calls.split()], match.to_move

    assert speakers(KREUZ, "bid:250 bid:260 bid:270 pass bid:280 pass pass") == ([0, 1, 0, 1, 2, 0, 3], 2)
    assert speakers(SINGLE, "bid:250 bid:260 bid:270 pass bid:280 pass pass") == ([0, 1, 2, 3, 0, 1, 2], 0)
    assert speakers(SINGLE, "pass pass pass") == ([0, 1, 2], 3)
    assert speakers(BINOKEL, "pass pass pass") == ([0, 1, 2], 0)


def test_a_bid_that_is_not_listed_is_taken_and_one_that_is_no_bid_is_refused():
    match = Match(DOUBLE, seed=1)
    assert match.more_legal_moves and "bid:200" not in notation(match)
    for bid, rule in ((49, "bid_too_low"), (62, "not_a_bid"), (505, "not_a_bid")):
        with pytest.raises(IllegalMoveError, match="from 50 to 500 in steps of 1, and above 60 of 5") as refusal:
            match.play(f"bid:{bid}")
        assert refusal.value.rule == rule
    assert played(match, "bid:200").position(0).bid == 200


@pytest.mark.parametrize(
    "text", ["bid", "bid:", "bid:-10", "bid:2.5", "bid:２５０", "trump:X", "give:ZZ", "durch:shut"]
)
def test_a_move_that_is_misspelt_is_refused(text):
    with pytest.raises(NotationError):
        Match(SINGLE, seed=1).play(text)


def test_notation_is_read_as_people_type_it():
    assert [str(parse_move(text)) for text in (" BID: 310", "trump:♥", "Give:10s", "bury")] == [
        "bid:310",
        "trump:H",
        "give:TS",
        "bury",
    ]


@pytest.mark.parametrize(("rules", "seeing"), [(SINGLE, {0, 2}), (KREUZ, {0}), (CUTTHROAT, {0})])
def test_a_card_given_or_buried_is_seen_only_by_those_who_handle_it(rules, seeing):
    match = played(Match(rules, seed=2), " ".join(["bid:250", *["pass"] * (rules.usual_players - 1), "trump:H"]))
    move = next(move for move in match.legal_moves() if isinstance(move, Give | Bury))
    [moved] = match.play(move)
    for again in (match, match.copy(), Match.load(match.save())):
        for seat in (None, *range(rules.usual_players)):
            seen = move if seat in seeing else type(move)()
            assert moved.seen_by(seat) == Moved(moved.seat, seen)
            assert again.position(seat).history[-1] == str(seen)
    with pytest.raises(IllegalMoveError, match="say which card"):
        match.play(type(move)())


@pytest.mark.parametrize("preset", AUCTION_PRESETS)
def test_a_sampled_deal_agrees_with_the_melds_shown_the_kitty_and_the_play(preset):
    rules = PRESETS[preset].with_options(deals=3)
    for number, match in enumerate(random_play(rules, rules.usual_players, 7)):
        position = match.position(number % match.players)
        hands, buried = AUCTION.info_set(position).sample(number)
        for seat, hand in enumerate(hands):
            assert not set(hand) & set(position.ruled_out[seat])
            if position.has_melded:
                assert melds_in([*hand, *position.played[seat]], position.trump, rules)[0] == position.melds[seat]
        if position.kitty:
            assert Counter(position.kitty) <= Counter(
                [*hands[position.bidder], *position.played[position.bidder], *buried]
            )


@pytest.mark.parametrize("preset", AUCTION_PRESETS)
def test_effects_foretell_what_happens_and_every_other_card_is_barred(preset):
    rules, rng = PRESETS[preset].with_options(deals=4), random.Random(3)
    match = Match(rules, seed=3)
    while match.to_move is not None:
        position, move = match.position(match.to_move), lively_move(match, rng)
        usable = {getattr(each, "card", None) for each in match.legal_moves()}
        barred = set(position.hand) - usable if position.phase not in ("bidding", "naming") else set()
        assert {each.card for each in blocked_cards(position)} == barred
        [effect], events = effects_of(position, [move]), match.play(move)
        settled = [event.made for event in events if isinstance(event, BidSettled)]
        assert settled == [True] * effect.makes_bid + [False] * effect.loses_bid
        if settled or position.phase == "tricks":
            assert effect.total == match.totals[position.side_to_move]
        assert bool(settled) <= any(isinstance(event, DealScored) for event in events)


@pytest.mark.parametrize("preset", AUCTION_PRESETS)
def test_what_a_person_would_type_of_any_position_is_completed_with_the_same_moves(preset):
    rules = PRESETS[preset].with_options(deals=2)
    for match in random_play(rules, rules.usual_players, 11):
        position = match.position(match.to_move)
        named = ("seat", "hand", "trump", "trick", "contract", "given", "meld_cards", "dealer", "history", "kitty")
        given = {name: getattr(position, name) for name in named}
        found = completed(rules, **given).position
        assert legal_moves(found) == match.legal_moves()
        assert list(map(set, found.ruled_out)) == list(map(set, position.ruled_out))
        told = {name: value for name, value in given.items() if name not in ("trump", "contract")}
        assert completed(rules, **told).position == found
        del given["history"], given["kitty"]
        given |= {"bid": position.bid, "seen": tuple(chain(*position.piles))}
        if position.phase == "tricks":
            assert legal_moves(completed(rules, **given, bidder=position.bidder).position) == match.legal_moves()


def test_a_hand_alone_is_taken_for_the_first_to_bid_and_what_is_assumed_is_said():
    hand = " ".join(cards("H:ATKQJ S:AQ9 D:J9 C:K9"))
    assert str(legal_moves(completed(SINGLE, hand=hand).position)[1]) == "bid:250"
    raised = completed(SINGLE, hand=hand, bid=300)
    assert (raised.position.bidder, str(legal_moves(raised.position)[1])) == (3, "bid:310")
    assert "seat 3 has the bid, at 300" in raised.assumptions
    with pytest.raises(PositionError, match="history has bid:255"):
        completed(SINGLE, hand=hand, history=("bid:255",))
    with pytest.raises(PositionError, match="names another trump"):
        completed(SINGLE, hand=hand, trump="S", history=("bid:250", "pass", "pass", "pass", "trump:H"))


@pytest.mark.parametrize(("move", "contract"), [("durch",) * 2, ("durch:open", "open_durch"), ("bettel",) * 2])
def test_a_contract_is_read_from_the_history(move, contract):
    rules, hand = PRESETS["kreuzbinokel"].with_options(bettel=True), " ".join(cards("C:AATK D:J H:AATT S:AATK"))
    position = completed(rules, hand=hand, history=("bid:150", "pass", "pass", "pass", move)).position
    assert (position.contract, position.phase) == (contract, "burying")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"variant": "binokel", "counting": "ones"}, "counting must be one of"),
        ({"sevens": True}, "sevens is for binokel"),
        ({"kitty": True, "cards_passed": 3}, "with a kitty no cards are passed"),
        ({"variant": "cutthroat", "partnerships": True}, "without partnerships"),
        ({"least_bid": 255}, "multiple of 10"),
        ({"deals": 101}, "deals must be"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, words):
    with pytest.raises(RulesError, match=words):
        AuctionRules(**options)


def test_an_option_that_was_not_chosen_follows_the_variant_and_the_counting():
    assert SINGLE.with_options(variant="binokel") == BINOKEL
    tenth = SINGLE.with_options(counting="ones")
    assert (tenth.target, tenth.least_bid, SINGLE.with_options(kitty=True).hand_size) == (150, 25, 11)
    assert AuctionRules(target=1200).with_options(variant="cutthroat").target == 1200
