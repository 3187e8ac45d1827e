"""`cardtable bench`: speed and memory, each as a ratio within one run."""

import argparse
import shutil
import sys
from pathlib import Path

from cardtable.service.server.flags import seconds, whole
from cardtable.tools.cli.errors import CommandError

_ROUNDS = {
    "search": 15,
    "hints": 1,
    "moves": 8,
    "fleet": 6,
    "sizing": 2,
    "latency": 9,
    "watchers": 12,
    "matches": 30,
    "overload": 1,
    "abuse": 1,
    "players": 6,
    "lobby": 8,
    "table": 6,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("part", nargs="?", choices=_ROUNDS, default="search", help="what to measure (default: %(default)s)")
    add("--rounds", type=whole(1, 100), metavar="N", help="how many times to take each measure")
    add("--redis", metavar="URL", help="a standalone Redis, in which it uses keys of its own; some parts need one")
    add("--database", metavar="URL", help="for lobby: a PostgreSQL, in which it fills schemas of its own with 10 GB")
    add("--against", type=Path, metavar="FILE", help="for players and fleet: the cardtable command of another install")
    add("--duration", type=seconds(5, 86_400), default=600, metavar="TIME", help="for overload (default: 10m)")


def run(arguments: argparse.Namespace) -> None:
    part, rounds = arguments.part, arguments.rounds or _ROUNDS[arguments.part]
    if arguments.redis and part in ("search", "hints", "overload"):
        raise CommandError(f"{part} does not use --redis")
    if part in ("fleet", "sizing", "lobby") and not arguments.redis:
        raise CommandError(f"{part} needs --redis")
    if (part == "lobby") != bool(arguments.database):
        raise CommandError("lobby needs --database" if part == "lobby" else f"{part} does not use --database")
    if arguments.against and part not in ("players", "fleet"):
        raise CommandError(f"{part} does not use --against")
    if arguments.against and not shutil.which(arguments.against):
        raise CommandError(f"--against must name a program, and {arguments.against} is none")
    from cardtable.tools.load.local import signals_as_interrupts

    if part in ("search", "hints"):
        from cardtable.tools.bench import hints, search

        with signals_as_interrupts():
            (search if part == "search" else hints).measure(rounds)
        return
    if sys.platform != "linux":
        raise CommandError(f"{part} can be measured only on Linux")
    from cardtable.tools.bench import bystander, costs, fleet, lobby, players, sizing, stress, table
    from cardtable.tools.load.runs import LoadError

    try:
        with signals_as_interrupts():
            if part == "overload":
                stress.overload(arguments.duration)
            elif part == "abuse":
                bystander.measure(arguments.redis)
            elif part in ("players", "fleet"):
                (players if part == "players" else fleet).measure(rounds, arguments.redis, arguments.against)
            elif part == "lobby":
                lobby.measure(rounds, arguments.redis, arguments.database)
            elif part in ("table", "sizing"):
                (table if part == "table" else sizing).measure(rounds, arguments.redis)
            else:
                getattr(costs if part == "moves" else stress, part)(rounds, arguments.redis)
    except LoadError as error:
        raise CommandError(str(error)) from None
