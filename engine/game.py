"""What a game hands to the rest of the engine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from cardtable.engine.cards import Cards
from cardtable.engine.core import InfoSet, State
from cardtable.engine.deals import DealStart
from cardtable.engine.moves import Move
from cardtable.engine.partial import PartialPosition
from cardtable.engine.rules import Rules


@dataclass(frozen=True, slots=True)
class Game:
    rules: Callable[..., Rules]
    presets: Mapping[str, Rules]
    pack: Cards
    state: Callable[[Any, int, DealStart], State]
    """Deals the cards, given the rules and the number of players."""
    info_set: Callable[[Any], InfoSet]
    """Checks a position, and prepares to deal out the cards it has not seen."""
    partial_position: type[PartialPosition]
    pack_move: Callable[[Move], int]
    """Raises NotationError for a move that the game does not have."""
    unpack_move: Callable[[int], Move]
    why_illegal: Callable[[Any, Move], str]
    """Takes the mover's position, so it cannot name a hidden card."""
