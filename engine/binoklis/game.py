"""The registry's entry for Binoklis."""

from cardtable.engine.binoklis.effects import effect, why_illegal
from cardtable.engine.binoklis.infoset import BinoklisInfoSet
from cardtable.engine.binoklis.partial import PartialBinoklisPosition
from cardtable.engine.binoklis.rules import PACK, PRESETS, BinoklisRules
from cardtable.engine.binoklis.stand_ins import BinoklisStandIns
from cardtable.engine.binoklis.state import BinoklisState, pack_move, unpack_move
from cardtable.engine.deals import DealStart
from cardtable.engine.game import Game


def _could_start(rules: BinoklisRules, start: DealStart) -> bool:
    return all(score < rules.goal or side in start.out for side, score in enumerate(start.scores))


BINOKLIS = Game(
    rules=BinoklisRules,
    presets=PRESETS,
    pack=lambda _: PACK,
    state=BinoklisState,
    info_set=BinoklisInfoSet,
    partial_position=PartialBinoklisPosition,
    pack_move=pack_move,
    unpack_move=unpack_move,
    why_illegal=why_illegal,
    effect=effect,
    could_start=_could_start,
    stand_ins=BinoklisStandIns,
)
