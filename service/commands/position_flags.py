"""The arguments that describe a position. The player is seat 0, and the others follow in the order of play."""

import argparse
import re
from collections import Counter

from cardtable.engine import BinoklisRules, Declare, NotationError, Rules, parse_card
from cardtable.engine.binoklis.rules import MELDS, meld_cards
from cardtable.engine.cards import SUIT_NAMES, tidy
from cardtable.engine.errors import quote
from cardtable.engine.rules import PLAYER_COUNTS
from cardtable.service.commands.files import split_cards
from cardtable.service.commands.main import CommandError
from cardtable.service.flags import whole
from cardtable.service.wire.positions import write_rules
from cardtable.v1.position_pb2 import Position

_OF_ONE_GAME = {
    "tabinet": ("table", "refusals_left"),
    "binoklis": ("trump", "trick", "melds", "their_melds", "declared", "must_draw"),
}
POSITION_FLAGS = (
    "hand",
    "seen",
    "scores",
    "totals",
    "stock",
    "players",
    *(f for fs in _OF_ONE_GAME.values() for f in fs),
)


def add_position_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the position: give the hand, and whatever else you know").add_argument
    add("--hand", type=_cards, metavar="CARDS", help='as in "QS 10d A♥", with any cards that you have melded')
    add("--table", type=_cards, metavar="CARDS", help="Tabinet: the cards on the table")
    add("--refusals-left", type=whole(0, 2), metavar="N", help="Tabinet: how often you may still refuse the table")
    add("--trump", type=_trump, metavar="CARD", help="Binoklis: the turned card")
    add("--trick", type=_cards, metavar="CARDS", help="Binoklis: the cards played to this trick, from the lead on")
    add("--melds", type=_melds, metavar="MELDS", help='Binoklis: those you have declared, as in "marriage:H four:A"')
    add("--their-melds", type=_melds, action="append", metavar="MELDS", help="once for each other player, in turn")
    add("--declared", action="store_true", default=None, help="Binoklis: you have declared since your last trick")
    add("--must-draw", action="store_true", default=None, help="pinochle: you won a trick, and nobody has drawn yet")
    add("--seen", type=_cards, metavar="CARDS", help="cards that have been taken in this deal, by anyone")
    add("--scores", type=_numbers, metavar="N,N", help="yours first: from earlier deals, and from melds")
    add("--totals", type=_numbers, metavar="N,N", help="yours first: with what has been taken in this deal")
    add("--stock", type=whole(0, 52), metavar="N", help="how many cards are left to deal or draw")
    add("--players", type=int, choices=PLAYER_COUNTS)


def _cards(text: str) -> list[str]:
    try:
        return list(map(parse_card, split_cards(text)))
    except NotationError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _trump(text: str) -> str:
    if tidy(text[:20]) in SUIT_NAMES or text.lower() in SUIT_NAMES.values() or len(cards := _cards(text)) != 1:
        raise argparse.ArgumentTypeError("give the one card that was turned, as in 9H, and not only its suit")
    return cards[0]


def _melds(text: str) -> list[str]:
    melds = [Declare(re.sub(r"(:[a-zA-Z])[a-zA-Z]+$", r"\1", word[:100])).meld for word in re.findall(r"[^\s,]+", text)]
    if unknown := [meld for meld in melds if meld not in MELDS]:
        raise argparse.ArgumentTypeError(f"{quote(unknown[0])} is not a meld: choose from {', '.join(MELDS)}")
    return melds


def _numbers(text: str) -> list[int]:
    return [whole(0, 1_000_000)(word) for word in re.findall(r"[^\s,:]+", text)]


def read_position(arguments: argparse.Namespace, rules: Rules) -> Position:
    for game, flags in _OF_ONE_GAME.items():
        if game != rules.game and (given := [flag for flag in flags if getattr(arguments, flag) is not None]):
            raise CommandError(f"--{given[0].replace('_', '-')} is for {game}, not {rules.game}")
    position = Position(
        rules=write_rules(rules),
        players=arguments.players,
        hand=arguments.hand,
        seen=arguments.seen,
        scores=arguments.scores,
        totals=arguments.totals,
        stock_size=arguments.stock,
    )
    if isinstance(rules, BinoklisRules):
        _add_binoklis(position, arguments, rules)
        return position
    if arguments.table is None:
        raise CommandError('tabinet needs --table: for an empty one, give --table ""')
    position.tabinet.table.extend(arguments.table)
    if arguments.refusals_left is not None:
        position.tabinet.refusals_left = arguments.refusals_left
    return position


def _add_binoklis(position: Position, arguments: argparse.Namespace, rules: BinoklisRules) -> None:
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
            cards = Counter(meld_cards(meld, arguments.trump[1], rules))
            laid |= cards
            for card in cards:
                uses.setdefault(card, []).append(meld)
        # A melded card that has been seen since is taken to be the copy that was played.
        held = list((laid - gone if seat else laid & Counter(arguments.hand)).elements())
        face_up, known = binoklis.face_up.add(), position.known_cards.add()
        known.cards.extend(() if melding else held)
        for card in held if melding else ():
            face_up.cards.add(card=card, melds=uses[card])
