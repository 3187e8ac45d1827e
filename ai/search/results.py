"""What the searches say of a move at the root."""

from typing import NamedTuple


class MoveResult(NamedTuple):
    move: int
    """Packed."""
    visits: int
    win_probability: float | None
    expected_points: float | None
    wins_now: bool = False
    gap_error: float = 0
    """The standard error of its gap to the best move, where the search knows it."""
    rival_points: float | None = None
    tied_with_best: bool = False
    blunder: bool = False
    promise: float = 0
    points_doubt: float = 0
