"""Why one move is better than another.

A reason states a fact that the engine vouches for. Which fact comes first depends on the position alone, so that it is
the same from one search to the next. But a fact is dropped if the search tells against it: if the side clearly gains
less by the better move, or its rival more. Where no fact will do, the search's own figures are the reason.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from cardtable.ai.advice import Reason, Suggestion
from cardtable.engine import Effect, Move, Position
from cardtable.engine.cards import Cards
from cardtable.engine.effects import counted

_LEAST_SHARE_OF_THE_WEIGHTIEST = 1 / 5
_LEAST_CHANCE_NAMED = 0.3  # in percent


class Bearing(Enum):
    """What the search must not have contradicted, for a fact to count."""

    DECISIVE = auto()
    WE_GAIN = auto()
    RIVAL_LOSES = auto()
    EITHER = auto()


class Contrast(NamedTuple):
    """One difference between two moves, as it is said of each."""

    bearing: Bearing
    weight: float
    """About how many points are at stake."""
    of_better: Reason
    of_worse: Reason
    tells_the_score: bool = False
    """Whether it already says that the better move scores more at once."""


class Option(NamedTuple):
    move: Move
    effect: Effect


class Plan(NamedTuple):
    """What a move is played for, beyond what it does at once."""

    reason: Reason
    weight: float
    is_shared_by: Callable[[Option], bool] = lambda _: False


Line = list[tuple[int, Move]]
"""Seats and their moves."""
Foresee = Callable[[int], list[Line]]
"""Gives likely ways for the deal to go on after the move, up to so many more turns of its seat."""
Contrasts = Callable[[Any, Cards, Option, Option], Iterable[Contrast]]
"""A game's own. It takes a position, the cards that its seat has not seen, the better move and the worse."""
Planner = Callable[[Any, Cards, Option, list[Option], Foresee], Plan | None]
"""Likewise, for the best move, with the others, of which the most tempting come first."""


def merit(move: Move, bearing: Bearing, weight: float, reason: Reason, *, tells_the_score: bool = False) -> Contrast:
    """For a fact of the better `move`, which a worse one is said to miss."""
    text = f"passes up {move}, which {reason.text}"
    missed = Reason(f"misses_{reason.code}", text, reason.amount, reason.cards, reason.unseen, meld=reason.meld)
    return Contrast(bearing, weight, reason, missed, tells_the_score)


class Comparer(NamedTuple):
    """Compares moves with the `best`."""

    position: Position
    unseen: Cards
    contrasts: Contrasts
    noticeable_points: float
    best: Suggestion
    plan: Plan | None

    def facts(self, worse: Suggestion) -> list[Contrast]:
        """The weightiest first. If the worse move is a blunder, the facts themselves have ranked it."""
        better = self.best
        options = option_of(better), option_of(worse)
        facts = [*_outcomes(*options), *self.contrasts(self.position, self.unseen, *options)]
        if decisive := [fact for fact in facts if fact.bearing is Bearing.DECISIVE]:
            return decisive[:1]
        if not any(fact.tells_the_score for fact in facts):
            facts += _score(*options)
        if self.plan and not self.plan.is_shared_by(options[1]):
            facts.append(merit(better.move, Bearing.EITHER, self.plan.weight, self.plan.reason))
        gained, denied = self._margins(worse)
        found = {Bearing.WE_GAIN: gained, Bearing.RIVAL_LOSES: denied, Bearing.EITHER: max(gained, denied)}
        is_blunder = worse.blunder and not better.blunder
        standing = [fact for fact in facts if is_blunder or found[fact.bearing] + worse.points_doubt > 0]
        standing.sort(key=lambda fact: -fact.weight)
        least = _LEAST_SHARE_OF_THE_WEIGHTIEST * standing[0].weight if standing else 0
        return [fact for fact in standing if fact.weight >= least]

    def figure(self, worse: Suggestion) -> Contrast:
        better, lead = self.best, sum(self._margins(worse))
        chance = 100 * ((better.win_probability or 0) - (worse.win_probability or 0))
        if lead >= self.noticeable_points:
            amount = round(lead, 1 if lead < 10 else 0)
            ends = f"ends the deal about {counted(amount, 'point')}"
            of_better = Reason("gains_later", f"{ends} better off than {worse.move}", amount)
            of_worse = Reason("loses_later", f"{ends} worse off than {better.move}", amount)
        elif chance >= _LEAST_CHANCE_NAMED:
            amount = round(chance, 1 if chance < 10 else 0)
            of_better = Reason("wins_more_often", f"wins more matches than {worse.move}, by {amount:g} in 100", amount)
            of_worse = Reason("wins_less_often", f"wins fewer matches than {better.move}, by {amount:g} in 100", amount)
        else:
            of_better = Reason("slightly_better", f"looks slightly better than {worse.move}")
            of_worse = Reason("slightly_worse", f"looks slightly worse than {better.move}")
        return Contrast(Bearing.EITHER, 0, of_better, of_worse)

    def _margins(self, worse: Suggestion) -> tuple[float, float]:
        """By the search: how many more points the side gains by the best move, and how many fewer its rival does."""
        gained = (self.best.expected_points or 0) - (worse.expected_points or 0)
        return gained, (worse.rival_points or 0) - (self.best.rival_points or 0)


