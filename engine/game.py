"""What a game hands to the rest of the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cardtable.engine.cards import Cards
from cardtable.engine.core import InfoSet, State
from cardtable.engine.deals import DealStart
from cardtable.engine.effects import Effect, Objection
from cardtable.engine.events import Event
from cardtable.engine.moves import Move, Play
from cardtable.engine.partial import PartialPosition
from cardtable.engine.rules import Rules
from cardtable.engine.stand_ins import StandIns


@dataclass(frozen=True, slots=True)
class Game:
    rules: Callable[..., Rules]
    presets: Mapping[str, Rules]
    pack: Callable[[Any], Cards]
    """Under these rules. Its order may never change, since a seed must always deal the same cards."""
    state: Callable[[Any, int, DealStart], State]
    """Deals the cards, given the rules and the number of players."""
    info_set: Callable[..., InfoSet]
    """Checks a position, unless it is `trusted` as a Match's own, and prepares to deal out its unseen cards."""
    partial_position: type[PartialPosition]
    pack_move: Callable[[Move], int]
    """Raises NotationError for a move that the game does not have."""
    unpack_move: Callable[[int], Move]
    why_illegal: Callable[[Any, Move], Objection]
    """Takes the mover's position, so it cannot name a hidden card."""
    effect: Callable[[Any, Move, Any, Any, Sequence[Event]], Effect]
    """Takes that position, a legal move, a sampled state before it and after it, and its events."""
    could_start: Callable[[Any, DealStart], bool]
    """Whether a match under these rules could have come to this deal, which a save must show."""
    move_of_card: Callable[[Any, str], Move | None] = lambda _, card: Play(card)
    """What the seat to move would do with a card of its hand, or None if it is no time to part with one."""
    points_due: Callable[[Any], tuple[int, ...]] | None = None
    stand_ins: type[StandIns] | None = None
    """With these, a match at a real table can be followed."""
