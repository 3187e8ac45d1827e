"""The auction games in the terminal."""

import argparse
import re
from collections.abc import Callable, Iterator, Mapping

from rich.text import Text

from cardtable.engine import AuctionRules
from cardtable.engine.auction.rules import CARD_POINTS
from cardtable.engine.auction.values import melds_in
from cardtable.engine.cards import SUIT_NAMES, tidy
from cardtable.engine.effects import and_list
from cardtable.engine.errors import quote
from cardtable.tools.cli.card_lists import suit_named, whole_cards
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.text import cards, player, printable, row, with_cards
from cardtable.v1.auction_pb2 import BidSettled
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State
from cardtable.v1.move_pb2 import Move
from cardtable.v1.position_pb2 import Position

_OWN_FLAGS = ("bids", "bid", "bidder", "contract", "kitty_cards", "buried", "given", "shown")
POSITION_FLAGS: tuple[str, ...] = ("trump", "trick", *_OWN_FLAGS)
FLAGS_OF_FIELDS: Mapping[str, str] = {
    **{flag: f"--{flag}" for flag in POSITION_FLAGS},
    "kitty": "--kitty-cards",
    "history": "--bids",
    "meld_cards": "--shown",
    "known_cards": "--shown",
}
SUITS_MATTER = True
HAS_STOCK = False

_CONTRACTS = {"durch": "Durch", "open_durch": "open Durch", "bettel": "Bettel"}
_MELDS = {
    "run": "AH TH KH QH JH",
    "marriage": "KS QS",
    "in trump": "KH QH",
    "pinochle": "QS JD",
    **{f"four {name}": " ".join(name[0].upper() + suit for suit in "CDHS") for name in ("aces", "kings", "queens")},
    "four jacks": "JC JD JH JS",
}


def title(rules: AuctionRules) -> str:
    return rules.variants_preset.replace("-", " ").capitalize()


def summary(rules: AuctionRules) -> Iterator[str]:
    worth = (f"{name} {sum(m.points for m in melds_in(held.split(), 'H', rules)[0])}" for name, held in _MELDS.items())
    counts = and_list(str(CARD_POINTS[rules.counting].get(rank, 0)) for rank in "ATKQJ")
    yield f"Bid what {'your side' if rules.partnerships else 'you'} will score in melds and tricks, or pass for good."
    yield f"{rules.bids_in_words.capitalize()}. The highest bidder names trump."
    if rules.kitty:
        yield f"The bidder takes the kitty, and buries {rules.kitty_size} cards, whose points it keeps."
    if rules.cards_passed:
        yield f"The bidder's partner gives it {rules.cards_passed} cards, and gets as many back."
    yield f"Melds are shown for you: {', '.join(worth)}.{' A run outside trump is 100.' * rules.is_binokel}"
    yield f"Cards rank A 10 K Q J, and count {counts}. The last trick counts {rules.last_trick_points}."
    yield f"Follow suit, or else trump{', and beat the trick if you can' * (rules.must_beat == 'always')}."
    yield f"A bid that is not made costs {'twice ' * rules.is_binokel}its size."
    yield f"The bidder may throw in before {'burying, for its size alone' if rules.is_binokel else 'leading'}."
    if rules.durch:
        yield "In place of trump, durch stakes 1000 on winning every trick, and open durch 1500 with the hand face up."
    if rules.bettel:
        yield "A bettel stakes 1000 on winning no trick."
    yield "Type a bid (250), pass, a suit (hearts), a card (qs) or throw-in."


def table(state: State) -> Iterator[Text]:
    position, auction = state.position, state.position.auction
    if auction.phase == "bidding":
        said = (
            f"{player(state, seat)} {'passed' if passed else bid}"
            for seat, (bid, passed) in enumerate(zip(auction.bids, auction.passed_at, strict=True))
            if bid or passed
        )
        yield row("Bids", " · ".join(said) or "none yet")
        return
    yield row("Bid", f"{player(state, auction.bidder)}: {_undertaking(position)}")
    if auction.kitty and auction.phase != "tricks":
        yield row("Kitty", cards(auction.kitty))
    for label, held in (("Buried", auction.buried), ("Given", auction.given), ("Received", auction.received)):
        if held:
            yield row(label, cards(held))
    for seat, known in enumerate(position.known_cards):
        if known.cards and seat != position.seat:
            yield row("Seen", f"{player(state, seat)} holds ", cards(known.cards))
    if auction.phase == "tricks" and not auction.trick:
        yield row("Trick", f"{player(state, position.to_move)} to lead")
    for seat, card in enumerate(auction.trick, position.to_move - len(auction.trick)):
        yield row("Trick", cards([card]), f" from {player(state, seat % position.players)}")


def _undertaking(position: Position) -> str:
    auction = position.auction
    in_trump = f" in {SUIT_NAMES[auction.trump]}" if auction.trump else ""
    return _CONTRACTS.get(auction.contract, f"{auction.bid}{in_trump}")


