"""The arguments that choose a bot, and set how long it thinks."""

import argparse

from cardtable.ai.bots import MAX_ITERATIONS, MAX_TIME_MS
from cardtable.service.server.flags import whole

BOT_HELP = "level1 to level10, easy, medium, hard, expert, greedy, plain or random (default: %(default)s)"


def add_budget_arguments(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--iterations", type=whole(1, MAX_ITERATIONS), metavar="N", help="for each decision")
    either.add_argument("--time-ms", type=whole(1, MAX_TIME_MS), metavar="N", help="for each decision")
