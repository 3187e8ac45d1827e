"""Timing one piece of work."""

import time
from collections.abc import Callable
from contextlib import suppress

from cardtable.engine import IllegalMoveError


def seconds_for(work: Callable[[], object]) -> float:
    """Refusing a move is work too."""
    began = time.perf_counter()
    with suppress(IllegalMoveError):
        work()
    return time.perf_counter() - began
