"""The entry point. Each command is a module with `add_arguments` and `run`, imported only when it is asked for."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from cardtable.tools.cli.errors import CommandError

COMMANDS = {
    "serve": "run the service and the web table",
    "admin": "look after a server's players: reports, bans, disputed matches and exports",
    "move-database": "move the players and finished matches into another database",
    "play": "play a match against the AI in the terminal",
    "suggest": "rank the moves in a position",
    "follow": "follow a game at a real table, with advice on your turns",
    "review": "find the mistakes in a recorded match",
    "verify": "check that a recorded match was dealt by its fair shuffle",
    "arena": "measure one bot against another",
    "bench": "measure the speed of the search and of the service",
    "load": "put a deployment under load with whole matches",
    "reports": "compare or merge the reports of load",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Without the usage, which is long enough to hide the message."""
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    parser = _Parser(prog="cardtable", description="Binoklis and Tabinet, with AI opponents.")
    parser.add_argument("--version", action="version", version=f"cardtable {version('cardtable')}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in argv[:1]:
            module = importlib.import_module(f"cardtable.tools.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
        print(end="", flush=True)
    except CommandError as error:
        print(f"cardtable: {error}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails too
        return 141
    return 0
