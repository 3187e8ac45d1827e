"""`cardtable move-database`."""

import argparse

from sqlalchemy.exc import DBAPIError

from cardtable.service.database.moving import move_database
from cardtable.service.server.settings import read_database_address
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=read_database_address, help="a SQLite file, or a postgresql:// URL")
    parser.add_argument("target", type=read_database_address, help="the same, with no players in it")
    parser.epilog = "Stop the instances first. PostgreSQL's password may be in PGPASSWORD."


def run(arguments: argparse.Namespace) -> None:
    try:
        counts = move_database(arguments.source, arguments.target)
    except (ValueError, OSError) as error:
        raise CommandError(str(error)) from None
    except DBAPIError as error:
        raise CommandError(printable(str(error.orig).partition("\n")[0])) from None
    print(f"Players moved: {counts['players']:,}. Matches moved: {counts['matches']:,}. Give the target as --database.")
