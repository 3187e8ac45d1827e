"""The blunders of Binoklis that a casual player would notice, by kind."""

from collections.abc import Mapping

from cardtable.engine import BinoklisPosition, Declare, Effect, Move, Play
from cardtable.engine.binoklis.values import points_of, points_of_meld
from cardtable.engine.tricks.effects import winning_place

_HIGH_CARD_POINTS = 10
_BIG_MELD = 40


def _winning_seat(position: BinoklisPosition) -> int:
    winning = winning_place(position.trick, position.trump_card[1])
    return ((position.seat or 0) - len(position.trick) + winning) % position.players


def blunders(position: BinoklisPosition, effects: Mapping[Move, Effect]) -> dict[str, set[Move]]:
    trump, players = position.trump_card[1], position.players
    plays = {move: effect for move, effect in effects.items() if isinstance(move, Play)}
    if any(isinstance(move, Declare) for move in effects):
        return {"passes up a meld": {move for move in effects if not isinstance(move, Declare)}}

    def breaks_a_meld(move: Play) -> bool:
        worth = (points_of_meld(meld, trump, position.rules) for meld in plays[move].melds_broken)
        return position.stock_size > players and max(worth, default=0) >= _BIG_MELD

    def is_high(move: Play) -> bool:
        return points_of(move.card) >= _HIGH_CARD_POINTS

    losing = {move for move, effect in plays.items() if effect.points_given}
    spare = {move for move in losing if not is_high(move) and move.card[1] != trump and not breaks_a_meld(move)}
    rival_total = position.totals[_winning_seat(position) % len(position.totals)]
    fatal = {move for move in losing if rival_total < position.rules.goal <= rival_total + plays[move].points_given}
    wasted = losing - spare if spare else set()
    return {
        "gives a trick the points that lose the match": set[Move](fatal if losing - fatal else ()),
        "throws an ace or a ten to a lost trick": {move for move in wasted if is_high(move)},
        "throws a trump to a lost trick": {move for move in wasted if move.card[1] == trump},
        "breaks up a meld of 40 or more for nothing": {
            move
            for move, effect in plays.items()
            if breaks_a_meld(move) and not effect.beats_trick and (spare or not position.trick)
        },
    }
