"""Tabinet's entry in the registry, and its reasons for turning a move down."""

from functools import lru_cache

from cardtable.engine.cards import listed
from cardtable.engine.game import Game
from cardtable.engine.moves import Move, Play
from cardtable.engine.tabinet.infoset import TabinetInfoSet
from cardtable.engine.tabinet.partial import PartialTabinetPosition
from cardtable.engine.tabinet.position import TabinetPosition
from cardtable.engine.tabinet.rules import PACK, PRESETS, TabinetRules
from cardtable.engine.tabinet.state import TabinetState, pack_move, unpack_move
from cardtable.engine.tabinet.values import value_played


def why_illegal(position: TabinetPosition, move: Move) -> str:
    if not isinstance(move, Play):
        if not position.rules.refusals:
            return "under these rules the table cannot be refused: play a card"
        times = "once" if position.rules.refusals == 1 else "twice"
        return f"only the first player may refuse the table, before playing, and at most {times}: play a card"
    if move.card not in position.hand:
        return f"you do not hold {move.card}: you hold {listed(position.hand)}"
    if absent := [card for card in move.capture if card not in position.table]:
        return f"the table does not have {listed(absent)}: it has {listed(position.table) or 'no cards'}"
    return (
        f"{move.card} cannot take {'+'.join(move.capture)}: the cards must split into groups "
        f"that each add up to {value_played(move.card)} (A is 1 or 11, J 12, Q 13, K 14)"
    )


TABINET = Game(
    rules=TabinetRules,
    presets=PRESETS,
    pack=PACK,
    state=TabinetState,
    info_set=TabinetInfoSet,
    partial_position=PartialTabinetPosition,
    pack_move=pack_move,
    unpack_move=lru_cache(maxsize=4096)(unpack_move),
    why_illegal=why_illegal,
)
