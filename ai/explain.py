"""Adds to advice what each move does, and why it stands where it does."""

from collections import Counter
from dataclasses import replace
from itertools import chain

from cardtable.ai.advice import Advice, Reason, Suggestion
from cardtable.ai.games import GAME_AIS
from cardtable.ai.reasons import FIGURES_ONLY, NO_LOSS_FOUND, ONLY_MOVE, WINS_MATCH, Comparer, tie
from cardtable.engine import Effect, Position, effects_of
from cardtable.engine.cards import Cards
from cardtable.engine.games import game_of


def explained(position: Position, advice: Advice, guessed: Cards = ()) -> Advice:
    """`guessed` are cards that the position has in its piles, but that its writer did not name."""
    effects = effects_of(position, [found.move for found in advice.suggestions])
    best, *others = map(_with_effect, advice.suggestions, effects)
    learned = GAME_AIS[position.rules.game].learned
    if not learned or best.rival_points is None:  # only the guided search finds enough to go on
        return replace(advice, suggestions=(best, *others))

    noticeable = learned.noticeable_points * GAME_AIS[position.rules.game].point_size(position.rules)
    comparer = Comparer(position, _unseen(position) + guessed, learned.contrasts, noticeable)
    merits: list[Reason] = []
    most_points = effects[0].points  # a move that scores more is the one that a player will ask about
    for place, found in enumerate(others):
        if found.effect and best.effect and found.effect.wins_match < best.effect.wins_match:
            found = replace(found, tied_with_best=False)
        if found.tied_with_best:
            others[place] = _with(found, [tie([best.move], exact=advice.exact)])
            continue
        contrasts = comparer.compare(best, found, blunder=found.blunder and not best.blunder)
        unproven = found.blunder and (found.win_probability or 0) >= (best.win_probability or 0)
        others[place] = _with(found, [contrast.of_worse for contrast in contrasts] + [NO_LOSS_FOUND] * unproven)
        if contrasts and (not merits or effects[place + 1].points > most_points):
            merits = [contrast.of_better for contrast in contrasts]
            most_points = max(most_points, effects[place + 1].points)
    if others and (first := learned.appraisal(position, best.move, learned.model(position.rules, position.players))):
        merits = [first, *(merit for merit in merits[:1] if merit.code not in FIGURES_ONLY)]
    if best.effect and best.effect.wins_match:
        merits = [WINS_MATCH]
    elif tied := [found.move for found in others if found.tied_with_best]:
        merits.append(tie(tied, exact=advice.exact))
    return replace(advice, suggestions=(_with(best, merits if others else merits or [ONLY_MOVE]), *others))


def _unseen(position: Position) -> Cards:
    """Those in the stock and in the others' hands, even if it is known where."""
    hands, stock = game_of(position.rules).info_set(position).sample(0)
    return tuple((Counter(chain(stock, *hands)) - Counter(position.hand)).elements())


def _with_effect(suggestion: Suggestion, effect: Effect) -> Suggestion:
    is_certain = suggestion.uncertainty and (effect.wins_match or effect.loses_match)
    return replace(suggestion, effect=effect, uncertainty=0.0 if is_certain else suggestion.uncertainty)


def _with(suggestion: Suggestion, reasons: list[Reason]) -> Suggestion:
    return replace(suggestion, reasons=tuple(reasons))
