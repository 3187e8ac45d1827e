"""The bots. Each is given a position and nothing else, so none can cheat."""

import secrets
from collections.abc import Sequence

from cardtable.ai.advice import Advice, Budget
from cardtable.ai.games import KNOWLEDGE
from cardtable.ai.stop import Stop
from cardtable.ai.thinking import Turn
from cardtable.engine import Move, Position
from cardtable.engine.errors import quote

DEFAULT_BOT = "hard"
MAX_ITERATIONS = 1_000_000
MAX_TIME_MS = 10_000


class BotError(ValueError):
    """There is no such bot, or a budget or a seed is out of range."""


# Strength is set in iterations, so that it is the same on every machine.
BUDGETS = {
    "plain": {"binoklis": Budget(3_000, 1.0), "tabinet": Budget(3_000, 1.0)},
    "hard": {"binoklis": Budget(700, 0.1), "tabinet": Budget(350, 0.04)},
    "expert": {"binoklis": Budget(8_000, 1.0), "tabinet": Budget(4_000, 0.5)},
}
# In merits. These two play the learned policy, and take a move the more often the less it loses.
_TEMPERATURES = {"easy": {"binoklis": 1.4, "tabinet": 1.1}, "medium": {"binoklis": 0.55, "tabinet": 0.3}}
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
    return advise(position, bot, None, seed, Stop(), hurry=True).suggestions[0].move


def check_bot(bot: str) -> None:
    if bot not in BOTS:
        raise BotError(f"there is no bot called {quote(bot)}: choose from {', '.join(BOTS)}")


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
    hurry: bool = False,
    worlds: Sequence[Position] = (),
) -> Advice:
    """`suggest`, for a caller that may stop it from another thread. In a `hurry`, only the best move matters."""
    check_bot(bot)
    _check_number("seed", seed, 0, 2**64 - 1)
    turn = Turn(position, secrets.randbits(64) if seed is None else seed, stop, worlds)
    game = position.rules.game
    match bot:
        case "random":
            return turn.at_random()
        case "greedy":
            return turn.by_rules_of_thumb()
        case "plain":
            return turn.by_textbook(KNOWLEDGE[game].plain, budget or BUDGETS[bot][game], hurry=hurry)
        case "easy" | "medium":
            return turn.by_instinct(_TEMPERATURES[bot][game])
    return turn.by_model(budget or BUDGETS[bot][game], hurry=hurry)


def _check_number(name: str, value: int | None, low: int, high: int) -> None:
    if value is not None and (type(value) is not int or not low <= value <= high):
        raise BotError(f"{name} must be from {low} to {high}, not {quote(value)}")
