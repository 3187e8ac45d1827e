"""High Card's entries in the registries."""

from pathlib import Path

from cardtable.ai.game import Course, GameAI, LearnedAI
from cardtable.ai.games import GAME_AIS
from cardtable.ai.levels import Ladder
from cardtable.ai.nn.planes import Planes
from cardtable.ai.search.simulator import Simulator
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


def register(monkeypatch, weights_folder=None):
    """With a folder for its weights, it has a model too."""
    module = compiled(Path(__file__).with_name("state.pyx"))
    game = Game(
        rules=HighCardRules,
        presets={},
        pack=lambda _: PACK,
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
    description = module.HighCardDescription()
    learned = weights_folder and LearnedAI(
        simulator=Simulator(description),
        features=Planes(description, unit=1, points_a_deal=1),
        courses={"high_card": Course(usual_table=(HighCardRules(), 2), deals=100_000)},
        weights_folder=weights_folder,
        ladders={"high_card": Ladder("high_card")},
    )
    monkeypatch.setitem(GAME_AIS, HighCardRules.game, GameAI(lead_scale=1, description=description, learned=learned))
