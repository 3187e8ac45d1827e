"""Binoklis in the terminal."""

from collections.abc import Iterator

from rich.text import Text

from cardtable.engine import BinoklisRules
from cardtable.service.commands.terminal.text import cards, player, row
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State


def summary(rules: BinoklisRules) -> Iterator[str]:
    yield "Win tricks. From high to low, A counts 11, 10 counts 10, K 4, Q 3, J 2, 9 nothing."
    yield f"After winning one, declare a meld{', then draw' * rules.declare_before_draw}."
    if rules.nine_exchange:
        yield "You may also show a nine of trump, and take the turned card for it."
    yield "Once the stock is gone, you must follow suit, or else trump."
    if rules.must_beat != "never":
        yield f"Then you must also beat {'the trick' if rules.must_beat == 'always' else 'a trump lead'} if you can."
    yield f"Claim the match on your turn once your total reaches {rules.target}."
    yield "Type a card (qs), a meld (marriage:h) or claim."


def table(state: State) -> Iterator[Text]:
    position, binoklis = state.position, state.position.binoklis
    yield row("Trump", cards([binoklis.trump_card]))
    for seat, (face_up, known) in enumerate(zip(binoklis.face_up, position.known_cards, strict=True)):
        if face_up.cards:
            yield row("Melded", f"{player(state, seat)}: ", cards(up.card for up in face_up.cards))
        if known.cards and seat != position.seat:
            yield row("Known", f"{player(state, seat)}: ", cards(known.cards))
    yield row(
        "Trick",
        cards(binoklis.trick) if binoklis.trick else "won: declare or draw" if binoklis.must_draw else "you lead",
    )


def tell(state: State, event: Event) -> Text | None:
    match event.WhichOneof("kind"):
        case "trump_turned":
            turned = event.trump_turned
            return Text.assemble(
                "Trump: ", cards([turned.card]), f", {turned.points} to the dealer" * bool(turned.points)
            )
        case "melded":
            return Text.assemble("  ", cards(event.melded.cards), (f" for {event.melded.points}", "yellow"))
        case "nine_exchanged":
            return Text.assemble("  and exchanged it for ", cards([event.nine_exchanged.taken]))
        case "trick_won":
            return Text(
                f"{player(state, event.trick_won.seat)} won the trick: {event.trick_won.points} points.", "cyan"
            )
        case "cards_dealt" if event.cards_dealt.count == 1 and (
            drawn := event.cards_dealt.cards or event.cards_dealt.shown
        ):
            return Text.assemble(f"{player(state, event.cards_dealt.seat)} drew ", cards(drawn))
    return None
