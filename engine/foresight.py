"""What the rules have to say of a position, for a caller that does not know them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cardtable.engine.core import InfoSet
from cardtable.engine.effects import Blocked, Effect
from cardtable.engine.errors import IllegalMoveError, PositionError
from cardtable.engine.games import game_in, game_of, legal_moves
from cardtable.engine.moves import Move, parse_move
from cardtable.engine.position import Position


def effects_of(position: Position, moves: Iterable[Move | str]) -> list[Effect]:
    """One for each move, which may be any legal one, listed or not."""
    return effects_in(position, game_in(position).info_set(position), moves)


def choices_in(position: Position, legal: Sequence[Move]) -> tuple[list[Effect], list[Blocked]]:
    """For the mover's position and legal moves straight from a Match, which need no checking."""
    info_set = game_of(position.rules).info_set(position, trusted=True)
    return effects_in(position, info_set, legal), _blocked(position, legal)


def effects_in(position: Position, info_set: InfoSet, moves: Iterable[Move | str]) -> list[Effect]:
    """As `effects_of`, for a caller that has the position's information set."""
    game = game_of(position.rules)
    before = info_set.resume(position, 0)  # no effect depends on how the unseen cards fall
    if position.seat != position.to_move:
        raise PositionError(f"the position is seat {position.seat}'s, but seat {position.to_move} is to move")
    effects = []
    for given in moves:
        move, after = given if isinstance(given, Move) else parse_move(given), before.copy()
        packed = game.pack_move(move)
        if (events := after.play(packed)) is None:
            objection = game.why_illegal(position, move)
            raise IllegalMoveError(objection.text, objection.rule)
        effect = game.effect(position, move, before, after, events)
        result = None if before.gambles(packed) else after.result
        if result and position.seat in result.winners:
            effect = replace(effect, wins_match=True, text=f"{effect.text}, and wins the match")
        elif result and result.winners:
            effect = replace(effect, loses_match=True, text=f"{effect.text}, and loses the match")
        effects.append(effect)
    return effects


def blocked_cards(position: Position) -> list[Blocked]:
    """Each face once. A seat that is not to move has none."""
    if position.seat != position.to_move or position.seat is None:
        return []
    return _blocked(position, legal_moves(position))


def _blocked(position: Position, legal: Iterable[Move]) -> list[Blocked]:
    game, usable = game_of(position.rules), {getattr(move, "card", None) for move in legal}
    barred = ((card, game.move_of_card(position, card)) for card in dict.fromkeys(position.hand) if card not in usable)
    return [Blocked(card, *game.why_illegal(position, move)) for card, move in barred if move]


def points_due(position: Position) -> tuple[int, ...]:
    """By side: the points that are sure to come when the deal ends. The position may be anyone's."""
    due = game_of(position.rules).points_due
    return due(position) if due and position.to_move is not None else (0,) * len(position.totals)
