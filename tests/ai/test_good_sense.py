"""Players judge a bot by its worst move."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from cardtable.ai import choose_move, suggest
from cardtable.ai.bots import advise, own_budget
from cardtable.ai.games import learned_ai
from cardtable.ai.search.guided import GuidedSearch
from cardtable.ai.search.stop import Stop
from cardtable.engine import BinoklisRules, Match, Play, TabinetRules, legal_moves, parse_move
from cardtable.engine.games import GAMES
from tests.support.matches import big_table, completed

TABINET, BINOKLIS = TabinetRules(), BinoklisRules()


def choices(rules, bot="hard", **given):
    found = completed(rules, **given)
    budget = replace(
        own_budget("hard", found.position), seconds=10
    )  # so that a slow machine does not change the answer
    advice = (advise(found.position, bot, budget, seed, Stop(), worlds=found.worlds) for seed in range(3))
    return {str(each.suggestions[0].move) for each in advice}


@pytest.mark.parametrize("bot", ["easy", "medium", "hard"])
def test_it_takes_exactly_51(bot):
    given = {"hand": "KS 7H 4S 9D 8C 6C", "table": "KC TD 4H 3D"}
    assert choices(TABINET, bot, **given, totals=(48, 50)) == {"KS:4H+TD+KC"}
    assert choices(TABINET, bot, **given, totals=(49, 50)) <= {"KS:KC", "KS:4H+TD"}


def wins_at_once(position, move):
    game = GAMES["tabinet"]
    state = game.info_set(position).resume(position, 0)
    state.play(game.pack_move(move))
    return state.result is not None and state.result.winners == (position.seat,)


def test_it_finds_an_exact_51_that_is_not_among_the_listed_moves():
    unlisted = 0
    for score in range(36, 46):
        position = replace(big_table(40).position(0), scores=(score, 0), totals=(score, 0))
        if not any(wins_at_once(position, move) for move in legal_moves(position)):
            assert wins_at_once(position, suggest(position, iterations=50).suggestions[0].move)
            unlisted += 1
    assert unlisted >= 3


@pytest.mark.parametrize("seed", range(12))
def test_on_a_crowded_table_it_wins_at_once_whenever_any_capture_does(seed):
    rng = random.Random(seed)
    rules = TabinetRules(target=rng.randint(2, 7))
    match = big_table(12, seed, rules)
    position = match.position(match.to_move)
    state = match._state
    subsets = [[c for i, c in enumerate(position.table) if n >> i & 1] for n in range(1, 2**12)]
    masks = [match._game.pack_move(Play("AC", cards)) for cards in subsets]

    def wins(packed):
        after = state.copy()
        return after.play(packed) is not None and after.result and after.result.winners == (position.seat,)

    possible = any(wins(match._game.pack_move(Play(card)) | mask) for card in position.hand for mask in masks)
    assert bool(wins(match._game.pack_move(choose_move(position, "easy", seed=1)))) == possible


@pytest.mark.parametrize("bot", ["easy", "medium", "hard"])
@pytest.mark.parametrize("theirs", [10, 50])
def test_it_does_not_burn_while_it_has_a_safe_move(bot, theirs):
    made = choices(TABINET, bot, hand="KS QS JS", table="KC QC JC", totals=(50, theirs))
    assert made <= {"KS", "QS", "JS"}


def test_it_claims_even_with_a_meld_to_declare():
    hand = "KS QS JD AC AD TC TD TS TH AS KH KC"
    assert choices(BINOKLIS, hand=hand, trump_card="9H", stock_size=12, totals=(1005, 990)) == {"claim"}


@pytest.mark.parametrize("trick", ["", "AC", "9H"])
@pytest.mark.parametrize(
    ("hand", "meld"),
    [
        ("KS QS JD 9C JC TD 9S TS AD 9D TC JH", "KS QS JD"),
        ("AH TH KH QH JH 9C JC TD 9S TS 9D JS", "AH TH KH QH JH"),
    ],
)
def test_it_keeps_a_big_meld_that_it_has_yet_to_declare(hand, meld, trick):
    assert choices(BINOKLIS, hand=hand, trump_card="9H", trick=trick).isdisjoint(meld.split())


def test_it_declares_a_big_meld_before_the_stock_runs_out():
    hand = "KS QS JD 9C JC TD 9S TS AD 9D TC JH"
    assert choices(BINOKLIS, hand=hand, trump_card="9H", stock_size=0) == {"grand-binoklis"}


def test_it_does_not_waste_a_high_trump():
    hand = "AH TH 9H 9C JC TD 9S TS 9D JS KD QC"
    assert choices(BINOKLIS, hand=hand, trump_card="JH", trick="9D").isdisjoint({"AH", "TH"})
    assert choices(BINOKLIS, hand=hand, trump_card="JH", trick="AS").isdisjoint({"AH", "TH"})
    assert choices(BINOKLIS, hand="AH 9H JC QC 9D JD QD", trump_card="JH", trick="KS") == {"9H"}


def test_it_gives_points_to_a_trick_that_its_partner_has_won():
    rules = BinoklisRules(partnerships=True)
    given = {"hand": "TS 9S JD 9D", "trump_card": "JH"}
    assert choices(rules, **given, trick="JS AS QS") == {"TS"}
    assert choices(rules, **given, trick="AS JS QS") == {"9S"}


@pytest.mark.parametrize("scores", [(0, 900), (900, 0)])
def test_it_plays_binoklis_naturally_when_the_match_is_as_good_as_over(scores):
    hand = "KS QS JD 9C JC TD 9S TS AD 9D AC JH"
    assert choices(BINOKLIS, hand=hand, trump_card="9H", trick="TC", scores=scores) <= {"AC", "JH"}
    assert choices(BINOKLIS, hand=hand, trump_card="9H", stock_size=2, scores=scores) & {"grand-binoklis", "binoklis"}


@pytest.mark.parametrize("scores", [(0, 900), (900, 0)])
def test_it_plays_tabinet_naturally_when_the_match_is_as_good_as_over(scores):
    made = choices(TabinetRules(target=1000), hand="KS 5C 6D 9H 8S 7S", table="KC TH 4D KD", scores=scores)
    assert made == {"KS:4D+TH+KC+KD"}


def test_it_refuses_a_rich_table_that_it_cannot_take_from_and_keeps_one_that_it_can():
    assert choices(TABINET, hand="2S 3C 3D 5H 6S 7S", table="KC TH QD JD", refusals_left=2) == {"refuse"}
    assert choices(TABINET, hand="KS 3C 3D 5H 6S 7S", table="KC TH 4D KD", refusals_left=2) == {"KS:4D+TH+KC+KD"}


def test_it_infers_from_the_captures_that_were_passed_up():
    """A seat that leaves a ten or a court card on the table seldom holds its like."""
    game, held = GAMES["tabinet"], Counter()
    for seed in range(12):
        match = Match(TABINET, seed=seed)
        while (before := match.position(seat := match.to_move)).stock_size:
            match.play(move := choose_move(before, "medium", seed=seed))
            if getattr(move, "capture", True) or len(before.hand) == 1:
                continue
            ranks, after = {card[0] for card in before.table} & set("TJQK"), match.position(1 - seat)
            for name, history in (("told", after.history), ("not told", ())):
                info_set = game.info_set(after)
                GuidedSearch(
                    [info_set],
                    learned_ai("tabinet").simulator,
                    learned_ai("tabinet").sense,
                    learned_ai("tabinet").model(TABINET, 2),
                    [game.pack_move(parse_move(m)) for m in history],
                    1,
                    None,
                )
                held[name] += sum(card[0] in ranks for n in range(20) for card in info_set.sample(n)[0][seat])
    assert held["told"] < 0.7 * held["not told"]
