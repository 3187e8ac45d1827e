"""High Card's entries in the registries."""

from pathlib import Path

from cardtable.ai.game import GameAI
from cardtable.ai.games import GAME_AIS
from cardtable.engine import NotationError, Play
from cardtable.engine.cards import listed
from cardtable.engine.effects import Effect, Objection
from cardtable.engine.game import Game
from cardtable.engine.games import GAMES
from cardtable.engine.partial import PartialPosition
from tests.high_card import PACK, HighCardRules
from tests.support.cython import compiled

MOVES = [Play(card) for card in PACK]


def pack_move(move):
    if move not in MOVES:
        raise NotationError("a move in High Card is an ace, a two or a three")
    return MOVES.index(move)


def register(monkeypatch):
    module = compiled(Path(__file__).with_name("state.pyx"))
    game = Game(
        rules=HighCardRules,
        presets={},
        pack=PACK,
        state=module.HighCardState,
        info_set=module.HighCardInfoSet,
        partial_position=PartialPosition,  # only the service completes positions
        pack_move=pack_move,
        unpack_move=MOVES.__getitem__,
        why_illegal=lambda position, move: Objection("not_held", f"you hold {listed(position.hand)}, not {move}"),
        effect=lambda position, move, before, after, events: Effect(text="plays", total=after.totals[position.seat]),
        could_start=lambda rules, start: max(start.scores) < rules.target,
    )
    monkeypatch.setitem(GAMES, HighCardRules.game, game)
    monkeypatch.setitem(GAME_AIS, HighCardRules.game, GameAI(lead_scale=1, description=module.HighCardDescription()))
