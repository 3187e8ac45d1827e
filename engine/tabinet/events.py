"""Tabinet's own events."""

from dataclasses import dataclass

from cardtable.engine.cards import Cards
from cardtable.engine.events import Event, ExitCause


@dataclass(frozen=True, slots=True)
class TableDealt(Event):
    """Four cards were laid on the table. Any that were `refused` went under the stock, in order."""

    cards: Cards
    refused: Cards


@dataclass(frozen=True, slots=True)
class TablaMade(Event):
    side: int


@dataclass(frozen=True, slots=True)
class TablaCancelled(Event):
    """The tabla that `side` has just made cancels with one of `other_side`'s."""

    side: int
    other_side: int


@dataclass(frozen=True, slots=True)
class LeftoversTaken(Event):
    """`side` is None if they go to nobody: no side captured, or the side with the right to them would burn."""

    side: int | None
    cards: Cards


@dataclass(frozen=True, slots=True)
class Burnt(Event):
    side: int


@dataclass(frozen=True, slots=True)
class Burn:
    """What a move would lead to, where `Burnt` is what has happened."""

    cause: ExitCause
    total: int
    later: bool = False
    """It comes when the deal ends, unless something changes first."""
