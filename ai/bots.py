"""The bots. Each is given a position and nothing else, so none can cheat."""

import secrets
from collections.abc import Sequence

from cardtable.ai.advice import Advice, BotError, Budget
from cardtable.ai.chooser import MoveChooser
from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.search.policy import Policy
from cardtable.ai.search.stop import Stop
from cardtable.engine import Move, Position
from cardtable.engine.errors import quote

DEFAULT_BOT = "hard"
MAX_ITERATIONS = 1_000_000
MAX_TIME_MS = 10_000
PLAIN_BUDGET = Budget(3_000, 1.0)
SEARCHING_BOTS = ("plain", "hard", "expert")
BOTS = ("random", "greedy", "plain", "easy", "medium", "hard", "expert")


def suggest(
    position: Position,
    bot: str = DEFAULT_BOT,
    *,
    iterations: int | None = None,
    time_ms: int | None = None,
    seed: int | None = None,
) -> Advice:
    """Rank the moves of the seat to move. `iterations` or `time_ms` replaces the bot's own budget.

    The same position, bot, iterations and seed give the same advice, unless it is `truncated`.
    The GIL is released during the search, so threads search in parallel.
    """
    return advise(position, bot, budget_of(iterations, time_ms), seed, Stop())


def choose_move(position: Position, bot: str = DEFAULT_BOT, *, seed: int | None = None) -> Move:
    """The move that `bot` makes. It stops thinking as soon as one move is clearly the best."""
    return advise(position, bot, None, seed, Stop(), stop_early=True).suggestions[0].move


def check_bot(bot: str) -> None:
    if bot not in BOTS:
        raise BotError(f"there is no bot called {quote(bot)}: choose from {', '.join(BOTS)}")


def own_budget(bot: str, game: str) -> Budget:
    """For one of SEARCHING_BOTS."""
    return PLAIN_BUDGET if bot == "plain" else learned_ai(game).budgets[bot]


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
) -> Advice:
    """`suggest`, for a caller that may stop it from another thread. `stop_early` if only the best move matters."""
    check_bot(bot)
    _check_number("seed", seed, 0, 2**64 - 1)
    chooser = MoveChooser(position, secrets.randbits(64) if seed is None else seed, stop, worlds)
    game = position.rules.game
    match bot:
        case "random":
            return chooser.by_policy(Policy())
        case "greedy":
            return chooser.by_policy(GAME_AIS[game].greedy)
        case "plain":
            return chooser.by_ismcts(GAME_AIS[game].plain, budget or PLAIN_BUDGET, stop_early=stop_early)
        case "easy" | "medium":
            return chooser.by_learned_policy(learned_ai(game).temperatures[bot])
    return chooser.by_guided_search(budget or own_budget(bot, game), stop_early=stop_early)


def _check_number(name: str, value: int | None, low: int, high: int) -> None:
    if value is not None and (type(value) is not int or not low <= value <= high):
        raise BotError(f"{name} must be from {low} to {high}, not {quote(value)}")
