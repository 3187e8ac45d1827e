"""Judging a decision that was made, on what its seat knew at the time."""

import math
from dataclasses import dataclass, replace

from cardtable.ai.advice import Budget, Reason
from cardtable.ai.bots import advice_budget
from cardtable.ai.chooser import MoveChooser
from cardtable.ai.explain import explained
from cardtable.ai.search.constants import Goal
from cardtable.ai.search.stop import Stop
from cardtable.engine import Move, Position

_STANDARD_ERRORS = 3
_SMALLEST_MISTAKE = 0.02  # a smaller loss may be the model's own error, which more sampling does not shrink
_QUICK_LOOK_DIVISOR = 4


@dataclass(frozen=True, slots=True)
class Verdict:
    best_move: Move
    win_probability: float
    """After the move that was made."""
    loss: float
    uncertainty: float
    """The standard error of the loss."""
    exact: bool
    truncated: bool
    reasons: tuple[Reason, ...] = ()
    """For a mistake: why it is worse than the best move."""

    @property
    def mistake(self) -> bool:
        return self.loss >= max(_SMALLEST_MISTAKE, _STANDARD_ERRORS * self.uncertainty)


def review_move(position: Position, move: Move, budget: Budget | None, seed: int, stop: Stop) -> Verdict:
    """`move` must be legal. With no `budget` it gets that of a hint, unless a quick look finds it sound."""
    if budget is None:
        budget = advice_budget("hard", position)
        if position.stock_size or position.players > 2:  # otherwise the whole budget may give an exact answer
            quick = replace(budget, iterations=budget.iterations // _QUICK_LOOK_DIVISOR)
            verdict = _compare(position, move, quick, seed, stop)
            if verdict.loss < _SMALLEST_MISTAKE / 2:
                return verdict
    return _compare(position, move, budget, seed, stop)


def _compare(position: Position, move: Move, budget: Budget, seed: int, stop: Stop) -> Verdict:
    """`move` is searched on every deal that the best move is."""
    advice = MoveChooser(position, seed, stop).by_guided_search(budget, Goal.WHOLE_BUDGET, also=move)
    best = advice.suggestions[0]
    made = next((found for found in advice.suggestions if found.move == move), None)
    if made is None:  # the budget was too small to reach it
        return Verdict(best.move, best.win_probability or 0, 0, 0.5, exact=False, truncated=advice.truncated)
    chance = made.win_probability or 0
    loss = max(0.0, (best.win_probability or 0) - chance)
    uncertainty = math.sqrt(max(0.0, (made.uncertainty or 0) ** 2 - (best.uncertainty or 0) ** 2))
    verdict = Verdict(best.move if loss else move, chance, loss, uncertainty, advice.exact, advice.truncated)
    if not verdict.mistake:
        return verdict
    both = explained(position, replace(advice, suggestions=(best, replace(made, tied_with_best=False))))
    return replace(verdict, reasons=both.suggestions[1].reasons)
