"""What the options of every game have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from operator import attrgetter, eq
from typing import Any, ClassVar, Self

from cardtable.engine.errors import RulesError, quote

PLAYER_COUNTS = (2, 3, 4)
MOST_DEALS = 100
MAX_SCORE = 1_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """The base of each game's options."""

    game: ClassVar[str]

    target: int
    partnerships: bool = False
    deals: int = 0
    """If it is not 0, the match ends after so many deals, the best score wins, and the target plays no part."""

    @property
    def goal(self) -> int:
        """The target, or in a match of so many deals a score that nobody can reach."""
        return MAX_SCORE if self.deals else self.target

    @property
    def last_deal(self) -> int:
        """The number of the deal after which the best score wins, or 0."""
        return self.deals

    @property
    def lowest_score(self) -> int:
        return 0

    @property
    def usual_target(self) -> int:
        return type(self)().target  # type: ignore[call-arg]

    @property
    def usual_players(self) -> int:
        return 4 if self.partnerships else 2

    def with_options(self, **options: Any) -> Self:
        """As `dataclasses.replace`, but an option whose default depends on another follows it."""
        return replace(self, **options)

    def is_more_like(self, these: "Rules", than: "Rules") -> bool:
        """By how many options they have in common."""
        options = attrgetter(*(option.name for option in fields(self)))
        with_these, with_those = (sum(map(eq, options(self), options(other))) for other in (these, than))
        return bool(with_these > with_those)

    def in_own_words(self, text: str) -> str:
        """Notation or English, with the names that those who play by these rules have for things."""
        return text

    def sides(self, players: int) -> int:
        """How many sides `players` make. Seat `s` plays for side `s % sides`."""
        if type(players) is not int or players not in PLAYER_COUNTS:
            raise RulesError(f"{self.game} is for 2, 3 or 4 players, not {quote(players)}")
        if self.partnerships and players != 4:
            raise RulesError(f"partnerships need 4 players, not {players}")
        return 2 if self.partnerships else players


def check_range(rules: Rules, option: str, low: int, high: int) -> None:
    value = getattr(rules, option)
    if type(value) is not int or not low <= value <= high:
        raise RulesError(f"{option} must be a whole number from {low} to {high}, not {quote(value)}")


def check_choice(rules: Rules, option: str, choices: Sequence[str]) -> None:
    if (value := getattr(rules, option)) not in tuple(choices):
        raise RulesError(f"{option} must be one of {', '.join(choices)}, not {quote(value)}")


def check_flags(rules: Rules, *options: str) -> None:
    for option in options:
        if type(value := getattr(rules, option)) is not bool:
            raise RulesError(f"{option} must be true or false, not {quote(value)}")
