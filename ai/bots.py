"""The bots. Each is given a position and nothing else, so none can cheat."""

import secrets
from dataclasses import dataclass

from cardtable.ai.games import KNOWLEDGE
from cardtable.ai.policy import random_move
from cardtable.ai.search import Search, Stop
from cardtable.engine import Move, Position, PositionError
from cardtable.engine.errors import quote, type_name
from cardtable.engine.games import game_of

DEFAULT_BOT = "hard"
MAX_ITERATIONS = 1_000_000
MAX_TIME_MS = 10_000


class BotError(ValueError):
    """There is no such bot, or a budget or a seed is out of range."""


@dataclass(frozen=True, slots=True)
class Level:
    """Strength is set in iterations, so that it is the same on every machine."""

    iterations: int
    cpu_ms: int
    """A guard, for positions where an iteration is far dearer than usual."""


LEVELS = {
    "plain": Level(3_000, cpu_ms=1_000),
    "easy": Level(20, cpu_ms=40),
    "medium": Level(200, cpu_ms=40),
    "hard": Level(2_000, cpu_ms=40),
    "expert": Level(20_000, cpu_ms=500),
}
BOTS = ("random", "greedy", *LEVELS)


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The estimates are None from a bot that does not search."""

    move: Move
    visits: int = 0
    win_probability: float | None = None
    """The chance that the side wins the match."""
    expected_points: float | None = None
    """What the side's total gains from now to the end of the deal."""


@dataclass(frozen=True, slots=True)
class Advice:
    suggestions: tuple[Suggestion, ...]
    """Best first."""
    iterations: int = 0
    truncated: bool = False
    """Whether a time cap ended the search before its budget was spent."""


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
    return advise(position, bot, iterations, time_ms, seed, Stop())


def choose_move(position: Position, bot: str = DEFAULT_BOT, *, seed: int | None = None) -> Move:
    """The move that `bot` makes. It spends no time on a forced move."""
    return advise(position, bot, None, None, seed, Stop(), estimate_forced=False).suggestions[0].move


def check_bot(bot: str) -> None:
    if bot not in BOTS:
        raise BotError(f"there is no bot called {quote(bot)}: choose from {', '.join(BOTS)}")


def check_budget(iterations: int | None, time_ms: int | None) -> None:
    if iterations is not None and time_ms is not None:
        raise BotError("give iterations or time_ms, not both")
    _check_number("iterations", iterations, 1, MAX_ITERATIONS)
    _check_number("time_ms", time_ms, 1, MAX_TIME_MS)


def advise(
    position: Position,
    bot: str,
    iterations: int | None,
    time_ms: int | None,
    seed: int | None,
    stop: Stop,
    *,
    estimate_forced: bool = True,
) -> Advice:
    """`suggest`, for a caller that may want to stop it from another thread."""
    check_bot(bot)
    check_budget(iterations, time_ms)
    _check_number("seed", seed, 0, 2**64 - 1)
    if not isinstance(position, Position):
        raise PositionError(f"expected the position() of a Match or of a client's handle, not a {type_name(position)}")
    game = game_of(position.rules)
    unseen = game.unseen(position)
    if position.seat != position.to_move:
        raise PositionError(f"the position is seat {position.seat}'s, but seat {position.to_move} is to move")
    knowledge = KNOWLEDGE[position.rules.game]
    seed = secrets.randbits(64) if seed is None else seed
    if bot not in LEVELS:
        packed = random_move(unseen, seed) if bot == "random" else knowledge.greedy.move(unseen, seed)
        return Advice((Suggestion(game.unpack_move(packed)),))

    baseline = bot == "plain"
    search = Search(unseen, knowledge.plain if baseline else knowledge.greedy, knowledge.lead_scale, seed)
    if search.move_count == 1 and not estimate_forced:
        iterations = 1
    if time_ms is None:
        cpu_ms = LEVELS[bot].cpu_ms if iterations is None else MAX_TIME_MS
        iterations = iterations or LEVELS[bot].iterations
        search.run(iterations, cpu_ms / 1000, True, stop)
        truncated = search.iterations < iterations
    else:
        truncated = search.run(2**31 - 1, time_ms / 1000, False, stop)

    # When every move wins in the end, the visits cannot tell apart the one that wins now.
    rows = sorted(search.results(), key=lambda row: (row[4] and not baseline, row[1], row[2]), reverse=True)
    suggestions = tuple(Suggestion(game.unpack_move(row[0]), *row[1:4]) for row in rows)
    return Advice(suggestions, search.iterations, truncated)


def _check_number(name: str, value: int | None, low: int, high: int) -> None:
    if value is not None and (type(value) is not int or not low <= value <= high):
        raise BotError(f"{name} must be from {low} to {high}, not {quote(value)}")
