"""Tabinet in the terminal."""

from collections.abc import Iterator

from rich.text import Text

from cardtable.service.commands.terminal.text import cards, player, row, side
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State

HELP = """\
Play a card to the table, or take table cards that match it or add up to it (A is 1 or 11, J 12, Q 13, K 14).
A 10 J Q K and 2C score 1, TH scores 2, clearing the table 1, and taking 27 cards 3.
Exactly the target wins. Going over it burns you.
Type a card (7h), or a card and what it takes (7h 3d 4h)."""


def table(state: State) -> Iterator[Text]:
    position = state.position
    piles = (
        f"{side(state, number)} {len(pile.cards)} cards" + (f", {tablas} for tablas" if tablas else "")
        for number, (pile, tablas) in enumerate(zip(position.piles, position.tabinet.tablas, strict=True))
    )
    yield row("Taken", " · ".join(piles))
    for seat, known in enumerate(position.known_cards):
        if known.cards and seat != position.seat:
            yield row("Known", f"{player(state, seat)}: ", cards(known.cards))
    yield row("Table", cards(position.tabinet.table))


def tell(state: State, event: Event) -> Text | None:
    match event.WhichOneof("kind"):
        case "table_dealt":
            return Text.assemble("On the table: ", cards(event.table_dealt.cards))
        case "tabla_made":
            return Text(f"A tabla for {side(state, event.tabla_made.side)}!", "yellow")
        case "tabla_cancelled":
            return Text(f"It cancels with one made by {side(state, event.tabla_cancelled.other_side)}.", "yellow")
        case "leftovers_taken":
            left = event.leftovers_taken
            return Text.assemble(
                f"Leftovers to {side(state, left.side) if left.HasField('side') else 'nobody'}: ", cards(left.cards)
            )
        case "burnt":
            return Text(f"{side(state, event.burnt.side)} went over the target: burnt!", "bold red")
    return None
