"""`cardtable suggest`: ranked moves for a position given by flags, or for each one in a file."""

import argparse
import json
from itertools import islice

from google.protobuf.json_format import MessageToDict
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cardtable.ai.bots import BOTS, DEFAULT_BOT
from cardtable.client import CallError, Client
from cardtable.engine import Rules
from cardtable.service.server.flags import whole
from cardtable.tools.cli.budget_flags import BOT_HELP, add_budget_arguments
from cardtable.tools.cli.connect import add_server_arguments, connect
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.files import BadMessage, read_messages
from cardtable.tools.cli.games import GAME_CLIS
from cardtable.tools.cli.position_flags import POSITION_FLAGS, add_position_arguments, in_terms_of_flags, read_position
from cardtable.tools.cli.rules_flags import add_rules_arguments, options_given, read_rules
from cardtable.tools.cli.terminal.progress import progress_bar
from cardtable.tools.cli.terminal.text import because, plain_console, printable, with_cards
from cardtable.v1.analysis_service_pb2 import SuggestMoveResponse
from cardtable.v1.position_pb2 import Position
from cardtable.wire.positions import read_rules as read_wire_rules
from cardtable.wire.positions import write_rules

_ABOUT_THE_POSITION = ("BAD_POSITION", "BAD_RULES", "BAD_NOTATION", "OVER_LIMIT")
_LONGEST_POSITION = 2**20  # in characters. A whole GetState reply, with every event of a match, fits.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_position_arguments(parser)
    add = parser.add_argument
    add("--file", metavar="FILE", help="positions as JSON, in place of those flags, or - for standard input")
    add("--bot", type=str.lower, choices=BOTS, default=DEFAULT_BOT, metavar="BOT", help=BOT_HELP)
    add("--seed", type=whole(0, 2**64 - 1), metavar="N", help="give the same answer every time")
    add("--top", type=whole(1, 256), default=8, metavar="N", help="how many moves to show (default: 8)")
    add("--json", action="store_true", help="print a line of JSON for each position, with every move")
    add_budget_arguments(parser)
    add_rules_arguments(parser, required=False, own_flags={game: cli.POSITION_FLAGS for game, cli in GAME_CLIS.items()})
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    rules = read_rules(arguments) if arguments.game else None
    if not rules and options_given(arguments):
        raise CommandError("name the game whose options these are")
    if arguments.file is not None:
        if given := [flag for flag in POSITION_FLAGS if getattr(arguments, flag) is not None]:
            raise CommandError(f"--{given[0].replace('_', '-')} cannot go with --file: put it in the file")
        _advise_on_file(arguments, rules)
        return
    if not rules or not arguments.hand:
        raise CommandError("give a game and --hand, or --file")
    position, assumptions = read_position(arguments, rules)
    with connect(arguments) as client:
        reply = _ask(client, position, arguments)
    if isinstance(reply, BadMessage):
        raise CommandError(printable(in_terms_of_flags(reply.message, rules.game)))
    reply.assumptions[:0] = assumptions
    _print(plain_console(), reply, arguments, position)


def _advise_on_file(arguments: argparse.Namespace, rules: Rules | None) -> None:
    """Each answer is printed as soon as its position has been read."""
    positions = read_messages(arguments.file, Position, ("state", "position"), _LONGEST_POSITION)
    console, number, failed = plain_console(), 0, 0
    with connect(arguments) as client, progress_bar(beside_output=True) as bar:
        task, ahead = bar.add_task("positions", total=None), list[Position | BadMessage]()
        while (position := ahead.pop() if ahead else next(positions, None)) is not None:
            number += 1
            if rules and isinstance(position, Position) and not position.HasField("rules"):
                position.rules.CopyFrom(write_rules(rules))
            reply = position if isinstance(position, BadMessage) else _ask(client, position, arguments)
            if isinstance(reply, BadMessage):
                failed += 1
                if number == 1 and not (ahead := list(islice(positions, 1))):  # it is no batch
                    raise CommandError(printable(f"{arguments.file}: {reply.message}"))
            if not arguments.json:
                console.rule(f"Position {number}")
            _print(console, reply, arguments, position)
            bar.advance(task)
    if failed:
        raise CommandError(f"{failed} of {number} positions could not be advised on")


def _ask(client: Client, position: Position, arguments: argparse.Namespace) -> SuggestMoveResponse | BadMessage:
    budget = {"iterations": arguments.iterations, "time_ms": arguments.time_ms, "seed": arguments.seed}
    try:
        return client.suggest(position, arguments.bot, **budget)
    except CallError as error:
        if error.reason not in _ABOUT_THE_POSITION:
            raise
        return BadMessage(error.reason, str(error))


def _print(
    console: Console,
    reply: SuggestMoveResponse | BadMessage,
    arguments: argparse.Namespace,
    position: Position | BadMessage,
) -> None:
    if isinstance(reply, BadMessage):
        text = json.dumps({"error": reply._asdict()}) if arguments.json else f"No advice: {printable(reply.message)}"
        print(text, flush=True)
    elif arguments.json:
        _print_json(reply)
    else:
        if isinstance(position, Position) and position.rules.WhichOneof("game"):
            for found in reply.suggestions:
                found.move.notation = read_wire_rules(position.rules).in_own_words(found.move.notation)
        _print_table(console, reply, arguments.top)


def _print_json(reply: SuggestMoveResponse) -> None:
    fields = MessageToDict(reply, always_print_fields_with_no_presence=True)
    for suggestion in fields["suggestions"]:
        suggestion["effectDetails"] = suggestion.pop("effect", {})
    print(json.dumps(fields), flush=True)


def _print_table(console: Console, reply: SuggestMoveResponse, most: int) -> None:
    table = Table("Move", "To win", "What it does", box=None, pad_edge=False, header_style="dim")
    table.columns[0].overflow = "fold"
    best = reply.suggestions[0]
    for found in reply.suggestions[:most]:
        chance = f"{found.win_probability:6.1%}" if found.HasField("win_probability") else ""
        doubt = f" ± {196 * found.uncertainty:.1f}" if found.HasField("uncertainty") and not reply.exact else ""
        doubt = " (one try)" if found.visits == 1 else doubt
        does = Text.assemble(printable(found.effect.text), (" (tied with the first)" * found.tied_with_best, "dim"))
        table.add_row(with_cards(found.move.notation), Text.assemble(chance, (doubt, "dim")), does)
    console.print(table)
    if (left := len(reply.suggestions) - most) > 0:
        console.print(f"and {left} more: see --top", style="dim")
    if best.reasons:
        console.print(Text.assemble("Why ", with_cards(best.move.notation), ": ", because(best.reasons), "."))
    if reply.exact:
        console.print("No card is hidden, so the rest of this deal is solved.")
    if reply.truncated:
        console.print("The search ran out of time before its budget was spent.")
    if reply.assumptions:
        console.print(with_cards(f"Assumed: {'; '.join(reply.assumptions)}."), style="dim")
