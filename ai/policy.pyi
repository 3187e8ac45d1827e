from typing_extensions import disjoint_base

from cardtable.engine.core import Unseen

@disjoint_base
class Policy:
    def move(self, unseen: Unseen, seed: int) -> int: ...
    def run_playouts(self, unseen: Unseen, count: int, seed: int) -> int: ...

def random_move(unseen: Unseen, seed: int) -> int: ...
