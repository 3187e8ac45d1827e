"""Binoklis in the terminal."""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from rich.text import Text

from cardtable import engine
from cardtable.engine import (
    BinoklisPosition,
    BinoklisRules,
    Declare,
    Melded,
    Move,
    Play,
    TrickWon,
    legal_moves,
)
from cardtable.engine.binoklis.position import would_win_trick
from cardtable.engine.binoklis.rules import MELDS, RANKS, SET_RANKS
from cardtable.engine.binoklis.values import cards_of_meld, points_of, points_of_meld
from cardtable.engine.cards import SUIT_NAMES, tidy
from cardtable.engine.errors import quote
from cardtable.tools.cli.card_lists import card_list
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.text import cards, player, points, row
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State
from cardtable.v1.position_pb2 import Position

POSITION_FLAGS: tuple[str, ...] = ("trump", "trick", "melds", "their_melds", "declared", "must_draw")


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
        *((meld.replace("-", " "), " ".join(cards_of_meld(meld, "H", rules)), worth(meld)) for meld in named),
        ("four", "A, K, Q or J of each suit", series([worth(f"four:{rank}") for rank in reversed(SET_RANKS)], "or")),
        ("eight", "all eight of them", "ten times that"),
    ):
        yield f"  {name:<17}{made_of:<27}{scores}"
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


def notation(typed: str) -> str:
    typed = re.sub(r"^(marriage|four|eight)\s+(?:(?:of|in)\s+)?(\S)\S*$", r"\1:\2", typed)
    return re.sub(r"^(double|grand)\s+", r"\1-", typed)


def scene(position: Position) -> Text:
    return row("  Trick", cards(position.binoklis.trick), "; trump ", cards([position.binoklis.trump_card]))


def effects(position: BinoklisPosition, move: Move, events: Sequence[engine.Event], gained: int) -> list[str]:
    if isinstance(move, Play):
        won = next((event for event in events if isinstance(event, TrickWon)), None)
        return [_trick(position, move.card, won), *(f"breaks up {meld}" for meld in _broken(position, move.card))]
    words = [f"scores {event.points}" for event in events if isinstance(event, Melded)]
    worth = {meld: points_of_meld(meld, position.trump_card[1], position.rules) for meld in _declarable(position)}
    largest = max(worth, key=worth.__getitem__)
    if worth[largest] > worth[str(move)]:
        words.append(f"keeps {largest} for later")
    return words


def _declarable(position: BinoklisPosition) -> list[str]:
    return [move.meld for move in legal_moves(position) if isinstance(move, Declare)]


def _trick(position: BinoklisPosition, card: str, won: TrickWon | None) -> str:
    trump, sides = position.trump_card[1], len(position.totals)
    if won:
        if won.seat == position.seat:
            return f"wins {points(won.points)}"
        ours = won.seat % sides == (position.seat or 0) % sides
        return f"{'your partner wins' if ours else 'gives up'} {points(won.points)}"
    if not position.trick:
        return "leads a trump" if card[1] == trump else "leads"
    return "takes the lead" if would_win_trick(position, card) else "cannot win the trick"


def _broken(position: BinoklisPosition, card: str) -> list[str]:
    """The melds, not yet declared, that the hand has with the card and lacks without it."""
    if not position.stock_size:
        melds = _declarable(position)
    else:
        made = {meld for up in position.face_up[position.seat or 0] for meld in up.melds}
        melds = [meld for meld in MELDS[:-1] if meld not in made]
    broken = []
    for meld in melds:
        needed = cards_of_meld(meld, position.trump_card[1], position.rules)
        whole = all(position.hand.count(each) >= needed.count(each) for each in needed)
        if whole and position.hand.count(card) == needed.count(card):
            broken.append(meld)
    return broken


def add_position_arguments(add: Callable[..., object]) -> None:
    add("--trump", type=_trump, metavar="CARD", help="Binoklis: the turned card")
    add("--trick", type=card_list, metavar="CARDS", help="Binoklis: the cards played to this trick, from the lead on")
    add("--melds", type=_melds, metavar="MELDS", help='Binoklis: those you have declared, as in "marriage:H four:A"')
    add("--their-melds", type=_melds, action="append", metavar="MELDS", help="once for each other player, in turn")
    add("--declared", action="store_true", default=None, help="Binoklis: you have declared since your last trick")
    add("--must-draw", action="store_true", default=None, help="pinochle: you won a trick, and nobody has drawn yet")


def _trump(text: str) -> str:
    if tidy(text[:20]) in SUIT_NAMES or text.lower() in SUIT_NAMES.values() or len(given := card_list(text)) != 1:
        raise argparse.ArgumentTypeError("give the one card that was turned, as in 9H, and not only its suit")
    return given[0]


def _melds(text: str) -> list[str]:
    melds = [Declare(re.sub(r"(:[a-zA-Z])[a-zA-Z]+$", r"\1", word[:100])).meld for word in re.findall(r"[^\s,]+", text)]
    if unknown := [meld for meld in melds if meld not in MELDS]:
        raise argparse.ArgumentTypeError(f"{quote(unknown[0])} is not a meld: choose from {', '.join(MELDS)}")
    return melds


def read_position(arguments: argparse.Namespace, rules: BinoklisRules, position: Position) -> None:
    if not arguments.trump:
        raise CommandError("binoklis needs --trump, the card that was turned")
    binoklis, theirs = position.binoklis, arguments.their_melds or []
    binoklis.trump_card = arguments.trump
    binoklis.trick.extend(arguments.trick or ())
    if arguments.declared:
        binoklis.may_declare = False
    binoklis.must_draw = bool(arguments.must_draw)
    if not (arguments.melds or theirs):
        return
    players = arguments.players or (4 if rules.partnerships else len(arguments.scores or arguments.totals or ()) or 2)
    by_seat = [arguments.melds or [], *theirs]
    gone = Counter([*(arguments.seen or ()), *(arguments.trick or ())])
    melding = len(arguments.hand) + binoklis.must_draw == rules.hand_size and arguments.stock != 0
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
        face_up, known = binoklis.face_up.add(), position.known_cards.add()
        known.cards.extend(() if melding else held)
        for card in held if melding else ():
            face_up.cards.add(card=card, melds=uses[card])
