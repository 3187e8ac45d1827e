"""A few words on what a move does, from what its player can see."""

from cardtable.engine import Move, Position
from cardtable.engine.games import game_of
from cardtable.tools.cli.games import GAME_CLIS

_PLAIN = {"refuse": "sends the table back", "claim": "wins the match", "draw": "declares nothing more"}


def effects(position: Position, move: Move) -> str:
    if str(move) in _PLAIN:
        return _PLAIN[str(move)]
    game = game_of(position.rules)
    state = game.info_set(position).resume(position, 0)
    events = state.play(game.pack_move(move)) or []
    side = (position.seat or 0) % len(position.totals)
    gained = state.totals[side] - position.totals[side]
    words = GAME_CLIS[position.rules.game].effects(position, move, events, gained)
    if state.result:
        words.append("wins the match" if position.seat in state.result.winners else "loses the match")
    return ", ".join(words)
