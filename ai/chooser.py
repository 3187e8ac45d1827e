"""One decision, by each of the ways that a bot can make it."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

from cardtable.ai.advice import Advice, Budget, Suggestion
from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.search.constants import Allowance
from cardtable.ai.search.guided import GuidedSearch
from cardtable.ai.search.ismcts import Ismcts
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.results import MoveResult
from cardtable.ai.search.solver import Solver
from cardtable.ai.search.stop import Stop
from cardtable.engine import Move, Position, PositionError, parse_move
from cardtable.engine.errors import type_name
from cardtable.engine.games import GAMES, game_of

_ENDLESS = 2**31 - 1


class MoveChooser:
    """A position, checked and ready to think about. More `worlds` are other guesses at what it leaves unknown."""

    def __init__(self, position: Position, seed: int, stop: Stop, worlds: Sequence[Position] = ()) -> None:
        if not isinstance(position, Position):
            kind = type_name(position)
            raise PositionError(f"expected the position() of a Match or of a client's handle, not a {kind}")
        self._game = game_of(position.rules)
        self._info_set = self._game.info_set(position)
        if position.seat != position.to_move:
            raise PositionError(f"the position is seat {position.seat}'s, but seat {position.to_move} is to move")
        self._position, self._worlds, self._seed, self._stop = position, worlds, seed, stop
        self._name = position.rules.game

    def by_policy(self, policy: Policy) -> Advice:
        return self._just(policy.move(self._info_set, self._seed))

    def by_learned_policy(self, temperature: float) -> Advice:
        learned = learned_ai(self._name)
        model = learned.model(self._position.players)
        search = GuidedSearch([self._info_set], learned.simulator, model, (), self._seed, None)
        return self._just(search.sample_policy(temperature))

    def by_ismcts(self, rollouts: Policy, budget: Budget, *, stop_early: bool, wins_first: bool = False) -> Advice:
        """The most visited move is the best.

        When every move wins in the end, the visits cannot tell apart the one that wins now. `wins_first` does.
        """
        search = Ismcts(self._info_set, rollouts, GAME_AIS[self._name].lead_scale, self._seed)
        if stop_early and search.move_count == 1:
            budget = replace(budget, iterations=1)
        stopped = search.run(budget.iterations or _ENDLESS, budget.seconds, budget.cpu_time, self._stop)
        results = sorted(search.results(), key=attrgetter("visits", "win_probability"), reverse=True)
        if wins_first:
            results.sort(key=attrgetter("wins_now"), reverse=True)
        suggestions = tuple(self._suggestion(result, None) for result in results)
        return Advice(suggestions, search.iterations, truncated=stopped or search.iterations < budget.iterations)

    def by_guided_search(self, budget: Budget, *, stop_early: bool, also: Move | None = None) -> Advice:
        """The solver comes first, if it can help. `also` is a legal move to be searched, however bad it looks."""
        learned = learned_ai(self._name)
        model = learned.model(self._position.players)
        packed = None if also is None else self._game.pack_move(also)
        clock = time.thread_time if budget.cpu_time else time.monotonic
        began, solver_timed_out = clock(), False
        if not self._worlds and not self._position.stock_size:
            positions = budget.iterations * Allowance.SOLVED_FOR_AN_ITERATION
            positions = positions or round(budget.seconds * Allowance.SOLVED_IN_A_SECOND)
            seconds = budget.seconds * Allowance.SOLVER_PERCENT_OF_TIME / 100
            solver = Solver(self._info_set, learned.simulator, model)
            if solved := solver.solve(packed, stop_early, positions, seconds, budget.cpu_time, self._stop):
                return Advice(tuple(self._suggestion(result, 0.0) for result in solved), exact=True)
            solver_timed_out = budget.iterations > 0 and clock() - began >= seconds

        worlds = [self._info_set, *map(self._game.info_set, self._worlds)]
        history = [_packed(self._name, move) for move in self._position.history]
        search = GuidedSearch(worlds, learned.simulator, model, history, self._seed, packed)
        size = budget.iterations or budget.seconds * Allowance.ITERATIONS_IN_A_SECOND
        horizon = max(moves for least, moves in learned.horizons.items() if size >= least)
        seconds = budget.seconds - (clock() - began)
        cut_short = search.run(horizon, stop_early, budget.iterations, seconds, budget.cpu_time, self._stop)
        suggestions = tuple(
            self._suggestion(result, min(0.5, math.hypot(search.error, result.gap_error)))
            for result in search.results()
        )
        return Advice(suggestions, search.iterations, truncated=cut_short or solver_timed_out)

    def _suggestion(self, result: MoveResult, uncertainty: float | None) -> Suggestion:
        move = self._game.unpack_move(result.move)
        return Suggestion(move, result.visits, result.win_probability, result.expected_points, uncertainty)

    def _just(self, packed: int) -> Advice:
        return Advice((Suggestion(self._game.unpack_move(packed)),))


@lru_cache(maxsize=8192)
def _packed(game: str, notation: str) -> int:
    return GAMES[game].pack_move(parse_move(notation))
