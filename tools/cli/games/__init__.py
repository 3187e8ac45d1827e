"""The registry of what the commands know about each game."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from rich.text import Text

from cardtable import engine
from cardtable.tools.cli.games import binoklis, tabinet
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State
from cardtable.v1.position_pb2 import Position


class GameCli(Protocol):
    """A module for one game. `rules`, and the `position` of `effects`, are the engine's types for that game."""

    POSITION_FLAGS: tuple[str, ...]
    """The names under which argparse keeps the flags of `add_position_arguments`."""

    def summary(self, rules: Any) -> Iterator[str]:
        """The rules in a few lines, for `help`."""

    def table(self, state: State) -> Iterator[Text]:
        """What a player sees besides the totals and their hand."""

    def tell(self, state: State, event: Event) -> Text | None:
        """One of the game's own events, in words."""

    def notation(self, typed: str) -> str:
        """Turns the game's own ways of saying a move into notation, and leaves any other text as it is."""

    def scene(self, position: Position) -> Text:
        """The cards in play, in one row, for a review."""

    def effects(self, position: Any, move: engine.Move, events: Sequence[engine.Event], gained: int) -> list[str]:
        """A few phrases on what a move does, given its events and what it adds to the side's total."""

    def add_position_arguments(self, add: Callable[..., object]) -> None:
        """The flags of `suggest` that only this game has."""

    def read_position(self, arguments: argparse.Namespace, rules: Any, position: Position) -> None:
        """Adds what those flags say to `position`."""


GAME_CLIS: dict[str, GameCli] = {"binoklis": binoklis, "tabinet": tabinet}
