"""Adds to advice what each move does, and why it stands where it does."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import chain

from cardtable.ai.advice import Advice, Reason, Suggestion
from cardtable.ai.game import LearnedAI
from cardtable.ai.games import GAME_AIS
from cardtable.ai.reasons import (
    NO_LOSS_FOUND,
    ONLY_MOVE,
    WINS_MATCH,
    Comparer,
    Contrast,
    Line,
    option_of,
    tie,
)
from cardtable.ai.search.lines import lines_after
from cardtable.engine import Effect, Move, Position
from cardtable.engine.cards import Cards
from cardtable.engine.foresight import effects_in
from cardtable.engine.games import game_of, packed_history

_FOILS_TRIED = 3


def explained(position: Position, advice: Advice, guessed: Cards = ()) -> Advice:
    """For a position that has been searched. `guessed` are cards in its piles that its writer did not name."""
    info_set = game_of(position.rules).info_set(position, True)
    effects = effects_in(position, info_set, [found.move for found in advice.suggestions])
    best, *others = map(_with_effect, advice.suggestions, effects)
    learned = GAME_AIS[position.rules.game].learned
    if not learned or best.rival_points is None:  # only the guided search finds enough to go on
        return replace(advice, suggestions=(best, *others))
    if not others:
        return replace(
            advice, suggestions=(replace(best, reasons=(WINS_MATCH if effects[0].wins_match else ONLY_MOVE,)),)
        )
    others = [replace(found, tied_with_best=False) if _misses_a_win(best, found) else found for found in others]
    if advice.exact:
        best, others = _with_a_capture_first(best, others)
    hands, stock = info_set.sample(0)
    unseen = tuple(sorted((Counter(chain(stock, *hands, guessed)) - Counter(position.hand)).elements()))
    explainer = _Explainer(position, learned, unseen, best, others, exact=advice.exact)
    reasons = [explainer.merits(), *map(explainer.faults, others)]
    return replace(advice, suggestions=tuple(map(partial(_with_reasons, position), [best, *others], reasons)))


class _Explainer:
    """`unseen` are the cards in the stock and in the others' hands, even if it is known where."""

    def __init__(
        self,
        position: Position,
        learned: LearnedAI,
        unseen: Cards,
        best: Suggestion,
        others: list[Suggestion],
        *,
        exact: bool,
    ) -> None:
        self._best, self._exact = best, exact
        self._foils = sorted(others, key=partial(_temptation, best), reverse=True)
        foresee = partial(_lines, position, learned, best.move)
        self._plan = learned.plan(position, unseen, option_of(best), list(map(option_of, self._foils)), foresee)
        noticeable = learned.noticeable_points * GAME_AIS[position.rules.game].point_size(position.rules)
        self._comparer = Comparer(position, unseen, learned.contrasts, noticeable, best, self._plan)
        self._appraise = learned.appraiser(position, learned.model(position.rules, position.players), best.move)
        self._facts: dict[Move, list[Contrast]] = {}

    def merits(self) -> list[Reason]:
        """The best move's own point, and how it differs from the most tempting move that it does differ from."""
        if option_of(self._best).effect.wins_match:
            return [WINS_MATCH]
        own = [reason for reason in (self._appraise(self._best.move), self._plan and self._plan.reason) if reason]
        foil = next(filter(self._facts_against, self._foils[:_FOILS_TRIED]), None)
        if not foil and not self._plan:
            foil = next((each for each in self._foils if not each.tied_with_best), None)
        if foil:
            facts = self._facts_against(foil) or [self._comparer.figure(foil)]
            own += [replace(fact.of_better, compared_with=foil.move) for fact in facts]
        reasons = _without_repeats(own)
        tied = [found.move for found in self._foils if found.tied_with_best]
        return [*reasons, tie(tied, exact=self._exact)] if tied else reasons

    def faults(self, found: Suggestion) -> list[Reason]:
        if found.tied_with_best:
            return [tie([self._best.move], exact=self._exact)]
        reasons = _without_repeats([fact.of_worse for fact in self._facts_against(found)])
        if not reasons and (appraisal := self._appraise(found.move)):
            return [appraisal]
        is_unproven = found.blunder and (found.win_probability or 0) >= (self._best.win_probability or 0)
        reasons = [*reasons, NO_LOSS_FOUND] if is_unproven else reasons or [self._comparer.figure(found).of_worse]
        return [replace(reason, compared_with=self._best.move) for reason in reasons]

    def _facts_against(self, found: Suggestion) -> list[Contrast]:
        if found.move not in self._facts:
            self._facts[found.move] = self._comparer.facts(found)
        return self._facts[found.move]


def _without_repeats(reasons: list[Reason]) -> list[Reason]:
    """The first, and the next that is not of its kind or about its card, nor passes up the same move again."""

    def adds_to(first: Reason, other: Reason) -> bool:
        both_pass_up = all(reason.code.startswith(("misses_", "scores_less")) for reason in (first, other))
        is_of_a_card = first.cards and first.code != "hand_is_worth"
        is_of_the_same_card = is_of_a_card and other.cards[:1] == first.cards[:1] and not other.unseen
        return other.code != first.code and not both_pass_up and not is_of_the_same_card

    return reasons[:1] + [other for other in reasons[1:] if adds_to(reasons[0], other)][:1]


def _temptation(best: Suggestion, other: Suggestion) -> tuple[float, ...]:
    """A person is drawn to a move that takes more at once, and otherwise to the one that looks best unsearched."""
    ours, theirs = option_of(best).effect, option_of(other).effect
    takes_instead = bool(theirs.cards_taken) > bool(ours.cards_taken)
    return max(0, theirs.points - ours.points), takes_instead, other.promise


def _lines(position: Position, learned: LearnedAI, move: Move, turns: int) -> list[Line]:
    game, model = game_of(position.rules), learned.model(position.rules, position.players)
    history = packed_history(position)
    lines = lines_after(game.info_set(position, True), learned.simulator, model, history, game.pack_move(move), turns)
    return [[(seat, game.unpack_move(packed)) for seat, packed in line] for line in lines]


def _with_a_capture_first(best: Suggestion, others: list[Suggestion]) -> tuple[Suggestion, list[Suggestion]]:
    """To pass one up looks like an oversight, if it is exactly as good."""
    for place, found in enumerate(others):
        ours, theirs = option_of(best).effect, option_of(found).effect
        is_the_same = (found.expected_points, found.rival_points) == (best.expected_points, best.rival_points)
        if found.tied_with_best and is_the_same and theirs.cards_taken and not ours.cards_taken and not theirs.burn:
            displaced = replace(best, tied_with_best=True)
            return replace(found, tied_with_best=False), [displaced, *others[:place], *others[place + 1 :]]
    return best, others


def _misses_a_win(best: Suggestion, other: Suggestion) -> bool:
    return option_of(other).effect.wins_match < option_of(best).effect.wins_match


def _with_effect(suggestion: Suggestion, effect: Effect) -> Suggestion:
    is_certain = suggestion.uncertainty and (effect.wins_match or effect.loses_match)
    return replace(suggestion, effect=effect, uncertainty=0.0 if is_certain else suggestion.uncertainty)


def _with_reasons(position: Position, suggestion: Suggestion, reasons: list[Reason]) -> Suggestion:
    worded = ((reason, position.rules.in_own_words(reason.text)) for reason in reasons)
    return replace(suggestion, reasons=tuple(r if text == r.text else replace(r, text=text) for r, text in worded))
