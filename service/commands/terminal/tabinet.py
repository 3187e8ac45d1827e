"""Tabinet in the terminal."""

from collections.abc import Iterator

from rich.text import Text

from cardtable.engine import TabinetRules
from cardtable.service.commands.terminal.text import cards, player, row, side
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State


def summary(rules: TabinetRules) -> Iterator[str]:
    yield "Play a card to the table, or take cards that match it or add up to it."
    yield "An ace is 1 or 11, a jack 12, a queen 13 and a king 14."
    yield f"Each A, 10, J, Q and K scores 1, but T{rules.double_ten} scores 2. 2C scores 1."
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
