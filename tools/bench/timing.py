"""Timing one piece of work."""

import time
from collections.abc import Callable
from contextlib import suppress

from cardtable.engine import IllegalMoveError
from cardtable.engine.games import GAMES


def seconds_for(work: Callable[[], object]) -> float:
    """Refusing a move is work too."""
    began = time.perf_counter()
    with suppress(IllegalMoveError):
        work()
    return time.perf_counter() - began


TWO_HANDED_GAMES = [name for name, game in GAMES.items() if game.rules().usual_players == 2]
"""The measures are of matches between two."""
