"""Matches as training plays them: the engine's bare states, one deal after another."""

import random
from collections.abc import Iterator

from cardtable.ai.game import Course
from cardtable.ai.games import learned_ai
from cardtable.ai.search.policy import Policy
from cardtable.ai.training.trial import play_deal
from cardtable.engine import Rules
from cardtable.engine.core import State
from cardtable.engine.deals import DealStart
from cardtable.engine.games import game_of

_LONGEST_MATCH = 30


def deals_of_match(rules: Rules, players: int, rng: random.Random) -> Iterator[State]:
    """Each deal must be played out before the next is asked for."""
    game = game_of(rules)
    dealer, scores, out = players - 1, (0,) * rules.sides(players), tuple[int, ...]()
    for number in range(1, _LONGEST_MATCH):
        deck = tuple(sorted(game.pack, key=lambda _: rng.random()))
        state = game.state(rules, players, DealStart(number, dealer, scores, out, 0, deck))
        yield state
        if state.result:
            return
        dealer, scores, out = state.next_dealer(), state.totals, state.out


def endless_deals(course: Course, rng: random.Random) -> Iterator[State]:
    while True:
        yield from deals_of_match(*course.draw_table(rng), rng)


def win_rate(rules: Rules, players: int, policy: Policy, rival: Policy, pairs: int) -> float:
    """Over duplicate matches, whose decks are the same every time. A match that nobody wins counts as half."""
    simulator, score = learned_ai(rules.game).simulator, 0.0
    for seed in range(pairs):
        for parity, (even, odd) in enumerate([(policy, rival), (rival, policy)]):
            for state in deals_of_match(rules, players, random.Random(seed)):
                play_deal(state, simulator, even, odd, seed)
            winners = state.result.winners if state.result else ()
            score += sum(seat % 2 == parity for seat in winners) / len(winners) if winners else 0.5
    return score / (2 * pairs)
