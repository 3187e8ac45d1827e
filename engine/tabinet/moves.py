"""The move that only Tabinet has."""

from dataclasses import dataclass

from cardtable.engine.moves import Move


@dataclass(frozen=True, slots=True)
class Refuse(Move):
    """Send back the four cards dealt to the table."""

    words = ("refuse",)
