"""Many matches, stepped together."""

import secrets
import threading
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cardtable.ai.env.spaces import description_of, read_table, spaces_of
from cardtable.ai.env.tables import Tables
from cardtable.ai.env.turn import Turn
from cardtable.ai.games import GAME_AIS
from cardtable.ai.search.policy import Policy
from cardtable.engine import IllegalMoveError, Match, Move, Position, Rules
from cardtable.engine.deals import check_seed
from cardtable.engine.errors import quote
from cardtable.engine.games import game_in
from cardtable.engine.match import state_of

MOST_TABLES = 1_000_000


class Step(NamedTuple):
    """Each array has a row for each table, and is the caller's to keep."""

    observations: NDArray[np.float32]
    """What the seat to move sees."""
    masks: NDArray[np.bool_]
    """Its legal actions."""
    seats: NDArray[np.int32]
    """The seat to move."""
    rewards: NDArray[np.float32]
    """By seat, once a match ends: 1 for a win, -1 for a loss, and 0 for a draw."""
    points: NDArray[np.float32]
    """By seat: what its side's total has gained in this step."""
    dones: NDArray[np.bool_]
    """The match has ended. The observation, mask and seat are then those of a new one."""


def _plain(number: Any) -> Any:
    return number.item() if isinstance(number, np.integer) else number


class Env:
    """The agent plays every seat, or with an `opponent` one side: at table i, that of seat i modulo the players."""

    def __init__(
        self,
        rules: Rules | str,
        tables: int = 1024,
        *,
        players: int | None = None,
        opponent: Literal["random", "greedy"] | None = None,
        seed: int | None = None,
    ) -> None:
        tables, players, seed = map(_plain, (tables, players, seed))
        self.rules, self.players = read_table(rules, players)
        check_seed(seed)
        if type(tables) is not int or not 1 <= tables <= MOST_TABLES:
            raise ValueError(f"tables must be from 1 to {MOST_TABLES:,}, not {quote(tables)}")
        opponents = {None: None, "random": Policy(), "greedy": GAME_AIS[self.rules.game].greedy}
        if opponent not in opponents:
            raise ValueError(f"opponent must be None, 'random' or 'greedy', not {quote(opponent)}")
        description, first = description_of(self.rules.game), state_of(Match(self.rules, self.players, seed=0))
        self.tables, self.spaces = tables, spaces_of(description, self.players, bool(self.rules.deals))
        seed = secrets.randbits(64) if seed is None else seed
        self._tables = Tables(description, first, opponents[opponent], tables, seed)
        self._lock, self._begun = threading.Lock(), False

    @property
    def moves(self) -> int:
        """How many have been made, at all tables. One may take several actions."""
        return self._tables.moves

    def reset(self) -> Step:
        """Begins a new match at every table."""
        with self._lock:
            self._begun = True
            return self._step(None)

    def step(self, actions: ArrayLike) -> Step:
        """Takes an action at each table. If any is not legal, none is taken."""
        given = np.asarray(actions)
        if given.shape != (self.tables,) or not np.issubdtype(given.dtype, np.integer):
            raise ValueError(f"expected {self.tables} whole numbers, not an array {given.shape} of {given.dtype}")
        numbers = given.astype(np.int64)
        with self._lock:
            if not self._begun:
                raise RuntimeError("call reset() before step()")
            if (table := self._tables.first_illegal(numbers)) is not None:
                raise IllegalMoveError(f"action {given[table]} is not legal at table {table}: see its mask")
            return self._step(numbers)

    def _step(self, actions: NDArray[np.int64] | None) -> Step:
        step = Step(
            np.empty((self.tables, self.spaces.size), np.float32),
            np.empty((self.tables, len(self.spaces.actions)), np.bool_),
            np.empty(self.tables, np.int32),
            np.empty((self.tables, self.players), np.float32),
            np.empty((self.tables, self.players), np.float32),
            np.empty(self.tables, np.bool_),
        )
        masks, dones = step.masks.view(np.uint8), step.dones.view(np.uint8)
        self._tables.step(actions, step.observations, masks, step.seats, step.rewards, step.points, dones)
        return step


def move_by(position: Position, agent: Callable[[NDArray[np.float32], NDArray[np.bool_]], int]) -> Move:
    """`agent` takes an observation and a mask, and gives an action. It is asked until its actions make a move."""
    game = game_in(position)
    if position.seat is None or position.seat != position.to_move:
        raise IllegalMoveError("the position is not that of the seat to move")
    turn = Turn(description_of(position.rules.game), game.info_set(position).resume(position, 0))
    while (packed := turn.act(agent(turn.observation(position.seat), turn.mask()))) is None:
        pass
    return game.unpack_move(packed)
