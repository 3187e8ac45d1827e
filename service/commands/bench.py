"""`cardtable bench`: speed and memory, each as a ratio within one run."""

import argparse
import sys

from cardtable.service.commands.main import CommandError
from cardtable.service.server.settings import seconds, whole

_ROUNDS = {"search": 15, "moves": 6, "latency": 3, "watchers": 3, "matches": 1, "overload": 1}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("part", nargs="?", choices=_ROUNDS, default="search", help="what to measure (default: %(default)s)")
    add("--rounds", type=whole(1, 100), metavar="N", help="figures are medians over this many")
    add("--redis", metavar="URL", help="for moves and matches: a standalone Redis, in which it uses keys of its own")
    add("--duration", type=seconds(5, 86_400), default=600, metavar="TIME", help="for overload (default: 10m)")


def run(arguments: argparse.Namespace) -> None:
    part, rounds = arguments.part, arguments.rounds or _ROUNDS[arguments.part]
    if arguments.redis and part not in ("moves", "matches"):
        raise CommandError("--redis is for moves and matches")
    if part == "search":
        from cardtable.service.benchmarks import search

        search.measure(rounds)
        return
    if sys.platform != "linux":
        raise CommandError(f"{part} can be measured only on Linux")
    from cardtable.service.benchmarks import serving
    from cardtable.service.load.runs import LoadError

    try:
        if part == "overload":
            serving.overload(arguments.duration / 60)
        else:
            getattr(serving, part)(rounds, arguments.redis)
    except LoadError as error:
        raise CommandError(str(error)) from None
