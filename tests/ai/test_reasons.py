"""Each reason is checked against the engine, in matches where the hidden cards are known."""

from collections import Counter
from itertools import islice
from statistics import fmean, median

import pytest

from cardtable.ai import choose_move, suggest
from cardtable.ai.bots import advise
from cardtable.ai.explain import explained
from cardtable.ai.review import review_move
from cardtable.ai.search.stop import Stop
from cardtable.engine import PRESETS, BinoklisRules, TabinetRules
from cardtable.engine.games import NAMED_RULES
from cardtable.tools.bench.hints import decisions
from tests.support.matches import SETUPS, completed, random_play, setup_name
from tests.support.reasons import NO_FACTS, check
from tests.support.tools import ROOT

MANUAL = (ROOT / "docs/advice.md").read_text()


def checked_advice(match, **options):
    advice = suggest(match.position(match.to_move), **options)
    for found in advice.suggestions:
        assert len({reason.code for reason in found.reasons}) == len(found.reasons) > 0
        for reason in found.reasons:
            check(match, advice, found, reason)
            assert f"`{reason.code}`" in MANUAL or f"`{reason.code.removeprefix('misses_')}`" in MANUAL
    return advice


def has_a_fact(reasons):
    return any(reason.code not in NO_FACTS for reason in reasons)


@pytest.mark.parametrize(("size", "seeds"), [(60, 3), pytest.param(1000, 10, marks=pytest.mark.long)])
@pytest.mark.parametrize("preset", [name for name in NAMED_RULES if name != "auction"])
def test_reasons_are_true_and_are_mostly_facts_and_the_same_on_any_seed(preset, size, seeds):
    facts, faults, repeats = [], [], []
    for match in islice(decisions(NAMED_RULES[preset]), size):
        position = match.position(match.to_move)
        best, *others = checked_advice(match, seed=0).suggestions
        if others and not others[0].tied_with_best:
            facts.append(has_a_fact(best.reasons))
        again = (suggest(position, seed=seed).suggestions[0] for seed in range(1, seeds))
        repeats += [each.reasons[0].text == best.reasons[0].text for each in again if each.move == best.move]
        if (beginners := choose_move(position, "level1", seed=0)) != best.move:
            verdict = review_move(position, beginners, None, 0, Stop())
            faults += [has_a_fact(verdict.reasons)] * verdict.mistake
    print(preset, *(f"{fmean(each):.1%} of {len(each)}" for each in (facts, faults or [1], repeats)))
    assert fmean(facts) >= 0.8 and fmean(repeats) >= 0.9 and faults.count(False) <= max(1, len(faults) / 5)


@pytest.mark.parametrize(("rules", "players"), SETUPS[3::4], ids=setup_name)
def test_reasons_are_true_under_house_rules_and_at_any_table(rules, players):
    for match in islice(random_play(rules, players, seed=1), 0, 90, 3):
        checked_advice(match, iterations=60, seed=1)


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
    takers = {reason.unseen for reason in reasons if reason.code.endswith(("_tabla", "_points"))}
    named = {*found.position.hand, *found.position.table}
    assert takers and all({*cards} == {cards[0][0] + suit for suit in "CDHS"} - named for cards in takers)


def test_it_says_when_the_moves_are_tied():
    said = words(TabinetRules(), hand="KS KH", table="3D", stock_size=0, known_cards=((), ("4C", "5C")))
    assert len(said) == 1 and "no real choice" in said.popitem()[1]
    said = words(BinoklisRules(), hand="9C 9D 9S AC AD TS TD TC KC KD QH AH", trump_card="KH", trick="AH")
    assert "too close to call with 9" in next(iter(said.values()))


@pytest.mark.parametrize("preset", ["binoklis", "tablic"])
def test_a_best_move_that_changes_from_run_to_run_was_said_to_be_tied_or_nearly(preset):
    changes = unannounced = 0
    for match in islice(decisions(NAMED_RULES[preset]), 120):
        first, second = (suggest(match.position(match.to_move), seed=seed).suggestions for seed in (1, 2))
        if first[0].move != second[0].move:
            changes += 1
            (other,) = (found for found in first if found.move == second[0].move)
            unannounced += not other.tied_with_best and other.win_probability < first[0].win_probability - 0.01
    assert changes and unannounced <= 1 + changes // 5


def best_of(rules, seed=1, **given):
    found = completed(rules, **given)
    advice = advise(found.position, "hard", None, seed, Stop(), worlds=found.worlds)
    return explained(found.position, advice, found.guessed).suggestions


def test_the_nine_is_shown_for_the_run_that_it_completes():
    hand = "AS TS KS QS JD 9S AH KD QC JC 9C"
    nine = next(each for each in best_of(PRESETS["pinochle"], hand=hand, trump_card="JS", must_draw=True))
    reason = nine.reasons[0]
    assert (reason.code, reason.meld, reason.amount, reason.cards) == ("completes_meld", "run", 150, ("JS",))


def test_a_card_is_laid_for_the_capture_that_hits_the_target():
    reason = best_of(TabinetRules(), hand="KS 9H 4D", table="KD 5C 4C", totals=(50, 44))[0].reasons[0]
    assert (reason.code, reason.text) == ("sets_up_win", "sets up KS to take 5C+9H for exactly 51")


def test_a_lead_is_compared_with_a_move_that_could_tempt_and_for_the_same_reason_each_time():
    given = {"hand": "AS TS KS QS JD 9H AH KD QC JC 9C TD", "trump_card": "9S"}
    firsts = {best_of(PRESETS["pinochle"], seed, **given)[0].reasons[0] for seed in range(6)}
    assert len(firsts) == 1 and firsts.pop().compared_with.card[0] in "9JQ"


def test_a_card_that_loses_a_trick_names_the_one_that_would_have_won_it():
    said = words(BinoklisRules(), hand="AH 9H 9C JC", trump_card="KS", trick="TH")
    assert "passes up AH, which wins the trick and its 21 points" in said["9H"]


def test_a_move_that_was_hardly_searched_is_no_tie():
    given = {"hand": "AS 8S 8H 3S QS 2C", "stock_size": 24, "last_capturer": 1, "tablas": (0, 1)}
    for seed in range(8):
        assert not any(
            each.tied_with_best for each in best_of(PRESETS["tablic"], seed, **given) if each.move.card == "AS"
        )


@pytest.mark.parametrize("preset", ["tabinet", "tablic"])
def test_a_capture_that_is_passed_up_is_said_to_be_waited_for(preset):
    codes = Counter()
    for match in islice(decisions(NAMED_RULES[preset]), 300):
        best, *others = suggest(match.position(match.to_move), seed=1).suggestions
        if not best.effect.cards_taken and any(other.effect.cards_taken for other in others):
            codes[best.reasons[0].code] += 1
    assert (
        codes.keys() >= {"sets_up", "waits_for_leftovers"}
        and sum(map(codes.__getitem__, NO_FACTS)) < codes.total() / 10
    )


def test_a_hint_stops_once_the_answer_is_clear_and_lists_its_ties_next():
    hints = [suggest(match.position(match.to_move), seed=1) for match in islice(decisions(TabinetRules()), 100)]
    assert median(hint.iterations for hint in hints) < 250 and max(hint.iterations for hint in hints) >= 1000
    for _, *others in (hint.suggestions for hint in hints if not hint.truncated):
        assert others == sorted(others, key=lambda each: (each.tied_with_best, each.win_probability), reverse=True)
