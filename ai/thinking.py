"""One decision, by each of the ways that a bot can think."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from cardtable.ai.advice import Advice, Budget, Suggestion
from cardtable.ai.games import KNOWLEDGE, model_for
from cardtable.ai.guided import GuidedSearch
from cardtable.ai.policy import Policy, random_move
from cardtable.ai.search import Search
from cardtable.ai.solver import Solver
from cardtable.ai.stop import Stop
from cardtable.engine import Move, Position, PositionError, parse_move
from cardtable.engine.errors import type_name
from cardtable.engine.games import GAMES, game_of

_ENDLESS = 2**31 - 1
_SOLVED_FOR_AN_ITERATION = 200  # positions
# These turn a time into a size of search, which then sets its shape.
_ITERATIONS_IN_A_SECOND = 70_000
_SOLVED_IN_A_SECOND = 5_000_000
_SOLVER_SHARE_OF_TIME = 0.7


class Turn:
    """A position, checked and ready to think about. More `worlds` are other guesses at what it leaves unknown."""

    def __init__(self, position: Position, seed: int, stop: Stop, worlds: Sequence[Position] = ()) -> None:
        if not isinstance(position, Position):
            kind = type_name(position)
            raise PositionError(f"expected the position() of a Match or of a client's handle, not a {kind}")
        self._game = game_of(position.rules)
        self._unseen = self._game.unseen(position)
        if position.seat != position.to_move:
            raise PositionError(f"the position is seat {position.seat}'s, but seat {position.to_move} is to move")
        self._position, self._worlds, self._seed, self._stop = position, worlds, seed, stop
        self._name = position.rules.game

    def at_random(self) -> Advice:
        return self._just(random_move(self._unseen, self._seed))

    def by_rules_of_thumb(self) -> Advice:
        return self._just(KNOWLEDGE[self._name].greedy.move(self._unseen, self._seed))

    def by_instinct(self, temperature: float) -> Advice:
        model = model_for(self._name, self._position.players)
        return self._just(GuidedSearch([self._unseen], model, (), self._seed, None).instinct(temperature))

    def by_textbook(self, playouts: Policy, budget: Budget, *, hurry: bool) -> Advice:
        knowledge = KNOWLEDGE[self._name]
        search = Search(self._unseen, playouts, knowledge.lead_scale, self._seed)
        if hurry and search.move_count == 1:
            budget = replace(budget, iterations=1)
        stopped = search.run(budget.iterations or _ENDLESS, budget.seconds, budget.cpu_time, self._stop)
        # When every move wins in the end, the visits cannot tell apart the one that wins now.
        baseline = playouts is knowledge.plain
        rows = sorted(search.results(), key=lambda row: (row[4] and not baseline, row[1], row[2]), reverse=True)
        suggestions = tuple(Suggestion(self._game.unpack_move(row[0]), *row[1:4]) for row in rows)
        return Advice(suggestions, search.iterations, stopped or search.iterations < budget.iterations)

    def by_model(self, budget: Budget, *, hurry: bool, also: Move | None = None) -> Advice:
        """In a `hurry`, only the best move matters. `also` is a legal move to be judged, however bad it looks."""
        model, unpack = model_for(self._name, self._position.players), self._game.unpack_move
        packed = None if also is None else self._game.pack_move(also)
        clock = time.thread_time if budget.cpu_time else time.monotonic
        began, late = clock(), False
        if not self._worlds and not self._position.stock_size:
            most = budget.iterations * _SOLVED_FOR_AN_ITERATION or round(budget.seconds * _SOLVED_IN_A_SECOND)
            seconds = budget.seconds * _SOLVER_SHARE_OF_TIME
            solver = Solver(self._unseen, model)
            if solved := solver.solve(packed, hurry, most, seconds, budget.cpu_time, self._stop):
                moves = (Suggestion(unpack(move), 0, chance, points, 0.0) for move, chance, points in solved)
                return Advice(tuple(moves), exact=True)
            late = budget.iterations > 0 and clock() - began >= seconds

        worlds = [self._unseen, *map(self._game.unseen, self._worlds)]
        history = [_packed(self._name, move) for move in self._position.history]
        search = GuidedSearch(worlds, model, history, self._seed, packed)
        size = budget.iterations or budget.seconds * _ITERATIONS_IN_A_SECOND
        horizon = max(moves for least, moves in KNOWLEDGE[self._name].horizons if size >= least)
        seconds = budget.seconds - (clock() - began)
        cut = search.run(horizon, hurry, budget.iterations, seconds, budget.cpu_time, self._stop)
        suggestions = tuple(
            Suggestion(unpack(move), visits, chance, points, min(0.5, math.hypot(search.error, gap_error)))
            for move, visits, chance, points, gap_error in search.results()
        )
        return Advice(suggestions, search.iterations, cut or late)

    def _just(self, packed: int) -> Advice:
        return Advice((Suggestion(self._game.unpack_move(packed)),))


@lru_cache(maxsize=8192)
def _packed(game: str, notation: str) -> int:
    return GAMES[game].pack_move(parse_move(notation))
