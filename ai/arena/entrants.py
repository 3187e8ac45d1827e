"""Who can enter the arena, by the way that they are written on the command line."""

import importlib
import re
import runpy
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from cardtable.ai.advice import BotError, Budget
from cardtable.ai.arena import other_install
from cardtable.ai.bots import BOTS, DEFAULT_BOT, LEARNED_BOTS, SEARCHING_BOTS, advise, budget_of, check_bot
from cardtable.ai.chooser import MoveChooser
from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.nn.model import Model
from cardtable.ai.nn.weights import WeightsError, load_model
from cardtable.ai.search.stop import Stop
from cardtable.engine import Move, Position
from cardtable.engine.errors import quote

Player = Callable[[Position, int], Move | str | other_install.TimedMove]
"""Takes a position and a seed."""

_YARDSTICKS = {"greedy-ismcts": Budget(2000, 1), "openspiel": Budget(100, 10)}
NAMES = (*BOTS, *_YARDSTICKS)


@cache
def player_for(entrant: str, game: str) -> Player:
    """`hard`, `hard@5000` (iterations), `hard@10ms` (CPU time), `my_bot.py:choose` or `package.module:choose`.

    `hard=my.weights` is a learned bot with other weights, and `my.weights` alone is the same.
    """
    weights = None
    if entrant.endswith(".weights"):
        found = re.fullmatch(r"(?s)(?:(\w+(?:@\w*)?)=)?(.*)", entrant)
        assert found
        entrant, weights = found[1] or DEFAULT_BOT, Path(found[2])
    elif entrant.startswith(f"{other_install.__name__}:"):
        check_bot(bot := entrant.partition(":")[2].replace("choose", DEFAULT_BOT))
        return partial(other_install.move_of, bot)
    elif ":" in entrant:
        function = _users_function(entrant)
        return lambda position, _: function(position)
    name, at, amount = entrant.lower().partition("@")
    if weights and name not in LEARNED_BOTS:
        raise BotError(f"{quote(name)} has no weights: those that do are {', '.join(LEARNED_BOTS)}")
    model = _users_model(weights, game) if weights else None
    if name not in NAMES:
        raise BotError(f"there is no bot called {quote(name)}: choose from {', '.join(NAMES)}, or give FILE:FUNCTION")
    budget = _YARDSTICKS.get(name)
    if at:
        if name not in SEARCHING_BOTS and name not in _YARDSTICKS:
            raise BotError(f"{name} does not search, so it takes no budget")
        budget = _read_budget(amount)
    if budget and name == "openspiel":
        return _open_spiel(budget)
    if budget and name == "greedy-ismcts":
        return _greedy_ismcts(budget)

    def choose(position: Position, seed: int) -> Move:
        return (
            advise(position, name, budget, seed, Stop(), stop_early=True, model=model, trusted=True).suggestions[0].move
        )

    return choose


def _users_model(path: Path, game: str) -> Model:
    try:
        return load_model(learned_ai(game).features, path.read_bytes())
    except OSError as error:
        raise BotError(f"cannot read {quote(str(path))}: {error.strerror}") from None
    except WeightsError as error:
        raise BotError(f"{quote(str(path))}: {error}") from None


def _read_budget(amount: str) -> Budget:
    if not (found := re.fullmatch("([0-9]{1,9})(ms)?", amount)):
        raise BotError(f"{quote(amount)} is not a budget: write iterations, as in hard@5000, or time, as in hard@10ms")
    budget = budget_of(None, int(found[1])) if found[2] else budget_of(int(found[1]), None)
    assert budget
    return replace(budget, cpu_time=True)  # so that a busy machine is fair to both


def _greedy_ismcts(budget: Budget) -> Player:
    def choose(position: Position, seed: int) -> Move:
        playouts = GAME_AIS[position.rules.game].greedy
        chooser = MoveChooser(position, seed, Stop())
        return chooser.by_ismcts(playouts, budget, stop_early=True, wins_first=True).suggestions[0].move

    return choose


def _open_spiel(budget: Budget) -> Player:
    try:
        from cardtable.ai.arena.openspiel_bot import choose
    except ImportError:
        raise BotError("openspiel needs OpenSpiel: pip install open-spiel") from None
    return lambda position, seed: choose(position, budget, seed)


def _users_function(entrant: str) -> Callable[[Position], Move | str]:
    where, _, name = entrant.rpartition(":")
    is_file = where.endswith(".py")
    sys.path.insert(0, str(Path(where).resolve().parent if is_file else Path.cwd()))
    try:
        found = runpy.run_path(where) if is_file else vars(importlib.import_module(where))
    except Exception as error:
        raise BotError(f"cannot load {quote(where)}: {type(error).__name__}: {error}") from None
    if not callable(function := found.get(name)):
        raise BotError(f"{quote(where)} has no function {quote(name)}")
    chooser: Callable[[Position], Move | str] = function
    return chooser
