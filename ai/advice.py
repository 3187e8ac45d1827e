"""What a bot is allowed to spend, and what it answers."""

from dataclasses import dataclass

from cardtable.engine import Move


class BotError(ValueError):
    """There is no such bot, or a budget or a seed is out of range."""


@dataclass(frozen=True, slots=True)
class Budget:
    iterations: int
    """0 if only the time counts. Otherwise the time is a guard."""
    seconds: float
    cpu_time: bool = True


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The estimates are None from a bot that does not search."""

    move: Move
    visits: int = 0
    win_probability: float | None = None
    """The chance that the side wins the match."""
    expected_points: float | None = None
    """What the side's total gains from now to the end of the deal."""
    uncertainty: float | None = None
    """The standard error that sampling leaves in `win_probability`. `plain` gives none."""


@dataclass(frozen=True, slots=True)
class Advice:
    suggestions: tuple[Suggestion, ...]
    """Best first."""
    iterations: int = 0
    truncated: bool = False
    """Whether a time cap ended the search before its budget was spent."""
    exact: bool = False
    """Whether no card was hidden, and the rest of the deal was solved."""
