"""The bots. Each is given a position and nothing else, so none can cheat."""

import math
import random
import secrets
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

from cardtable.ai.advice import Advice, BotError, Budget
from cardtable.ai.chooser import MoveChooser
from cardtable.ai.explain import explained
from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.levels import LEVEL_NAMES, NICKNAMES, SEARCHING_LEVELS, STRONGEST_BY_HABIT
from cardtable.ai.nn.model import Model
from cardtable.ai.search.constants import Goal
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.stop import Stop
from cardtable.engine import Move, Position
from cardtable.engine.errors import quote

DEFAULT_BOT = "hard"
MAX_ITERATIONS = 1_000_000
MAX_TIME_MS = 10_000
PLAIN_BUDGET = Budget(3_000, 1.0)
LEARNED_BOTS = (*NICKNAMES, *LEVEL_NAMES)
SEARCHING_BOTS = ("plain", "hard", "expert", *SEARCHING_LEVELS)
BOTS = ("random", "greedy", "plain", *LEARNED_BOTS)

_ITERATIONS_FOR_ADVICE = 1000
_LONGEST_THINK_MS = {"plain": 50, "level8": 50, "level9": 50, "level10": 500}
_PLAIN_IN_A_HURRY = Budget(100, 0.005)


class Effort(Enum):
    FULL = auto()
    LESS = auto()
    """No more than `hard`'s."""
    LEAST = auto()
    """The bare policy, which takes about a tenth of a millisecond."""


def suggest(
    position: Position,
    bot: str = DEFAULT_BOT,
    *,
    iterations: int | None = None,
    time_ms: int | None = None,
    seed: int | None = None,
) -> Advice:
    """Rank the moves of the seat to move. `iterations` or `time_ms` replaces the bot's own budget.

    With its own, it stops once the best move is clear. One that is given is spent in full.
    The same position, bot, iterations and seed give the same advice, unless it is `truncated`.
    The GIL is released during the search, so threads search in parallel.
    """
    return explained(position, advise(position, bot, budget_of(iterations, time_ms), seed, Stop()))


def choose_move(position: Position, bot: str = DEFAULT_BOT, *, seed: int | None = None) -> Move:
    """The move that `bot` makes. It stops thinking as soon as one move is clearly the best."""
    return advise(position, bot, None, seed, Stop(), stop_early=True).suggestions[0].move


def move_of(position: Position, bot: str, bot_seed: int | None, stop: Stop, effort: Effort = Effort.FULL) -> Move:
    """As `choose_move`, for a Match's own position. With a `bot_seed` for the match, no time cap cuts in."""
    seed = budget = None
    level = NICKNAMES.get(bot, bot)
    if bot_seed is not None:
        seed = random.Random(f"{bot_seed} {position.deal_number} {len(position.history)}").getrandbits(64)
        budget = replace(own_budget(bot, position), seconds=math.inf) if bot in SEARCHING_BOTS else None
    elif effort is Effort.LEAST and level in LEVEL_NAMES:
        chooser = MoveChooser(position, secrets.randbits(64), stop, trusted=True)
        return chooser.by_instinct(STRONGEST_BY_HABIT if level in SEARCHING_LEVELS else level).suggestions[0].move
    elif effort is Effort.LEAST and bot == "plain":
        bot = "greedy"
    elif effort is not Effort.FULL and bot in SEARCHING_BOTS:
        budget = _PLAIN_IN_A_HURRY if bot == "plain" else own_budget(DEFAULT_BOT, position)
    return advise(position, bot, budget, seed, stop, stop_early=True, trusted=True).suggestions[0].move


def thinks_less(bot: str, effort: Effort) -> bool:
    """Whether the bot gives up any search at this effort."""
    level = NICKNAMES.get(bot, bot)
    if effort is Effort.LEAST:
        return level in _LONGEST_THINK_MS
    return effort is Effort.LESS and level in ("plain", "level10")


def longest_think_ms(bot: str) -> int:
    """More than any ordinary move takes the bot, on a slow processor."""
    return _LONGEST_THINK_MS.get(NICKNAMES.get(bot, bot), 5)


def check_bot(bot: str) -> None:
    if bot not in BOTS:
        raise BotError(f"there is no bot called {quote(bot)}: choose from {', '.join(BOTS)}")


def own_budget(bot: str, position: Position) -> Budget:
    """For one of SEARCHING_BOTS."""
    if bot == "plain":
        return PLAIN_BUDGET
    return learned_ai(position.rules.game).ladder(position.rules, position.players).budget(NICKNAMES.get(bot, bot))


def advice_budget(bot: str, position: Position) -> Budget:
    """Ranking every move takes more than choosing one."""
    own = own_budget(bot, position)
    return replace(own, iterations=max(own.iterations, _ITERATIONS_FOR_ADVICE))


def budget_of(iterations: int | None, time_ms: int | None) -> Budget | None:
    """None leaves the bot its own."""
    if iterations is not None and time_ms is not None:
        raise BotError("give iterations or time_ms, not both")
    _check_number("iterations", iterations, 1, MAX_ITERATIONS)
    _check_number("time_ms", time_ms, 1, MAX_TIME_MS)
    if time_ms is not None:
        return Budget(0, time_ms / 1000, cpu_time=False)
    return None if iterations is None else Budget(iterations, MAX_TIME_MS / 1000)


def advise(
    position: Position,
    bot: str,
    budget: Budget | None,
    seed: int | None,
    stop: Stop,
    *,
    stop_early: bool = False,
    worlds: Sequence[Position] = (),
    model: Model | None = None,
    trusted: bool = False,
) -> Advice:
    """Advice with no effects or reasons, which another thread may stop. `stop_early` if only the best move matters."""
    check_bot(bot)
    _check_number("seed", seed, 0, 2**64 - 1)
    chooser = MoveChooser(
        position, secrets.randbits(64) if seed is None else seed, stop, worlds, model, trusted=trusted
    )
    game = position.rules.game
    match bot:
        case "random":
            return chooser.by_policy(Policy())
        case "greedy":
            return chooser.by_policy(GAME_AIS[game].greedy)
        case "plain":
            return chooser.by_ismcts(GAME_AIS[game].plain, budget or PLAIN_BUDGET, stop_early=stop_early)
        case _ if bot in SEARCHING_BOTS and stop_early:
            return chooser.by_guided_search(budget or own_budget(bot, position), Goal.CLEAR_BEST)
        case _ if bot in SEARCHING_BOTS:
            goal = Goal.WHOLE_BUDGET if budget else Goal.CLEAR_RANKING
            return chooser.by_guided_search(budget or advice_budget(bot, position), goal)
    return chooser.by_habit(NICKNAMES.get(bot, bot))


def _check_number(name: str, value: int | None, low: int, high: int) -> None:
    if value is not None and (type(value) is not int or not low <= value <= high):
        raise BotError(f"{name} must be from {low} to {high}, not {quote(value)}")
