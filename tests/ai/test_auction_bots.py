"""The bots of the auction games as partners, their reasons, and the solver that finishes their playouts."""

import random

import pytest

from cardtable.ai import choose_move, suggest
from cardtable.ai.advice import Budget
from cardtable.ai.games import learned_ai
from cardtable.ai.levels import LEVEL_NAMES
from cardtable.ai.review import review_move
from cardtable.ai.search.stop import Stop
from cardtable.engine import Bid, BinoklisRules, Match
from cardtable.engine.match import state_of
from tests.support.cython import compiled
from tests.support.matches import AUCTION_PRESETS, completed, lively_move
from tests.support.tools import ROOT

SINGLE = AUCTION_PRESETS["partnership-pinochle"]
STRONG = "AH TH KH QH JH 9H AH AS QS JD AC 9C"


def choices(bot, **given):
    position = completed(SINGLE, **given).position
    return {str(choose_move(position, bot, seed=seed)) for seed in range(5)}


@pytest.mark.parametrize("bot", ["greedy", *LEVEL_NAMES])
def test_every_level_is_a_decent_partner(bot):
    fair = "AH AS AD AC TH TS KH 9H JS 9S 9D JC"
    assert choices(bot, hand=fair, history=("bid:250", "pass", "bid:260", "pass")) == {"pass"}
    assert choices(bot, hand=STRONG, history=("bid:250",)) == {"bid:260"}
    assert choices(bot, hand="9H 9S 9D 9C JH JS JC QH QC KS TD TC", bid=350) == {"pass"}
    assert choices(bot, hand="TH JH AS 9S 9S JS 9C JC TC KD 9D TD", trump="H", bidder=2) <= {
        "give:TH",
        "give:JH",
        "give:AS",
    }
    assert choices(bot, hand="KS 9S 9D JD QD TD 9C JC QC TC 9H JH", trump="H", bidder=1, trick="JS AS QS") == {"KS"}


@pytest.mark.parametrize("bot", LEVEL_NAMES)
def test_every_level_buries_a_durchs_losers(bot):
    hand, buried = ["AC", "AC", "KC", "KC", "JD", "AH", "AH", "TH", "KH", "AS", "AS", "TS", "KS"], ()
    for seed in range(4):
        given = {"hand": " ".join(hand), "buried": buried, "contract": "durch"}
        card = choose_move(completed(AUCTION_PRESETS["kreuzbinokel"], **given).position, bot, seed=seed).card
        hand.remove(card)
        buried += (card,)
    assert buried[0] == "JD" and {card[0] for card in buried[1:]} == {"K"}


@pytest.mark.parametrize("bot", ["greedy", "plain", "level1", "hard"])
def test_a_stuck_dealer_with_no_trump_to_name_claims_a_misdeal(bot):
    rules = AUCTION_PRESETS["double-deck-pinochle"].with_options(misdeal="poor_hand")
    hand = " ".join(["JC JD JH JS"] * 4 + ["QC QD QH QS"])
    position = completed(rules, hand=hand, history=("pass",) * 3).position
    assert (position.phase, str(choose_move(position, bot, seed=1))) == ("naming", "misdeal")


def test_a_review_charges_a_wild_jump_what_it_costs():
    position = completed(SINGLE, hand="AH TH KH 9H AS JS 9S QD JD 9D TC JC").position
    least, jump = (review_move(position, Bid(bid), Budget(1000, 60), 1, Stop()) for bid in (250, 600))
    deep = review_move(position, Bid(600), Budget(6000, 60), 2, Stop())
    assert not least.mistake and jump.mistake and jump.loss == pytest.approx(deep.loss, abs=4 * jump.uncertainty)


def test_a_bid_says_what_the_hand_is_worth_and_how_often_it_makes():
    best = suggest(completed(SINGLE, hand=STRONG).position, seed=1).suggestions[0]
    [reason, *_] = best.reasons
    assert (str(best.move), reason.code, reason.chance) == ("bid:250", "hand_is_worth", 1)
    assert reason.text == f"about {reason.amount} with hearts, and it makes almost always" and 400 < reason.amount < 600


def test_a_trump_says_how_it_differs_from_another_after_what_the_hand_is_worth():
    position = completed(SINGLE, hand=STRONG, history=("bid:250", "pass", "pass", "pass"), dealer=3).position
    best = suggest(position, seed=1).suggestions[0]
    assert [reason.code for reason in best.reasons[:2]] == ["hand_is_worth", "melds_more"]


def minimax(match, side):
    """The side's lead when the deal ends, by trying everything."""
    if match.result:
        return match.totals[side] - match.totals[1 - side]
    leads = []
    for move in match.legal_moves():
        (after := match.copy()).play(move)
        leads.append(minimax(after, side))
    return max(leads) if match.to_move % 2 == side else min(leads)


@pytest.mark.parametrize("preset", ["double-deck-pinochle", "binoklis"])
def test_the_double_dummy_solver_agrees_with_trying_everything(preset):
    rules = AUCTION_PRESETS.get(preset, BinoklisRules(partnerships=True)).with_options(deals=1)
    finish, solved = compiled(ROOT / "tests/ai/finish_probe.pyx").finish, 0
    for seed in range(25):
        match, rng = Match(rules, seed=seed), random.Random(seed)
        while match.to_move is not None and sum(match.position(None).hand_sizes) > 12 - seed % 3:
            match.play(lively_move(match, rng))
        if match.to_move is not None:
            assert finish(state := state_of(match), learned_ai(rules.game).simulator, 3)
            assert state.totals[0] - state.totals[1] == minimax(match, 0)
            solved += 1
    assert solved > 12
