"""The registry of each game's part of the mapping."""

from typing import Any, Protocol

from cardtable.wire import auction, binoklis, tabinet


class GameWire(Protocol):
    """A module for one game. Writing needs nothing from it, since fields are named as in the engine."""

    OPTIONAL_FIELDS: tuple[str, ...]
    """Those of its position that are None when they are unset."""

    def read(self, message: Any) -> dict[str, Any]:
        """The fields that the game's part of a position sets, as the engine holds them."""


GAME_WIRES: dict[str, GameWire] = {"binoklis": binoklis, "tabinet": tabinet, "auction": auction}
