import random
from dataclasses import replace

import pytest

from cardtable.ai import choose_move, suggest
from cardtable.engine import PRESETS, BinoklisRules, Claim, Match, TabinetRules
from tests.support.matches import lively_move


def ending(rules, seed, cards):
    """A match with this many cards left in its first deal, or None if it is over by then."""
    match, rng = Match(rules, seed=seed), random.Random(seed)
    while not match.result:
        position = match.position(match.to_move)
        if not position.stock_size and sum(position.hand_sizes) == cards:
            return match
        match.play(lively_move(match, rng))
    return None


def brute_force(match, seat, leaf):
    """Plain minimax through the public engine, to the end of the deal."""
    values = {}
    for move in match.legal_moves():
        after = match.copy()
        after.play(move)
        if after.result or after.deal_number > match.deal_number:
            values[move] = leaf(match, move, after)
        else:
            values[move] = (max if after.to_move == seat else min)(brute_force(after, seat, leaf).values())
    return values


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "rules", [BinoklisRules(target=10_000), PRESETS["pinochle"], TabinetRules(target=1000)], ids=lambda r: r.game
)
def test_the_points_of_each_move_agree_with_brute_force(rules, seed):
    """Far from the target, the most points are best, to within what the equity can tell apart."""
    match = ending(rules, seed, 6 if rules.game == "tabinet" else 7)
    seat, start = match.to_move, match.totals

    def lead(before, move, _):
        scored = next(event for event in before.copy().play(move) if type(event).__name__ == "DealScored")
        return (scored.sides[seat].total - scored.sides[1 - seat].total, scored.sides[seat].total - start[seat])

    expected, advice = brute_force(match, seat, lead), suggest(match.position(seat))
    assert advice.exact and not advice.iterations
    assert all(found.expected_points == expected[found.move][1] for found in advice.suggestions)
    assert expected[advice.suggestions[0].move][0] == max(expected.values())[0]


@pytest.mark.parametrize("game", ["binoklis", "tabinet"])
def test_forced_wins_and_losses_agree_with_brute_force(game):
    kinds = set()
    for seed in range(40):
        rules = TabinetRules(target=11 + seed % 4)
        if game == "binoklis":
            rules = BinoklisRules(target=max(ending(BinoklisRules(target=10_000), seed, 6).totals) + 30)
        match = ending(rules, seed, 6)
        if not match or match.deal_number > 1:
            continue
        seat = match.to_move

        def outcome(_, __, after, seat=seat):
            winners = after.result.winners if after.result else (0, 1)
            return 0 if len(winners) == 2 else 1 if seat in winners else -1

        expected = brute_force(match, seat, outcome)
        for found in suggest(match.position(seat)).suggestions:
            kinds.add(expected[found.move])
            if expected[found.move]:
                assert found.win_probability == (expected[found.move] + 1) / 2
            else:
                assert found.win_probability > 0
    assert kinds == {-1, 0, 1}


def test_nothing_is_exact_while_a_card_is_hidden():
    assert not suggest(Match(BinoklisRules(), seed=1).position(0), iterations=50).exact
    match, rng = Match(BinoklisRules(), 3, seed=1), random.Random(1)
    while sum(match.position(None).hand_sizes) > 6:
        match.play(lively_move(match, rng))
    assert not suggest(match.position(match.to_move), iterations=50).exact


def test_a_win_now_comes_before_a_win_later():
    claims = 0
    for seed in range(40):
        start = ending(BinoklisRules(target=10_000), seed, 8)
        position = start.position(start.to_move)
        position = replace(position, rules=BinoklisRules(target=max(*position.scores, 20) + 10))
        if position.totals[position.seat] >= position.rules.target:
            advice = suggest(position)
            assert advice.exact and advice.suggestions[0].move == choose_move(position) == Claim()
            claims += 1
    assert claims > 10


def test_only_a_proof_is_reported_as_certain():
    start = ending(BinoklisRules(target=10_000), 1, 6)
    position = start.position(start.to_move)
    ahead = {name: (getattr(position, name)[0] + 9000, getattr(position, name)[1]) for name in ("scores", "totals")}
    advice = suggest(replace(position, **ahead))
    assert advice.exact and 0 < advice.suggestions[0].win_probability < 1
