"""Binoklis in the terminal."""

from collections.abc import Iterator

from rich.text import Text

from cardtable.engine import BinoklisRules
from cardtable.service.commands.terminal.text import cards, player, row
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State


def summary(rules: BinoklisRules) -> Iterator[str]:
    yield "Win tricks. Cards rank A 10 K Q J 9, and count 11, 10, 4, 3, 2 and 0."
    yield f"After winning one, you may declare one meld{', and then draw' * rules.declare_before_draw}:"
    jack = "JS" if rules.spade_double else "JD"
    for name, made_of, points in (
        ("marriage", "K and Q of a suit", "20, or in trump 40"),
        ("run", "A 10 K Q J of trump", "150"),
        ("binoklis", "QS JD", "40"),
        ("double binoklis", f"QS QS {jack} {jack}", rules.double_points),
        ("grand binoklis", "KS QS JD", rules.grand_points),
        ("four", "A, K, Q or J of each suit", "100, 80, 60 or 40"),
        ("eight", "all eight of them", "ten times that"),
    ):
        yield f"  {name:<17}{made_of:<27}{points}"
    if rules.nine_exchange:
        yield "You may also show a nine of trump, and take the turned card for it."
    yield "Once the stock is gone, you must follow suit, or else trump."
    if rules.must_beat != "never":
        yield f"Then you must also beat {'the trick' if rules.must_beat == 'always' else 'a trump lead'} if you can."
    yield f"Claim the match on your turn once your total reaches {rules.target}."
    yield "Type a card (qs), a meld (marriage hearts, four aces) or claim."


def table(state: State) -> Iterator[Text]:
    position, binoklis = state.position, state.position.binoklis
    yield row("Trump", cards([binoklis.trump_card]))
    for seat, (face_up, known) in enumerate(zip(binoklis.face_up, position.known_cards, strict=True)):
        if face_up.cards:
            yield row("Melded", f"{player(state, seat)}: ", cards(up.card for up in face_up.cards))
        if known.cards and seat != position.seat:
            yield row("Seen", f"{player(state, seat)} holds ", cards(known.cards))
    if not binoklis.trick:
        yield row("Trick", "yours: declare, or draw" if binoklis.must_draw else "you lead")
    for seat, card in enumerate(binoklis.trick, position.to_move - len(binoklis.trick)):
        yield row("Trick", cards([card]), f" from {player(state, seat % position.players)}")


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
