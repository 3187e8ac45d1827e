"""Tabinet's entry in the registry."""

from functools import lru_cache

from cardtable.engine.deals import DealStart
from cardtable.engine.game import Game
from cardtable.engine.tabinet.effects import effect, why_illegal
from cardtable.engine.tabinet.infoset import TabinetInfoSet
from cardtable.engine.tabinet.partial import PartialTabinetPosition
from cardtable.engine.tabinet.rules import MOST_SCORELESS_DEALS, PACK, PRESETS, TabinetRules
from cardtable.engine.tabinet.stand_ins import TabinetStandIns
from cardtable.engine.tabinet.state import TabinetState, pack_move, unpack_move
from cardtable.engine.tabinet.values import points_due


def _could_start(rules: TabinetRules, start: DealStart) -> bool:
    still_in = sorted(score for side, score in enumerate(start.scores) if side not in start.out)
    tied = not rules.exact_target and still_in[-1] == still_in[-2]
    dealer_is_in = start.dealer % len(start.scores) not in start.out
    drawn = start.scoreless_deals > MOST_SCORELESS_DEALS and not rules.deals
    return (still_in[-1] < rules.goal or tied) and dealer_is_in and not drawn


TABINET = Game(
    rules=TabinetRules,
    presets=PRESETS,
    pack=lambda _: PACK,
    state=TabinetState,
    info_set=TabinetInfoSet,
    partial_position=PartialTabinetPosition,
    pack_move=pack_move,
    unpack_move=lru_cache(maxsize=4096)(unpack_move),
    why_illegal=why_illegal,
    effect=effect,
    points_due=points_due,
    could_start=_could_start,
    stand_ins=TabinetStandIns,
)
