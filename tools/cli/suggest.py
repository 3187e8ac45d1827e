"""`cardtable suggest`: ranked moves for a position given by flags, or for each one in a file."""

import argparse
import json

from google.protobuf.json_format import MessageToDict
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cardtable.ai.bots import BOTS, DEFAULT_BOT
from cardtable.client import CallError
from cardtable.engine import parse_move
from cardtable.service.server.flags import whole
from cardtable.tools.cli.budget_flags import add_budget_arguments
from cardtable.tools.cli.connect import add_server_arguments, connect
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.files import read_messages
from cardtable.tools.cli.position_flags import POSITION_FLAGS, add_position_arguments, read_position
from cardtable.tools.cli.rules_flags import add_rules_arguments, options_given, read_rules
from cardtable.tools.cli.terminal.effects import effects
from cardtable.tools.cli.terminal.progress import progress_bar
from cardtable.tools.cli.terminal.text import plain_console, printable, with_cards
from cardtable.v1.analysis_service_pb2 import SuggestMoveResponse
from cardtable.v1.position_pb2 import Position
from cardtable.wire.positions import complete_position, write_rules

_ABOUT_THE_POSITION = ("BAD_POSITION", "BAD_RULES", "BAD_NOTATION", "OVER_LIMIT")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_position_arguments(parser)
    add = parser.add_argument
    add("--file", metavar="FILE", help="positions as JSON, in place of those flags, or - for standard input")
    add("--bot", type=str.lower, choices=BOTS, default=DEFAULT_BOT, help="default: %(default)s")
    add("--seed", type=whole(0, 2**64 - 1), metavar="N", help="give the same answer every time")
    add("--top", type=whole(1, 256), default=8, metavar="N", help="how many moves to show (default: 8)")
    add("--json", action="store_true", help="print a line of JSON for each position, with every move")
    add_budget_arguments(parser)
    add_rules_arguments(parser, required=False)
    add_server_arguments(parser)


def _positions(arguments: argparse.Namespace) -> list[Position]:
    rules = read_rules(arguments) if arguments.game else None
    if not rules and options_given(arguments):
        raise CommandError("name the game whose options these are")
    if arguments.file is None:
        if not rules or not arguments.hand:
            raise CommandError("give a game and --hand, or --file")
        return [read_position(arguments, rules)]
    if given := [flag for flag in POSITION_FLAGS if getattr(arguments, flag) is not None]:
        raise CommandError(f"--{given[0].replace('_', '-')} cannot go with --file: put it in the file")
    positions = read_messages(arguments.file, Position, ("state", "position"))
    for position in positions:
        if rules and not position.HasField("rules"):
            position.rules.CopyFrom(write_rules(rules))
    return positions


def run(arguments: argparse.Namespace) -> None:
    positions, console, failed = _positions(arguments), plain_console(), 0
    batch = len(positions) > 1
    budget = {"iterations": arguments.iterations, "time_ms": arguments.time_ms, "seed": arguments.seed}
    with connect(arguments) as client, progress_bar(beside_output=True, wanted=batch) as bar:
        for number, position in enumerate(bar.track(positions, description="positions"), 1):
            if batch and not arguments.json:
                console.rule(f"Position {number}")
            try:
                reply = client.suggest(position, arguments.bot, **budget)
            except CallError as error:
                if not batch or error.reason not in _ABOUT_THE_POSITION:
                    raise
                failed += 1
                problem = {"error": {"reason": error.reason, "message": str(error)}}
                print(json.dumps(problem) if arguments.json else f"No advice: {printable(str(error))}")
                continue
            known = complete_position(position).position
            notes = [effects(known, parse_move(found.move.notation)) for found in reply.suggestions]
            if arguments.json:
                _print_json(reply, notes)
            else:
                _print_table(console, reply, notes[: arguments.top])
    if failed:
        raise CommandError(f"{failed} of {len(positions)} positions could not be advised on")


def _print_json(reply: SuggestMoveResponse, notes: list[str]) -> None:
    fields = MessageToDict(reply, always_print_fields_with_no_presence=True)
    for suggestion, note in zip(fields["suggestions"], notes, strict=True):
        suggestion["effect"] = note
    print(json.dumps(fields), flush=True)


def _print_table(console: Console, reply: SuggestMoveResponse, notes: list[str]) -> None:
    table = Table("Move", "To win", "What it does", box=None, pad_edge=False, header_style="dim")
    table.columns[0].overflow = "fold"
    for found, note in zip(reply.suggestions, notes, strict=False):
        chance = f"{found.win_probability:6.1%}" if found.HasField("win_probability") else ""
        doubt = f" ± {196 * found.uncertainty:.1f}" if found.HasField("uncertainty") and not reply.exact else ""
        doubt = " (one try)" if found.visits == 1 else doubt
        table.add_row(with_cards(found.move.notation), Text.assemble(chance, (doubt, "dim")), note)
    console.print(table)
    if left := len(reply.suggestions) - len(notes):
        console.print(f"and {left} more: see --top", style="dim")
    if reply.exact:
        console.print("No card is hidden, so the rest of this deal is solved.")
    if reply.truncated:
        console.print("The search ran out of time before its budget was spent.")
    if reply.assumptions:
        console.print(f"Assumed: {printable('; '.join(reply.assumptions))}.", style="dim")
