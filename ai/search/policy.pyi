from typing_extensions import disjoint_base

from cardtable.engine.core import InfoSet

@disjoint_base
class Policy:
    def move(self, info_set: InfoSet, seed: int) -> int: ...
    def run_playouts(self, info_set: InfoSet, count: int, seed: int) -> int: ...
