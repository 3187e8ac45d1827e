"""Each reason is checked against the engine, in matches where the hidden cards are known."""

from collections import Counter
from functools import cache
from itertools import chain

import pytest

from cardtable.ai import choose_move, suggest
from cardtable.ai.bots import advise
from cardtable.ai.explain import explained
from cardtable.ai.search.stop import Stop
from cardtable.engine import PRESETS, BinoklisRules, Match, TabinetRules
from cardtable.engine.binoklis.rules import MELDS
from cardtable.engine.binoklis.values import cards_of_meld, points_of, points_of_meld
from cardtable.engine.games import NAMED_RULES
from cardtable.engine.tabinet.values import points_of as tabinet_points
from tests.engine.twins.tabinet import can_take
from tests.support.matches import completed
from tests.support.tools import ROOT

STOCK_GAMES = [name for name, rules in NAMED_RULES.items() if rules.game != "auction"]


@cache
def advised(preset):
    found = []
    for seed, players in enumerate((2, 2, 3 if preset == "pinochle" else 4)):
        match = Match(NAMED_RULES[preset], players, seed=seed)
        while (seat := match.to_move) is not None and (players == 2 or match.position(seat).deal_number == 1):
            found.append((match.copy(), suggest(match.position(seat), iterations=200, seed=seed)))
            match.play(choose_move(match.position(seat), "easy", seed=len(found)))
    return found


def after(match, move):
    match = match.copy()
    match.play(move)
    return match


def check(match, better, worse, reason):
    """`reason` is said of either move. Returns nothing, but fails if it is false."""
    position, code = match.position(match.to_move), reason.code
    side, hand = position.side_to_move, Counter(position.hand)
    if code in ("wins_match", "misses_win"):
        assert position.seat in after(match, better.move).result.winners
    elif code in ("stays_in", "loses_match"):
        assert position.seat not in after(match, worse.move).result.winners
    elif code in ("avoids_burn", "burns"):
        assert reason.amount > position.rules.target and side not in after(match, better.move).position(None).out
    elif code in ("scores_more", "scores_less"):
        assert better.effect.points - worse.effect.points == reason.amount > 0
    elif code in ("takes_more_cards", "takes_fewer_cards"):
        assert better.effect.cards_taken - worse.effect.cards_taken == reason.amount > 0
    elif code.startswith(("leaves_", "denies_")):
        table = after(match, worse.move).position(None).table
        held = position.known_cards[(position.seat + 1) % position.players]
        seen = {*position.hand, *position.table, *position.stock_bottom, *chain(*position.piles, *position.known_cards)}
        assert set(reason.unseen) == {reason.unseen[0][0] + suit for suit in "CDHS"} - (seen - {*held})
        assert ("holds one" in reason.text) == any(card in held for card in reason.unseen)
        assert set(reason.cards) <= set(table) and can_take(reason.unseen[0], reason.cards)
        is_last = not position.stock_size and sum(position.hand_sizes) == 2
        sweeps = len(reason.cards) == len(table) and (position.rules.last_card_tabla or not is_last)
        assert sweeps == code.endswith("tabla")
        worth = (sum(tabinet_points(card, position.rules) for card in (*reason.cards, by)) for by in reason.unseen)
        assert min(worth) == reason.amount
    elif code in ("reaches_target", "misses_target"):
        assert after(match, worse.move).totals[side] < position.rules.target <= after(match, better.move).totals[side]
    elif code in ("melds_in_order", "spoils_meld"):
        assert better.move.meld in worse.effect.melds_forgone and worse.move.meld in better.effect.melds_ready
    elif code == "no_loss_found":
        assert worse.blunder and worse.win_probability == better.win_probability
    elif code in ("keeps_meld", "loses_meld", "wins_trick_to_declare", "misses_declaring"):
        trump = position.trump_card[1]
        melds = [meld for meld in MELDS if cards_of_meld(meld, trump, position.rules) == reason.cards]
        assert [points_of_meld(meld, trump, position.rules) for meld in melds] == [reason.amount]
        assert Counter(reason.cards) <= hand - Counter([getattr(better.move, "card", "")])
        assert "breaks up" not in reason.text or worse.move.card in reason.cards
    elif code in ("keeps_meld_chance", "loses_meld_chance"):
        others = [seat for seat in range(position.players) if seat != position.seat]
        gone = Counter(chain(position.hand, position.trick, [position.trump_card], *position.piles))
        gone.update(up.card for seat in others for up in position.face_up[seat])
        gone.update(card for seat in others for card in position.known_cards[seat])
        assert reason.cards[0] == worse.move.card and gone[reason.cards[1]] < 2 and position.stock_size
    elif code in ("gives_less", "gives_more"):
        assert points_of(worse.move.card) - points_of(better.move.card) == reason.amount > 0
    elif code in ("keeps_high_card", "spends_high_card"):
        assert reason.cards == (worse.move.card,) and worse.move.card[0] in "AT"
        assert "will do" not in reason.text or better.effect.beats_trick >= worse.effect.beats_trick
    elif code in ("keeps_trump", "spends_trump"):
        assert reason.cards == (worse.move.card,) and worse.move.card[1] == position.trump_card[1]
    elif code in ("gains_later", "loses_later"):
        lead = better.expected_points - worse.expected_points + worse.rival_points - better.rival_points
        assert lead == pytest.approx(reason.amount, abs=0.5)
    else:
        assert code in ("wins_more_often", "wins_less_often") and better.win_probability > worse.win_probability


