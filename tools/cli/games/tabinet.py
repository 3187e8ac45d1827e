"""Tabinet in the terminal."""

import argparse
from collections.abc import Callable, Iterator, Mapping

from rich.text import Text

from cardtable.engine import PRESETS, TabinetRules
from cardtable.engine.cards import RANK_NAMES, SUITS
from cardtable.engine.tabinet.values import cards_bonus, points_of, value_on_table, value_played
from cardtable.service.server.flags import whole
from cardtable.tools.cli.card_lists import card_list
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.number_lists import number_list
from cardtable.tools.cli.terminal.text import cards, player, row, side
from cardtable.v1.event_pb2 import EXIT_CAUSE_LEFTOVERS, EXIT_CAUSE_MOST_CARDS, Event
from cardtable.v1.match_pb2 import State
from cardtable.v1.position_pb2 import Position

POSITION_FLAGS: tuple[str, ...] = ("table", "refusals_left", "tablas", "last_capture")
FLAGS_OF_FIELDS: Mapping[str, str] = {
    "table": "--table",
    "refusals_left": "--refusals-left",
    "tablas": "--tablas",
    "last_capturer": "--last-capture",
}
_SIDES = {"me": 0, "us": 0, "them": 1, **{str(number): number for number in range(4)}}
_BURNT_BY = {EXIT_CAUSE_LEFTOVERS: " with the leftovers", EXIT_CAUSE_MOST_CARDS: " with the points for cards"}
SUITS_MATTER = False
HAS_STOCK = True


def title(rules: TabinetRules) -> str:
    return "Tablić" if rules.is_more_like(PRESETS["tablic"], TabinetRules()) else "Tabinet"


def summary(rules: TabinetRules) -> Iterator[str]:
    yield "Play a card to the table, or take cards that match it or add up to it."
    ace, jack, queen, king = (value_played(rank + "S") for rank in "AJQK")
    yield f"An ace is {value_on_table('AS')} or {ace}, a jack {jack}, a queen {queen} and a king {king}."
    usual, double, two = (points_of(card, rules) for card in ("AS", f"T{rules.double_ten}", "2C"))
    yield f"Each A, 10, J, Q and K scores {usual}, but T{rules.double_ten} scores {double}. 2C scores {two}."
    enough, bonus = cards_bonus()
    yield f"Clearing the table scores 1, and taking {'the most' if rules.most_cards else enough} cards {bonus}."
    taker = "the dealer" if rules.leftovers_to_dealer else "whoever took last"
    unless = ", unless it would burn them" * (rules.exact_target and not rules.forced_leftovers)
    yield f"What is left at the end of a deal goes to {taker}{unless}."
    if rules.burns:
        yield f"Exactly {rules.target} wins. Going over it burns you."
    elif not rules.deals:
        yield f"Once a deal ends with a score of {rules.target} or more, the highest wins."
    yield "Type a card (7h), or a card and what it takes (7h 3d 4h). Ranks alone will do (7 3 4)."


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
            if left.HasField("side"):
                return Text.assemble(f"{side(state, left.side)} took the leftovers: ", cards(left.cards))
            why = " A side leaves them if they would burn it." * state.position.rules.tabinet.exact_target
            return Text.assemble("Nobody took the leftovers: ", cards(left.cards), f".{why}")
        case "burnt":
            gone = next(gone for gone in state.exits if gone.side == event.burnt.side)
            went = f"went over the target, to {gone.total}{_BURNT_BY.get(gone.cause, '')}"
            return Text(f"{side(state, gone.side)} {went}: burnt!", "bold red")
    return None


def likeness(card: str, rules: TabinetRules) -> str:
    return f"{card[0]}{points_of(card, rules)}"


def notation(typed: str, position: Position) -> str:
    return typed


def scene(position: Position) -> Text:
    return row("  Table", cards(position.tabinet.table))


def add_position_arguments(add: Callable[..., object]) -> None:
    add("--table", type=card_list, metavar="CARDS", help="Tabinet: the cards on the table")
    add("--refusals-left", type=whole(0, 2), metavar="N", help="Tabinet: how often you may still refuse the table")
    add("--tablas", type=number_list, metavar="N,N", help="Tabinet: the tablas standing in this deal, yours first")
    add("--last-capture", type=str.lower, choices=_SIDES, help="Tabinet: who made the latest capture")


def complete_cards(arguments: argparse.Namespace, rules: TabinetRules) -> list[str]:
    """A rank alone gets a suit that is not named elsewhere, and if it can, one that scores no extra."""
    lists = list(filter(None, (arguments.hand, arguments.table, arguments.seen)))
    assumed = []
    for given, place in ((each, place) for each in lists for place, card in enumerate(each) if len(card) == 1):
        rank = given[place]
        free = [rank + suit for suit in reversed(SUITS) if not any(rank + suit in each for each in lists)]
        if not free:
            raise CommandError(f"you have named more than four cards of one rank: {RANK_NAMES[rank]}")
        given[place] = min(free, key=lambda card: points_of(card, rules))
        assumed.append(given[place])
    return [f"the cards with no suit are {' '.join(assumed)}"] if assumed else []


def read_position(arguments: argparse.Namespace, rules: TabinetRules, position: Position) -> None:
    if arguments.table is None:
        raise CommandError('tabinet needs --table: for an empty one, give --table ""')
    position.tabinet.table.extend(arguments.table)
    if arguments.refusals_left is not None:
        position.tabinet.refusals_left = arguments.refusals_left
    position.tabinet.tablas.extend(arguments.tablas or ())
    if arguments.last_capture:
        position.tabinet.last_capturer = _SIDES[arguments.last_capture]
