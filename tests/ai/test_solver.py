import random
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from cardtable.ai import choose_move, suggest
from cardtable.engine import PRESETS, BinoklisRules, Claim, Match, TabinetRules, TrickWon
from cardtable.engine.binoklis.values import points_of
from cardtable.engine.games import GAMES
from cardtable.engine.tricks.effects import beats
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


def most_points(hands, trump, must_beat):
    """The leader's points from these cards, by minimax with nothing but a cache."""

    @cache
    def best(leader, follower):
        def after(led, answer):
            rest = tuple(without(hand, card) for hand, card in ((leader, led), (follower, answer)))
            if beats(answer, led, trump):
                return sum(map(points_of, rest[0] + rest[1])) + 10 * bool(rest[0]) - best(*rest[::-1])
            return points_of(led) + points_of(answer) + (best(*rest) if rest[0] else 10)

        def answers(led):
            able = [c for c in follower if c[1] == led[1]] or [c for c in follower if c[1] == trump] or follower
            return [c for c in able if must_beat and led[1] == trump and beats(c, led, trump)] or able

        return max((min(after(led, answer) for answer in set(answers(led))) for led in set(leader)), default=0)

    return best(*hands)


def without(hand, card):
    return hand[: hand.index(card)] + hand[hand.index(card) + 1 :]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("must_beat", ["never", "trump_leads"])
def test_hard_takes_every_point_that_it_can_from_a_long_ending(seed, must_beat):
    match = ending(BinoklisRules(target=10_000, must_beat=must_beat), seed, 16)
    seat, position = match.to_move, match.position(match.to_move)
    hands = position.hand, match.position(1 - seat).hand
    events = []
    while match.deal_number == 1:
        events += match.play(choose_move(match.position(match.to_move)))
    taken = sum(event.points for event in events if isinstance(event, TrickWon) and event.seat == seat)
    assert taken == most_points(hands, position.trump_card[1], must_beat != "never")


@pytest.mark.parametrize("rules", [BinoklisRules(), PRESETS["pinochle"]])
def test_hard_is_exact_from_the_first_of_the_last_twelve_tricks(rules):
    for seed in range(4):
        match = ending(rules, seed, 24)
        assert suggest(match.position(match.to_move)).exact


def test_a_close_race_to_the_target_agrees_with_brute_force():
    """Both sides can get there, or the target is not a multiple of ten, so the most points may not win."""
    kinds, rng = Counter(), random.Random(1)
    for seed in range(150):
        start = ending(BinoklisRules(target=10_000, round_up_from=rng.choice((1, 5, 7, 9))), seed, rng.choice((6, 7)))
        position = start.position(start.to_move)
        rules = replace(position.rules, target=1000 + rng.choice((0, 0, 3)))
        taken = [total - score for total, score in zip(position.totals, position.scores, strict=True)]
        scores = tuple((1000 - points - rng.randint(1, 30)) // 10 * 10 for points in taken)
        position = replace(
            position, rules=rules, scores=scores, totals=tuple(map(sum, zip(scores, taken, strict=True)))
        )
        state = GAMES["binoklis"].info_set(position).resume(position, 0)

        def results(state, seat=position.seat):
            found = {}
            for move in state.moves()[0]:
                (after := state.copy()).play(move)
                if after.to_move is None:
                    winners = after.result.winners if after.result else (0, 1)
                    found[move] = 0 if len(winners) == 2 else 1 if seat in winners else -1
                else:
                    found[move] = (max if after.to_move == seat else min)(results(after).values())
            return found

        expected = results(state)
        assert expected[GAMES["binoklis"].pack_move(choose_move(position))] == max(expected.values()), seed
        kinds[len(set(expected.values())) > 1] += 1
    assert kinds[True] > 15
