"""`cardtable serve`."""

import argparse

from cardtable.service.server.processes import START_ERRORS, serve
from cardtable.service.server.settings import add_flags, from_flags
from cardtable.tools.cli.errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser)
    parser.epilog = "Each flag is also a variable: --redis-prefix is CARDTABLE_REDIS_PREFIX. A flag comes first."


def run(arguments: argparse.Namespace) -> None:
    try:
        serve(from_flags(arguments))
    except START_ERRORS as error:
        unreadable = isinstance(error, OSError) and error.filename and f"cannot read {error.filename}: {error.strerror}"
        raise CommandError(unreadable or str(error)) from None
