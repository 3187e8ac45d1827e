"""What a bot is allowed to spend, and what it answers."""

from dataclasses import dataclass, field

from cardtable.engine import Effect, Move


class BotError(ValueError):
    """There is no such bot, or a budget or a seed is out of range."""


@dataclass(frozen=True, slots=True)
class Budget:
    iterations: int
    """0 if only the time counts. Otherwise the time is a guard."""
    seconds: float
    cpu_time: bool = True


@dataclass(frozen=True, slots=True)
class Reason:
    """docs/advice.md lists the codes, which no release changes, and what the other fields hold for each."""

    code: str
    text: str
    amount: float = 0
    cards: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    chance: float = 0
    meld: str = ""
    compared_with: Move | None = None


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
    effect: Effect | None = None
    tied_with_best: bool = False
    """Whether the search cannot tell this move from the first. It is false of the first itself."""
    reasons: tuple[Reason, ...] = ()
    """Of the first move, why it beats the next that is not tied. Of any other, why it is worse than the first."""
    rival_points: float | None = None
    """As `expected_points`, for the rival that then has the highest total."""
    blunder: bool = field(default=False, repr=False)
    """It is of a kind that no level makes, whatever its figures."""
    promise: float = field(default=0, repr=False)
    """How good it looks before any search: the policy's advantage."""
    points_doubt: float = field(default=0, repr=False)
    """How far the search may be out in the points by which it differs from the first."""


@dataclass(frozen=True, slots=True)
class Advice:
    suggestions: tuple[Suggestion, ...]
    """Best first."""
    iterations: int = 0
    truncated: bool = False
    """Whether a time cap ended the search before its budget was spent."""
    exact: bool = False
    """Whether no card was hidden, and the rest of the deal was solved."""
