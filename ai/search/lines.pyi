from collections.abc import Sequence

from cardtable.ai.nn.model import Model
from cardtable.ai.search.simulator import Simulator
from cardtable.engine.core import InfoSet

def lines_after(
    info_set: InfoSet, simulator: Simulator, model: Model, history: Sequence[int], move: int, turns: int
) -> list[list[tuple[int, int]]]: ...