def tell(state: State, event: Event) -> Text | None:
    match event.WhichOneof("kind"):
        case "moved" if deed := _deed(event.moved.move):
            return Text.assemble(f"{player(state, event.moved.seat)} ", with_cards(deed))
        case "auction_won":
            won = event.auction_won
            return Text(
                f"{player(state, won.seat)} {'got stuck with' if won.stuck else 'won'} the bid: {won.bid}.", "cyan"
            )
        case "kitty_taken":
            return Text.assemble(
                f"{player(state, event.kitty_taken.seat)} took the kitty: ", cards(event.kitty_taken.cards)
            )
        case "melds_shown" if not (shown := event.melds_shown).points:
            return Text(f"{player(state, shown.seat)} had no meld.")
        case "melds_shown":
            shown = event.melds_shown
            melded = f"{player(state, shown.seat)} melded "
            return Text.assemble(melded, (str(shown.points), "yellow"), ": ", cards(shown.cards))
        case "hand_shown":
            return Text.assemble("  and showed ", cards(event.hand_shown.cards))
        case "trick_won":
            return Text(
                f"{player(state, event.trick_won.seat)} won the trick: {event.trick_won.points} points.", "cyan"
            )
        case "bid_settled" if not event.bid_settled.thrown_in:
            return Text(f"{player(state, event.bid_settled.seat)} {_outcome(event.bid_settled)}.", "bold")
    return None


def _outcome(settled: BidSettled) -> str:
    verb = "made" if settled.made else "lost"
    return f"{verb} the bid of {settled.bid}, with {settled.points}" if settled.points else f"{verb} the contract"


def _deed(move: Move) -> str:
    return {
        "bid": f"bid {move.bid.points}",
        "pass": "passed",
        "name_trump": f"named {SUIT_NAMES.get(move.name_trump.suit)}",
        "give": f"gave {move.give.card or 'a card'}",
        "bury": f"buried {move.bury.card or 'a card'}",
        "throw_in": "threw in",
        "durch": f"declared {'an open' if move.durch.open else 'a'} Durch",
        "bettel": "declared a Bettel",
        "misdeal": "claimed a misdeal",
    }.get(move.WhichOneof("action") or "", "")


def likeness(card: str, rules: AuctionRules) -> str:
    return card


def notation(typed: str, position: Position) -> str:
    """A number is a bid, a suit names trump, and a card is given or buried when that is due."""
    said = re.sub(r"^(?:bid|trump|name|give|bury)\b[\s:]*", "", typed)
    if said.isascii() and said.isdigit():
        return f"bid:{said}" if position.auction.phase == "bidding" else typed
    if suit := suit_named(said):
        return f"trump:{suit}"
    verb = {"giving": "give", "burying": "bury"}.get(position.auction.phase)
    if verb and len(tidy(said[:20])) == 2:
        return f"{verb}:{said}"
    return {"p": "pass", "throw in": "throw-in", "abgehen": "throw-in", "open durch": "durch:open"}.get(said, typed)


def scene(position: Position) -> Text:
    auction = position.auction
    if auction.phase == "bidding":
        return row("  Bid", str(auction.bid or "none yet"))
    trick = ("; trick ", cards(auction.trick)) if auction.phase == "tricks" else ()
    return row("  Bid", _undertaking(position), *trick)


def add_position_arguments(add: Callable[..., object]) -> None:
    add("--bids", metavar="CALLS", help='auction games: every call so far, as in "250 pass 260"')
    add("--bid", type=int, metavar="N", help="auction games: or just the highest")
    add("--bidder", type=int, metavar="SEAT", help="auction games: who has it; you are 0, and 1 plays after you")
    add("--contract", choices=_CONTRACTS, help="Binokel: in place of --trump")
    add(
        "--kitty-cards",
        type=whole_cards,
        metavar="CARDS",
        help="auction games: the kitty; if you took it, --hand has it too",
    )
    add("--buried", type=whole_cards, metavar="CARDS", help="auction games: by you")
    add("--given", type=whole_cards, metavar="CARDS", help="auction games: by you to your partner")
    add(
        "--shown",
        type=whole_cards,
        action="append",
        metavar="CARDS",
        help="the melded cards of each other player in turn, or '' for none",
    )


def complete_cards(arguments: argparse.Namespace, rules: AuctionRules) -> list[str]:
    lists = (arguments.hand, arguments.seen, arguments.trick, arguments.kitty_cards, arguments.buried, arguments.given)
    if bare := [card for held in (*lists, *(arguments.shown or ())) for card in held or () if len(card) == 1]:
        raise CommandError(f"{bare[0]} needs a suit, as in {bare[0]}H: in this game every suit matters")
    return []


def read_position(arguments: argparse.Namespace, rules: AuctionRules, position: Position) -> None:
    auction = position.auction
    auction.SetInParent()
    for call in re.findall(r"[^\s,;]+", (arguments.bids or "").lower()):
        if not (found := re.fullmatch(r"(?:bid:)?([0-9]{1,5})|p|pass", call)):
            raise CommandError(printable(f'--bids has {quote(call)}: write each bid or pass, as in "250 pass 260"'))
        position.history.append(f"bid:{found[1]}" if found[1] else "pass")
    for name in ("bid", "bidder"):
        if (number := getattr(arguments, name)) is not None:
            if not 0 <= number <= rules.highest_bid:
                raise CommandError(f"--{name} is out of range")
            setattr(auction, name, number)
    if arguments.trump:
        auction.trump = arguments.trump[-1]
    if arguments.contract:
        auction.contract = arguments.contract
    auction.kitty.extend(arguments.kitty_cards or ())
    for name in ("trick", "buried", "given"):
        getattr(auction, name).extend(getattr(arguments, name) or ())
    if shown := arguments.shown:
        for held in [(), *shown, *[()] * (rules.usual_players - 1 - len(shown))]:
            auction.meld_cards.add(cards=held)