@pytest.mark.parametrize("preset", STOCK_GAMES)
def test_every_reason_is_true_and_documented(preset):
    codes = Counter()
    for match, advice in advised(preset):
        best, *others = advice.suggestions
        behind = [other for other in others if not other.tied_with_best and other.reasons]
        behind = [other for other in behind if other.reasons[0].code != "no_loss_found"]
        foil = max(behind, key=lambda other: max(other.effect.points, best.effect.points), default=None)
        for found in advice.suggestions:
            for reason in found.reasons:
                codes[reason.code] += 1
                if reason.code == "tied":
                    assert any(other.tied_with_best for other in others)
                elif reason.code == "only_move":
                    assert not others
                else:
                    check(match, best, found if found is not best else foil, reason)
    manual = (ROOT / "docs/advice.md").read_text()
    assert len(codes) >= 12 and [code for code in codes if f"`{code}`" not in manual] == []


@pytest.mark.parametrize("preset", STOCK_GAMES)
def test_the_best_move_nearly_always_has_a_reason_and_a_fact_needs_the_search_behind_it(preset):
    assert sum(not advice.suggestions[0].reasons for _, advice in advised(preset)) < len(advised(preset)) / 30
    for _, advice in advised(preset):
        best, *others = advice.suggestions
        for found in (other for other in others if not other.blunder):
            codes = {reason.code for reason in found.reasons}
            assert not codes & {"leaves_tabla", "leaves_points", "gives_more"} or found.rival_points > best.rival_points
            assert not codes & {"scores_less", "loses_meld"} or found.expected_points < best.expected_points


def words(rules, **given):
    found = completed(rules, **given)
    advice = advise(found.position, "hard", None, 1, Stop(), worlds=found.worlds)
    suggestions = explained(found.position, advice, found.guessed).suggestions
    return {str(each.move): "; ".join(reason.text for reason in each.reasons) for each in suggestions}


def test_it_names_the_meld_that_a_card_would_break():
    said = words(BinoklisRules(), hand="KS KC KD KH 9C JC TD 9S TS AD 9D JS", trump_card="9H", trick="AH")
    assert "breaks up four kings, worth 80" in said["KS"]


def test_it_names_a_tabla_before_a_lesser_threat_and_a_total_that_can_claim():
    said = words(TabinetRules(), hand="KS 9S 5S", table="4S 5H TS")
    assert "a tabla and 2 points for any king, and 3 are unseen" in said["5S:5H"]
    hand = "AS AH AD AC 9S 9D JC JH KD QC TS 9C"
    said = words(BinoklisRules(), hand=hand, trump_card="9H", stock_size=10, totals=(950, 900))
    assert "1050, enough to claim" in said["four:A"]


def test_it_counts_as_unseen_the_cards_that_a_written_position_only_guessed_to_be_gone():
    found = completed(PRESETS["tablic"], hand="KS 9S 5S", table="4S 5H TS", stock_size=12)
    advice = advise(found.position, "hard", None, 1, Stop(), worlds=found.worlds)
    reasons = [
        reason for each in explained(found.position, advice, found.guessed).suggestions for reason in each.reasons
    ]
    takers = {reason.unseen for reason in reasons if reason.unseen}
    named = {*found.position.hand, *found.position.table}
    assert takers and all({*cards} == {cards[0][0] + suit for suit in "CDHS"} - named for cards in takers)


def test_it_says_when_the_moves_are_tied():
    said = words(TabinetRules(), hand="KS KH", table="3D", stock_size=0, known_cards=((), ("4C", "5C")))
    assert len(said) == 1 and "no real choice" in said.popitem()[1]
    said = words(BinoklisRules(), hand="9C 9D 9S AC AD TS TD TC KC KD QH AH", trump_card="KH", trick="AH")
    assert "too close to call with 9" in next(iter(said.values()))


@pytest.mark.parametrize("preset", ["binoklis", "tablic"])
def test_a_best_move_that_changes_from_run_to_run_was_said_to_be_tied(preset):
    changes = unannounced = 0
    for match, _ in advised(preset)[::12]:
        first, second = (suggest(match.position(match.to_move), seed=seed).suggestions for seed in (1, 2))
        if first[0].move != second[0].move:
            changes += 1
            unannounced += not any(found.tied_with_best for found in first if found.move == second[0].move)
    assert changes and unannounced <= 1 + changes // 5
