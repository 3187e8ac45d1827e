"""The blunders of Tabinet that a casual player would notice, by kind."""

from collections.abc import Mapping

from cardtable.engine import Effect, Move, Play, TabinetPosition
from cardtable.engine.tabinet.values import cards_bonus

_MANY_POINTS = 3
_FAR_FROM_THE_TARGET = 8


def blunders(position: TabinetPosition, effects: Mapping[Move, Effect]) -> dict[str, set[Move]]:
    """Near an exact target there is good reason to take less, so only a burn counts there."""

    def is_safe_and_plain(move: Move, effect: Effect) -> bool:
        room = position.rules.goal - effect.total - cards_bonus()[1]
        is_plain = isinstance(move, Play) and sum(card[0] != move.card[0] for card in move.capture) <= 2
        return is_plain and (room >= _FAR_FROM_THE_TARGET or not position.rules.exact_target)

    plain = {move: effect.points for move, effect in effects.items() if is_safe_and_plain(move, effect)}
    most = max(plain.values(), default=0)
    scoring = {move.card for move, points in plain.items() if points and isinstance(move, Play)}
    return {
        "burns, now or when the deal ends": {move for move, effect in effects.items() if effect.burn},
        "passes up 3 points that are plain to see": {
            move for move, effect in effects.items() if effect.points + _MANY_POINTS <= most
        },
        "lays down a card that could have scored": {
            move for move in effects if isinstance(move, Play) and not move.capture and move.card in scoring
        },
    }
