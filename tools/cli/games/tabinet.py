"""Tabinet in the terminal."""

import argparse
from collections.abc import Callable, Iterator, Sequence

from rich.text import Text

from cardtable import engine
from cardtable.engine import (
    Burnt,
    Move,
    Play,
    TabinetPosition,
    TabinetRules,
    TablaCancelled,
    TablaMade,
    legal_moves,
)
from cardtable.engine.tabinet.values import points_of, value_on_table, value_played
from cardtable.service.server.flags import whole
from cardtable.tools.cli.card_lists import card_list
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.text import cards, player, points, row, side
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State
from cardtable.v1.position_pb2 import Position

POSITION_FLAGS: tuple[str, ...] = ("table", "refusals_left")


def summary(rules: TabinetRules) -> Iterator[str]:
    yield "Play a card to the table, or take cards that match it or add up to it."
    ace, jack, queen, king = (value_played(rank + "S") for rank in "AJQK")
    yield f"An ace is {value_on_table('AS')} or {ace}, a jack {jack}, a queen {queen} and a king {king}."
    usual, double, two = (points_of(card, rules) for card in ("AS", f"T{rules.double_ten}", "2C"))
    yield f"Each A, 10, J, Q and K scores {usual}, but T{rules.double_ten} scores {double}. 2C scores {two}."
    yield f"Clearing the table scores 1, and taking {'the most' if rules.most_cards else 27} cards 3."
    if rules.exact_target:
        yield f"Exactly {rules.target} wins. Going over it burns you."
    else:
        yield f"Once a deal ends with a score of {rules.target} or more, the highest wins."
    yield "Type a card (7h), or a card and what it takes (7h 3d 4h)."


def table(state: State) -> Iterator[Text]:
    position = state.position
    yield row("Cards", " · ".join(f"{side(state, n)}: {len(pile.cards)}" for n, pile in enumerate(position.piles)))
    if tablas := [f"{side(state, n)}: {count}" for n, count in enumerate(position.tabinet.tablas) if count]:
        yield row("Tablas", " · ".join(tablas))
    for seat, known in enumerate(position.known_cards):
        if known.cards and seat != position.seat:
            yield row("Seen", f"{player(state, seat)} holds ", cards(known.cards))
    yield row("Table", cards(position.tabinet.table))


def tell(state: State, event: Event) -> Text | None:
    match event.WhichOneof("kind"):
        case "table_dealt":
            return Text.assemble("On the table: ", cards(event.table_dealt.cards))
        case "tabla_made":
            return Text(f"{side(state, event.tabla_made.side)} cleared the table: a tabla!", "yellow")
        case "tabla_cancelled":
            return Text(f"It cancels with one that {side(state, event.tabla_cancelled.other_side)} made.", "yellow")
        case "leftovers_taken":
            left = event.leftovers_taken
            return Text.assemble(
                f"{side(state, left.side) if left.HasField('side') else 'Nobody'} took the leftovers: ",
                cards(left.cards),
            )
        case "burnt":
            return Text(f"{side(state, event.burnt.side)} went over the target: burnt!", "bold red")
    return None


def notation(typed: str) -> str:
    return typed


def scene(position: Position) -> Text:
    return row("  Table", cards(position.tabinet.table))


def effects(position: TabinetPosition, move: Move, events: Sequence[engine.Event], gained: int) -> list[str]:
    assert isinstance(move, Play)
    kinds, own_side = set(map(type, events)), (position.seat or 0) % len(position.totals)
    words = [f"takes {len(move.capture) + 1} cards for {points(gained)}" if move.capture else _left(position, move)]
    if TablaMade in kinds:
        words.append("cancels a tabla" if TablaCancelled in kinds else "tabla")
    if Burnt(own_side) in events:
        words.append("burns")
    return words


def _left(position: TabinetPosition, move: Play) -> str:
    able = any(isinstance(other, Play) and other.card == move.card and other.capture for other in legal_moves(position))
    return "takes nothing, though it could" if able else "takes nothing"


def add_position_arguments(add: Callable[..., object]) -> None:
    add("--table", type=card_list, metavar="CARDS", help="Tabinet: the cards on the table")
    add("--refusals-left", type=whole(0, 2), metavar="N", help="Tabinet: how often you may still refuse the table")


def read_position(arguments: argparse.Namespace, rules: TabinetRules, position: Position) -> None:
    if arguments.table is None:
        raise CommandError('tabinet needs --table: for an empty one, give --table ""')
    position.tabinet.table.extend(arguments.table)
    if arguments.refusals_left is not None:
        position.tabinet.refusals_left = arguments.refusals_left
