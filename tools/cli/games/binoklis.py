"""Binoklis in the terminal."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from rich.text import Text

from cardtable.engine import BinoklisRules
from cardtable.engine.binoklis.rules import PACK, RANKS, SET_RANKS
from cardtable.engine.binoklis.values import cards_of_meld, points_of, points_of_meld
from cardtable.tools.cli.card_lists import suit_named, whole_cards
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.games.melds import read_melds
from cardtable.tools.cli.terminal.text import cards, player, printable, row
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State
from cardtable.v1.position_pb2 import Position

POSITION_FLAGS: tuple[str, ...] = ("trump", "trick", "melds", "their_melds", "declared", "must_draw")
FLAGS_OF_FIELDS: Mapping[str, str] = {
    "trump_card": "--trump",
    "trick": "--trick",
    "face_up": "--their-melds",
    "known_cards": "--their-melds",
    "must_draw": "--must-draw",
}
SUITS_MATTER = True
HAS_STOCK = True


def title(rules: BinoklisRules) -> str:
    return "Pinochle" if rules.is_pinochle else "Binoklis"


def summary(rules: BinoklisRules) -> Iterator[str]:
    def worth(meld: str) -> int:
        return points_of_meld(meld, "H", rules)

    def series(numbers: list[int], conjunction: str) -> str:
        return f"{', '.join(map(str, numbers[:-1]))} {conjunction} {numbers[-1]}"

    counts = series([points_of(rank + "H") for rank in reversed(RANKS)], "and")
    yield f"Win tricks. Cards rank {' '.join(reversed(RANKS)).replace('T', '10')}, and count {counts}."
    yield f"After winning one, you may declare one meld{', and then draw' * rules.declare_before_draw}:"
    named = ("binoklis", "double-binoklis", "grand-binoklis")
    for name, made_of, scores in (
        ("marriage", "K and Q of a suit", f"{worth('marriage:C')}, or in trump {worth('marriage:H')}"),
        ("run", "A 10 K Q J of trump", worth("run")),
        *(
            (rules.in_own_words(meld).replace("-", " "), " ".join(cards_of_meld(meld, "H", rules)), worth(meld))
            for meld in named
        ),
        ("four", "A, K, Q or J of each suit", series([worth(f"four:{rank}") for rank in reversed(SET_RANKS)], "or")),
        ("eight", "all eight of them", series([worth(f"eight:{rank}") for rank in reversed(SET_RANKS)], "or")),
    ):
        yield f"  {name:<17}{made_of:<27}{scores}"
    if rules.nine_exchange:
        yield "You may also show a nine of trump, and take the turned card for it."
    yield "Once the stock is gone, you must follow suit, or else trump."
    if rules.must_beat != "never":
        yield f"Then you must also beat {'the trick' if rules.must_beat == 'always' else 'a trump lead'} if you can."
    if not rules.deals:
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
        leader = player(state, position.to_move)
        yield row("Trick", f"{leader} to {'declare, or draw' if binoklis.must_draw else 'lead'}")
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


def likeness(card: str, rules: BinoklisRules) -> str:
    return card


def notation(typed: str, position: Position) -> str:
    with suppress(ValueError):
        (typed,) = read_melds(typed, position.binoklis.trump_card[1:])
    return typed


def scene(position: Position) -> Text:
    return row("  Trick", cards(position.binoklis.trick), "; trump ", cards([position.binoklis.trump_card]))


def add_position_arguments(add: Callable[..., object]) -> None:
    add("--trump", type=_trump, metavar="CARD", help="the suit, or in Binoklis the turned card")
    add("--trick", type=whole_cards, metavar="CARDS", help="the cards played to this trick, from the lead on")
    add("--melds", metavar="MELDS", help='Binoklis: those you have declared, as in "marriage hearts, four aces"')
    add("--their-melds", action="append", metavar="MELDS", help="once for each other player, in turn")
    add("--declared", action="store_true", default=None, help="Binoklis: you have declared since your last trick")
    add("--must-draw", action="store_true", default=None, help="pinochle: you won a trick, and nobody has drawn yet")


def _trump(text: str) -> str:
    """A card, or a suit alone."""
    if suit := suit_named(text):
        return suit
    if len(given := whole_cards(text)) != 1 or given[0] not in PACK:
        raise argparse.ArgumentTypeError("give the card that was turned, as in 9H, or its suit, as in hearts")
    return given[0]


def _melds(flag: str, text: str | None, trump: str) -> list[str]:
    try:
        return read_melds(text or "", trump[0])
    except ValueError as error:
        raise CommandError(printable(f"{flag}: {error}")) from None


def complete_cards(arguments: argparse.Namespace, rules: BinoklisRules) -> list[str]:
    if not arguments.trump:
        raise CommandError(f"{arguments.game} needs --trump: the card that was turned, or its suit")
    named = [*arguments.hand, *(arguments.seen or ()), *(arguments.trick or ())]
    if bare := [card for card in named if len(card) == 1]:
        raise CommandError(f"{bare[0]} needs a suit, as in {bare[0]}H: in {title(rules)} every suit matters")
    suit = arguments.trump[-1]
    arguments.melds = _melds("--melds", arguments.melds, suit)
    arguments.their_melds = [_melds("--their-melds", text, suit) for text in arguments.their_melds or ()]
    if arguments.trump != suit:
        return []
    named += [card for melds in arguments.their_melds for meld in melds for card in cards_of_meld(meld, suit, rules)]
    arguments.trump = min((rank + suit for rank in RANKS), key=lambda card: named.count(card) >= PACK.count(card))
    return [f"the turned card is {arguments.trump}"]


def read_position(arguments: argparse.Namespace, rules: BinoklisRules, position: Position) -> None:
    binoklis, theirs = position.binoklis, arguments.their_melds
    binoklis.trump_card = arguments.trump
    binoklis.trick.extend(arguments.trick or ())
    if arguments.declared:
        binoklis.may_declare = False
    binoklis.must_draw = bool(arguments.must_draw)
    if not (arguments.melds or theirs):
        return
    players = arguments.players or (4 if rules.partnerships else len(arguments.scores or arguments.totals or ()) or 2)
    by_seat = [arguments.melds, *theirs]
    gone = Counter([*(arguments.seen or ()), *(arguments.trick or ())])
    melding = len(arguments.hand) + binoklis.must_draw == rules.hand_size and arguments.stock != 0
    if not (arguments.scores or arguments.totals) and len(by_seat) <= players:
        sides, trump = rules.sides(players), arguments.trump[1]
        worth = [sum(points_of_meld(meld, trump, rules) for meld in melds) for melds in by_seat]
        position.scores.extend(sum(worth[side::sides]) for side in range(sides))
    for seat in range(max(players, len(by_seat))):
        uses: dict[str, list[str]] = {}
        laid: Counter[str] = Counter()
        for meld in by_seat[seat] if seat < len(by_seat) else ():
            needed = Counter(cards_of_meld(meld, arguments.trump[1], rules))
            laid |= needed
            for card in needed:
                uses.setdefault(card, []).append(meld)
        # A melded card that has been seen since is taken to be the copy that was played.
        held = list((laid - gone if seat else laid & Counter(arguments.hand)).elements())
        if not seat:
            position.seen.extend((laid - Counter(arguments.hand) - gone).elements())
        face_up, known = binoklis.face_up.add(), position.known_cards.add()
        known.cards.extend(() if melding else held)
        for card in held if melding else ():
            face_up.cards.add(card=card, melds=uses[card])
