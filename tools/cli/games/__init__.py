"""The registry of what the commands know about each game."""

import argparse
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

from rich.text import Text

from cardtable.tools.cli.games import auction, binoklis, tabinet
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State
from cardtable.v1.position_pb2 import Position


class GameCli(Protocol):
    """A module for one game. `rules` are the engine's, for that game."""

    POSITION_FLAGS: tuple[str, ...]
    """The names under which argparse keeps the flags of `add_position_arguments`."""

    FLAGS_OF_FIELDS: Mapping[str, str]
    """What to call the fields of its position, in a message to someone who gave flags."""

    HAS_STOCK: bool

    SUITS_MATTER: bool
    """If they do not, a rank alone will do for a card."""

    def likeness(self, card: str, rules: Any) -> str:
        """The same for cards that can take each other's place."""

    def title(self, rules: Any) -> str:
        """What to call the game."""

    def summary(self, rules: Any) -> Iterator[str]:
        """The rules in a few lines, for `help`."""

    def table(self, state: State) -> Iterator[Text]:
        """What a player sees besides the totals and their hand."""

    def tell(self, state: State, event: Event) -> Text | None:
        """One of the game's own events or moves, in words."""

    def notation(self, typed: str, position: Position) -> str:
        """Turns the game's own ways of saying a move into notation, and leaves any other text as it is."""

    def scene(self, position: Position) -> Text:
        """The cards in play, in one row, for a review."""

    def add_position_arguments(self, add: Callable[..., object]) -> None:
        """The flags of `suggest` that no game before it has added."""

    def complete_cards(self, arguments: argparse.Namespace, rules: Any) -> list[str]:
        """Makes whole cards of any that the flags give only in part, and says what it assumed."""

    def read_position(self, arguments: argparse.Namespace, rules: Any, position: Position) -> None:
        """Adds what those flags say to `position`."""


GAME_CLIS: dict[str, GameCli] = {"binoklis": binoklis, "tabinet": tabinet, "auction": auction}
