"""The arguments that describe a position. The player is seat 0, and the others follow in the order of play."""

import argparse
import re

from cardtable.engine import Rules
from cardtable.engine.rules import PLAYER_COUNTS
from cardtable.service.server.flags import whole
from cardtable.tools.cli.card_lists import card_list
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.games import GAME_CLIS
from cardtable.v1.position_pb2 import Position
from cardtable.wire.positions import write_rules

_SHARED_FLAGS = ("hand", "seen", "scores", "totals", "stock", "players")
POSITION_FLAGS = (*_SHARED_FLAGS, *(flag for game in GAME_CLIS.values() for flag in game.POSITION_FLAGS))


def add_position_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the position: give the hand, and whatever else you know").add_argument
    add("--hand", type=card_list, metavar="CARDS", help='as in "QS 10d A♥", with any cards that you have melded')
    for game in GAME_CLIS.values():
        game.add_position_arguments(add)
    add("--seen", type=card_list, metavar="CARDS", help="cards that have been taken in this deal, by anyone")
    add("--scores", type=_numbers, metavar="N,N", help="yours first: from earlier deals, and from melds")
    add("--totals", type=_numbers, metavar="N,N", help="yours first: with what has been taken in this deal")
    add("--stock", type=whole(0, 52), metavar="N", help="how many cards are left to deal or draw")
    add("--players", type=int, choices=PLAYER_COUNTS)


def _numbers(text: str) -> list[int]:
    return [whole(0, 1_000_000)(word) for word in re.findall(r"[^\s,:]+", text)]


def read_position(arguments: argparse.Namespace, rules: Rules) -> Position:
    for game, cli in GAME_CLIS.items():
        given = [flag for flag in cli.POSITION_FLAGS if getattr(arguments, flag) is not None]
        if given and game != rules.game:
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
    GAME_CLIS[rules.game].read_position(arguments, rules, position)
    return position
