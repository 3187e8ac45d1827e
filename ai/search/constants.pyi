from enum import IntEnum
from typing import cast

class Allowance(IntEnum):
    SOLVED_FOR_AN_ITERATION = cast(int, ...)
    SOLVED_IN_A_SECOND = cast(int, ...)
    SOLVER_PERCENT_OF_TIME = cast(int, ...)
    ITERATIONS_IN_A_SECOND = cast(int, ...)
    OWN_SOLVER_CARDS_IN_A_MS = cast(int, ...)

class Goal(IntEnum):
    WHOLE_BUDGET = cast(int, ...)
    CLEAR_RANKING = cast(int, ...)
    CLEAR_BEST = cast(int, ...)