def option_of(suggestion: Suggestion) -> Option:
    assert suggestion.effect
    return Option(suggestion.move, suggestion.effect)


def _outcomes(better: Option, worse: Option) -> Iterator[Contrast]:
    if better.effect.wins_match and not worse.effect.wins_match:
        missed = Reason("misses_win", f"passes up {better.move}, which wins the match")
        yield Contrast(Bearing.DECISIVE, 0, WINS_MATCH, missed)
    if worse.effect.loses_match and not better.effect.loses_match and not worse.effect.burn:
        stays = Reason("stays_in", f"keeps the match going, which {worse.move} loses")
        yield Contrast(Bearing.DECISIVE, 0, stays, Reason("loses_match", "loses the match"))


def _score(better: Option, worse: Option) -> Iterator[Contrast]:
    if better.effect.points > worse.effect.points:
        yield scores_more(better, worse, f"scores {counted(better.effect.points, 'point')}")


def scores_more(better: Option, worse: Option, deed: str, cards: Cards = (), meld: str = "") -> Contrast:
    """`deed` says what the better move does, with its points."""
    more = better.effect.points - worse.effect.points
    said = deed + f", {more} more than {worse.move}" * bool(worse.effect.points)
    instead = deed.removeprefix("declares ") if meld else f"{better.move}, which {deed}"
    passed_up = f"passes up {instead}" + f", {more} more" * bool(worse.effect.points)
    of_better = Reason("scores_more", said, more, cards, meld=meld)
    of_worse = Reason("scores_less", passed_up, more, cards, meld=meld)
    return Contrast(Bearing.WE_GAIN, more, of_better, of_worse, True)


def keeps_trump(trump: str, worth: float) -> Contrast:
    keeps = Reason("keeps_trump", f"keeps the trump {trump}", cards=(trump,))
    return Contrast(Bearing.EITHER, worth, keeps, Reason("spends_trump", f"spends the trump {trump}", cards=(trump,)))


WINS_MATCH = Reason("wins_match", "wins the match")
NO_LOSS_FOUND = Reason("no_loss_found", "the search finds it about as good, all the same")
ONLY_MOVE = Reason("only_move", "there is no real choice")


def tie(others: list[Move], *, exact: bool) -> Reason:
    """For a move that these others cannot be told apart from."""
    named = " and ".join(map(str, others)) if len(others) <= 2 else f"{len(others)} other moves"
    text = f"exactly as good as {named}" if exact else f"too close to call with {named}"
    return Reason("tied", text, len(others), compared_with=others[0])
