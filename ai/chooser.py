"""One decision, by each of the ways that a bot can make it."""

import math
import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from cardtable.ai.advice import Advice, Budget, Suggestion
from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.levels import Habits
from cardtable.ai.nn.model import Model
from cardtable.ai.search.constants import Allowance, Goal
from cardtable.ai.search.guided import GuidedSearch
from cardtable.ai.search.instinct import Instinct
from cardtable.ai.search.ismcts import Ismcts
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.results import MoveResult
from cardtable.ai.search.solver import Solver
from cardtable.ai.search.stop import Stop
from cardtable.engine import Move, Position, PositionError, effects_of
from cardtable.engine.games import game_in, packed_history

_FOR_THE_LAST_CARDS = Budget(20, math.inf)


class MoveChooser:
    """A position, checked and ready to think about.

    More `worlds` are other guesses at what it leaves unknown. A `model` takes the place of the one that is shipped.
    A `trusted` position is one that a Match has given, which needs no check.
    """

    def __init__(
        self,
        position: Position,
        seed: int,
        stop: Stop,
        worlds: Sequence[Position] = (),
        model: Model | None = None,
        *,
        trusted: bool = False,
    ) -> None:
        self._game = game_in(position)
        self._info_set = self._game.info_set(position, trusted)
        if position.seat != position.to_move:
            raise PositionError(f"the position is seat {position.seat}'s, but seat {position.to_move} is to move")
        self._position, self._worlds, self._seed, self._stop = position, worlds, seed, stop
        self._name, self._own_model = position.rules.game, model

    def by_policy(self, policy: Policy) -> Advice:
        return self._just(policy.move(self._info_set, self._seed))

    def by_habit(self, level: str) -> Advice:
        ladder = learned_ai(self._name).ladder(self._position.rules, self._position.players)
        habits, luck = ladder.habits(level), random.Random(self._seed)
        if luck.random() < habits.searching:
            found = self.by_guided_search(replace(ladder.budgets[0], seconds=math.inf), Goal.CLEAR_BEST)
            return Advice((Suggestion(found.suggestions[0].move),), exact=found.exact)
        in_hands = sum(self._position.hand_sizes)
        works_it_out = in_hands <= habits.last_cards_solved and not self._position.stock_size and not self._worlds
        if works_it_out and (solved := self._solve(self._model(), _FOR_THE_LAST_CARDS, None, best_only=True)):
            move = self._without_holding_back(solved[0]) if habits.for_points else solved[0].move
            return replace(self._just(move), exact=True)
        return self._by_instinct(habits, luck)

    def by_instinct(self, level: str) -> Advice:
        """As `by_habit`, with no search and no solver."""
        ladder = learned_ai(self._name).ladder(self._position.rules, self._position.players)
        return self._by_instinct(ladder.habits(level), random.Random(self._seed))

    def _by_instinct(self, habits: Habits, luck: random.Random) -> Advice:
        learned = learned_ai(self._name)
        instinct = Instinct(self._info_set, learned.simulator, learned.sense, self._seed)
        if luck.random() >= habits.attention:
            return self._just(instinct.glance())
        return self._just(instinct.think(self._model(), self._history(), habits.memory, habits.for_points))

    def by_ismcts(self, rollouts: Policy, budget: Budget, *, stop_early: bool, wins_first: bool = False) -> Advice:
        """The most visited move is the best.

        When every move wins in the end, the visits cannot tell apart the one that wins now. `wins_first` does.
        """
        search = Ismcts(self._info_set, rollouts, GAME_AIS[self._name].lead_for(self._position.rules), self._seed)
        if stop_early and search.move_count == 1:
            budget = replace(budget, iterations=1)
        stopped = search.run(budget.iterations, budget.seconds, budget.cpu_time, self._stop)
        results = sorted(search.results(), key=attrgetter("visits", "win_probability"), reverse=True)
        if wins_first:
            results.sort(key=attrgetter("wins_now"), reverse=True)
        suggestions = tuple(self._suggestion(result, None) for result in results)
        return Advice(suggestions, search.iterations, truncated=stopped or search.iterations < budget.iterations)

    def by_guided_search(self, budget: Budget, goal: Goal, also: Move | None = None) -> Advice:
        """The solver comes first, if it can help. `also` is a legal move to be searched, however bad it looks."""
        learned = learned_ai(self._name)
        model, best_only = self._model(), goal is Goal.CLEAR_BEST
        packed = None if also is None else self._game.pack_move(also)
        clock = time.thread_time if budget.cpu_time else time.monotonic
        began, solver_timed_out = clock(), False
        if not self._worlds and not self._position.stock_size and self._position.players == 2:
            if solved := self._solve(model, budget, packed, best_only):
                return Advice(tuple(self._suggestion(result, 0.0) for result in _with_ties(solved)), exact=True)
            solver_timed_out = budget.iterations > 0 and clock() - began >= _solver_seconds(budget)

        worlds = [self._info_set, *map(self._game.info_set, self._worlds)]
        search = GuidedSearch(worlds, learned.simulator, learned.sense, model, self._history(), self._seed, packed)
        size = budget.iterations or budget.seconds * Allowance.ITERATIONS_IN_A_SECOND
        horizon, tricks = (_for_size(steps, size) for steps in (learned.horizons, learned.solved_tricks))
        seconds = budget.seconds - (clock() - began)
        cut_short = search.run(horizon, tricks, goal, budget.iterations, seconds, budget.cpu_time, self._stop)
        suggestions = tuple(
            self._suggestion(result, min(0.5, math.hypot(search.error, result.gap_error)))
            for result in search.results(best_only)
        )
        return Advice(suggestions, search.iterations, truncated=cut_short or solver_timed_out)

    def _solve(self, model: Model, budget: Budget, also: int | None, best_only: bool) -> list[MoveResult] | None:
        learned = learned_ai(self._name)
        solver = Solver(self._info_set, learned.simulator, learned.sense, model)
        if not solver.open_cards:
            return None
        if learned.endgame:  # it takes milliseconds at the most, so only a very short time is too short
            most_cards = Allowance.OWN_SOLVER_CARDS_IN_A_MS + 2 * math.log(1000 * budget.seconds, 3)
            if not budget.iterations and solver.open_cards > most_cards:
                return None
            return solver.solve_with(learned.endgame(solver.open_cards), also, best_only)
        positions = budget.iterations * Allowance.SOLVED_FOR_AN_ITERATION
        positions = positions or round(budget.seconds * Allowance.SOLVED_IN_A_SECOND)
        return solver.solve(also, best_only, positions, _solver_seconds(budget), budget.cpu_time, self._stop)

    def _without_holding_back(self, best: MoveResult) -> int:
        """The best solved move that lays down no card which could capture, unless that would give up a sure win."""

        def looks_odd(result: MoveResult) -> bool:
            (effect,) = effects_of(self._position, [self._game.unpack_move(result.move)])
            return effect.declines_capture or bool(effect.burn)

        if not looks_odd(best):
            return best.move
        solved = self._solve(self._model(), _FOR_THE_LAST_CARDS, None, best_only=False) or []
        as_sure = (each for each in solved if each.win_probability == 1 or best.win_probability != 1)
        return next((each.move for each in as_sure if not looks_odd(each)), best.move)

    def _history(self) -> list[int]:
        return packed_history(self._position)

    def _model(self) -> Model:
        return self._own_model or learned_ai(self._name).model(self._position.rules, self._position.players)

    def _suggestion(self, result: MoveResult, uncertainty: float | None) -> Suggestion:
        return Suggestion(
            self._game.unpack_move(result.move),
            result.visits,
            result.win_probability,
            result.expected_points,
            uncertainty,
            tied_with_best=result.tied_with_best,
            rival_points=result.rival_points,
            blunder=result.blunder,
            promise=result.promise,
            points_doubt=result.points_doubt,
        )

    def _just(self, packed: int) -> Advice:
        return Advice((Suggestion(self._game.unpack_move(packed)),))


def _with_ties(solved: list[MoveResult]) -> list[MoveResult]:
    """Solved moves are tied if they lead to the same scores, or to the same sure result."""
    best, *others = solved

    def outcome(result: MoveResult) -> object:
        sure = result.win_probability in (0, 1)
        return result.win_probability if sure else (result.expected_points, result.rival_points)

    return [best, *(result._replace(tied_with_best=outcome(result) == outcome(best)) for result in others)]


def _for_size(steps: Mapping[int, int], size: float) -> int:
    return max(value for least, value in steps.items() if size >= least)


def _solver_seconds(budget: Budget) -> float:
    return budget.seconds * Allowance.SOLVER_PERCENT_OF_TIME / 100
