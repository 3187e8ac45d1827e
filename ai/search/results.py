"""What the searches say of a move at the root."""

from typing import NamedTuple


class MoveResult(NamedTuple):
    move: int
    """Packed."""
    visits: int
    win_probability: float
    expected_points: float
    wins_now: bool = False
    gap_error: float = 0
    """The standard error of its gap to the best move, where the search knows it."""
