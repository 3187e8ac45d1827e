"""The arguments that describe a position. The player is seat 0, and the others follow in the order of play."""

import argparse
import re

from cardtable.engine import Rules
from cardtable.engine.rules import PLAYER_COUNTS
from cardtable.service.server.flags import whole
from cardtable.tools.cli.card_lists import card_list
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.games import GAME_CLIS
from cardtable.tools.cli.number_lists import number_list
from cardtable.v1.position_pb2 import Position
from cardtable.wire.positions import write_rules

_SHARED_FLAGS = ("hand", "seen", "scores", "totals", "stock", "players")
POSITION_FLAGS = (*_SHARED_FLAGS, *(flag for game in GAME_CLIS.values() for flag in game.POSITION_FLAGS))
_SHARED_FIELDS = {flag: f"--{flag}" for flag in _SHARED_FLAGS} | {"stock_size": "--stock", "piles": "--seen"}
_OF_THE_PLAYER = (
    (r"(?:side|seat) 0's", "your"),
    (r"(?:side|seat) 0 has", "you have"),
    (r"(?<=you have )(.*), so it has won or is out", r"\1, so you have won or are out"),
    (r"in the hand of the seat to move", "in your hand"),
    (r"the seat to move holds", "you hold"),
    (r"the seat to move", "you"),
    (r"(?:side|seat) ([1-3])", r"opponent \1"),
)


def add_position_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the position: give the hand, and whatever else you know").add_argument
    add("--hand", type=card_list, metavar="CARDS", help='as in "QS 10d A♥", with any cards that you have melded')
    for game in GAME_CLIS.values():
        game.add_position_arguments(add)
    add("--seen", type=card_list, metavar="CARDS", help="cards that have been taken in this deal, by anyone")
    add("--scores", type=number_list, metavar="N,N", help="yours first: from earlier deals and melds; or --scores=-9,5")
    add("--totals", type=number_list, metavar="N,N", help="yours first: with what has been taken in this deal")
    add("--stock", type=whole(0, 52), metavar="N", help="how many cards are left to deal or draw")
    add("--players", type=int, choices=PLAYER_COUNTS)


def read_position(arguments: argparse.Namespace, rules: Rules) -> tuple[Position, list[str]]:
    """Also returns what had to be assumed."""
    for game, cli in GAME_CLIS.items():
        foreign = [flag for flag in cli.POSITION_FLAGS if flag not in GAME_CLIS[rules.game].POSITION_FLAGS]
        if given := [flag for flag in foreign if getattr(arguments, flag) is not None]:
            raise CommandError(f"--{given[0].replace('_', '-')} is for {game}, not {rules.game}")
    for flag in ("scores", "totals"):
        if len(getattr(arguments, flag) or ()) == 1:
            raise CommandError(f"--{flag} needs a number for each side, yours first, as in 47-44")
    assumptions = GAME_CLIS[rules.game].complete_cards(arguments, rules)
    position = Position(
        rules=write_rules(rules),
        players=arguments.players,
        hand=arguments.hand,
        seen=arguments.seen,
        scores=arguments.scores,
        totals=arguments.totals,
        stock_size=arguments.stock,
    )
    GAME_CLIS[rules.game].read_position(arguments, rules, position)
    return position, assumptions


def in_terms_of_flags(message: str, game: str) -> str:
    """A refusal of the server's, which speaks of a position's fields and of numbered sides."""
    flags = {**_SHARED_FIELDS, **GAME_CLIS[game].FLAGS_OF_FIELDS}

    def flag(field: re.Match[str]) -> str:
        return flags.get(field[0], field[0])

    message = re.sub(r"(?<=copies of .., in ).*", lambda places: re.sub(r"\w+", flag, places[0]), message)
    message = re.sub(r"^\w+(?= has| needs| must)|\w+_\w+", flag, message)
    for words, plainer in _OF_THE_PLAYER:
        message = re.sub(words, plainer, message)
    return message
