"""OpenSpiel's own ISMCTS as an entrant: random playouts, and the most visited move.

This is its Python bot. Its C++ one crashes on a game that is written in Python.
"""

import time
from dataclasses import asdict
from functools import cache
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

import cardtable.ai.openspiel  # noqa: F401
from cardtable.ai.advice import Budget
from cardtable.engine import AuctionRules, Move, Position, Rules

_EXPLORATION = 0.8  # as `plain` has it, on returns that span 2
_seconds_an_iteration: dict[Rules, float] = {}


@cache
def _game(rules: Rules, players: int) -> Any:
    options = asdict(rules)
    options.pop("variant", None)
    name = rules.variants_preset if isinstance(rules, AuctionRules) else rules.game
    return pyspiel.load_game(f"cardtable_{name}".replace("-", "_"), {"players": players, **options})


def choose(position: Position, budget: Budget, seed: int) -> Move:
    """It has no clock, so a time is turned into iterations at the rate of its last search."""
    state, rules = _game(position.rules, position.players).state_like(position, seed), position.rules
    iterations = budget.iterations or max(2, round(budget.seconds / _seconds_an_iteration.get(rules, 0.001)))
    rng = np.random.RandomState(seed % 2**32)
    bot = ismcts.ISMCTSBot(
        state.get_game(),
        mcts.RandomRolloutEvaluator(1, rng),
        _EXPLORATION,
        iterations,
        random_state=rng,
        final_policy_type=ismcts.ISMCTSFinalPolicyType.MAX_VISIT_COUNT,
        child_selection_policy=ismcts.ChildSelectionPolicy.UCT,
    )
    bot.set_resampler(lambda known, seat: known.resample_from_infostate(seat, rng.uniform))
    while not state.deal.moves:  # a move may take several actions, and each gets the whole budget
        began, has_a_choice = time.thread_time(), len(state.legal_actions()) > 1
        state.apply_action(bot.step(state))
        if has_a_choice:
            _seconds_an_iteration[rules] = (time.thread_time() - began) / iterations
    move: Move = state.deal.moves[0][1]
    return move
