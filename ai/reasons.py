"""Why one move is better than another.

A reason states a fact that the engine vouches for, and is given only if the search bears it out: that the side gains
more by the better move, or that its rival gains less. Where no fact will do, the search's own figures are the reason.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from cardtable.ai.advice import Reason, Suggestion
from cardtable.engine import Effect, Move, Position
from cardtable.engine.cards import Cards
from cardtable.engine.effects import counted

_MOST_REASONS = 2
_LEAST_CHANCE_NAMED = 0.3  # in percent


class Bearing(Enum):
    """What the search must have found, for a fact to count."""

    DECISIVE = auto()
    WE_GAIN = auto()
    RIVAL_LOSES = auto()


class Contrast(NamedTuple):
    """One difference between two moves, as it is said of each."""

    bearing: Bearing
    weight: float
    """About how many points are at stake."""
    of_better: Reason
    of_worse: Reason


class Option(NamedTuple):
    move: Move
    effect: Effect


Contrasts = Callable[[Any, Cards, Option, Option], Iterable[Contrast]]
"""A game's own. It takes a position, the cards that its seat has not seen, the better move and the worse."""


class Comparer(NamedTuple):
    position: Position
    unseen: Cards
    contrasts: Contrasts
    noticeable_points: float

    def compare(self, better: Suggestion, worse: Suggestion, *, blunder: bool) -> list[Contrast]:
        """The weightiest first. If the worse move is a `blunder`, the facts themselves have ranked it."""
        assert better.effect
        assert worse.effect
        options = Option(better.move, better.effect), Option(worse.move, worse.effect)
        facts = [*_outcomes(*options), *self.contrasts(self.position, self.unseen, *options)]
        if decisive := [fact for fact in facts if fact.bearing is Bearing.DECISIVE]:
            return decisive[:1]
        gained = (better.expected_points or 0) - (worse.expected_points or 0)
        denied = (worse.rival_points or 0) - (better.rival_points or 0)
        found = {Bearing.WE_GAIN: gained, Bearing.RIVAL_LOSES: denied}
        borne_out = [fact for fact in facts if blunder or (found[fact.bearing] > 0 and gained + denied > 0)]
        borne_out.sort(key=lambda fact: -fact.weight)
        return borne_out[:_MOST_REASONS] or list(self._figures(better, worse, gained + denied))

    def _figures(self, better: Suggestion, worse: Suggestion, lead: float) -> Iterator[Contrast]:
        chance = 100 * ((better.win_probability or 0) - (worse.win_probability or 0))
        if lead >= self.noticeable_points:
            amount = round(lead, 1 if lead < 10 else 0)
            ends = f"ends the deal about {counted(amount, 'point')}"
            yield Contrast(
                Bearing.WE_GAIN,
                amount,
                Reason("gains_later", f"{ends} better off than {worse.move}", amount),
                Reason("loses_later", f"{ends} worse off than {better.move}", amount),
            )
        elif chance > 0:
            amount = float(f"{chance:.2g}")
            by = f", by {amount:g} in 100" if amount >= _LEAST_CHANCE_NAMED else ", by very little"
            yield Contrast(
                Bearing.WE_GAIN,
                amount,
                Reason("wins_more_often", f"wins more matches than {worse.move}{by}", amount),
                Reason("wins_less_often", f"wins fewer matches than {better.move}{by}", amount),
            )


def _outcomes(better: Option, worse: Option) -> Iterator[Contrast]:
    if better.effect.wins_match and not worse.effect.wins_match:
        missed = Reason("misses_win", f"passes up {better.move}, which wins the match")
        yield Contrast(Bearing.DECISIVE, 0, WINS_MATCH, missed)
    if worse.effect.loses_match and not better.effect.loses_match and not worse.effect.burn:
        stays = Reason("stays_in", f"keeps the match going, which {worse.move} loses")
        yield Contrast(Bearing.DECISIVE, 0, stays, Reason("loses_match", "loses the match"))
    if (more := better.effect.points - worse.effect.points) > 0:
        scores = f"scores {counted(better.effect.points, 'point')}"
        if worse.effect.points:
            scores += f", {more} more than {worse.move}"
        less = f"scores {counted(more, 'point')} less than {better.move}"
        yield Contrast(Bearing.WE_GAIN, more, Reason("scores_more", scores, more), Reason("scores_less", less, more))


def keeps_trump(trump: str, worth: float) -> Contrast:
    keeps = Reason("keeps_trump", f"keeps the trump {trump}", cards=(trump,))
    return Contrast(Bearing.WE_GAIN, worth, keeps, Reason("spends_trump", f"spends the trump {trump}", cards=(trump,)))


FIGURES_ONLY = ("gains_later", "wins_more_often")
WINS_MATCH = Reason("wins_match", "wins the match")
NO_LOSS_FOUND = Reason("no_loss_found", "but the search finds it about as good")
ONLY_MOVE = Reason("only_move", "there is no real choice")


def tie(others: list[Move], *, exact: bool) -> Reason:
    """For the best move, which these others cannot be told apart from."""
    named = " and ".join(map(str, others)) if len(others) <= 2 else f"{len(others)} other moves"
    text = f"exactly as good as {named}" if exact else f"too close to call with {named}"
    return Reason("tied", text, len(others))
