"""`cardtable review`: the worst mistakes of a recorded match, and how its chances went."""

import argparse
import json
from collections.abc import Mapping

from google.protobuf.json_format import MessageToDict
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cardtable.engine import effects_of
from cardtable.service.server.flags import whole
from cardtable.tools.cli.budget_flags import add_budget_arguments
from cardtable.tools.cli.connect import add_server_arguments, connect
from cardtable.tools.cli.files import read_any_record
from cardtable.tools.cli.games import GAME_CLIS
from cardtable.tools.cli.terminal.chart import chart
from cardtable.tools.cli.terminal.progress import progress_bar
from cardtable.tools.cli.terminal.text import because, cards, match_length, plain_console, printable, row, with_cards
from cardtable.v1.analysis_service_pb2 import ReviewMatchResponse, ReviewSummary, SeatRecord
from cardtable.v1.move_pb2 import Move
from cardtable.wire.positions import read_position


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("record", metavar="RECORD", help="a file from play --save, follow or GetRecord, or - for standard input")
    add("--seat", type=whole(0, 3), metavar="N", help="review only this seat's decisions, counting from 0")
    add("--top", type=whole(1, 10_000), default=5, metavar="N", help="how many mistakes to show (default: 5)")
    add("--json", action="store_true", help="print a line of JSON for each decision, the worst first")
    add("--summary", action="store_true", help="with --json, add a last line, of each seat's skill and luck")
    add("--seed", type=whole(0, 2**64 - 1), default=0, metavar="N", help="sample other deals (default: 0)")
    add_budget_arguments(parser)
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    record = read_any_record(arguments.record)
    if isinstance(record, SeatRecord):
        names, seat, moves = {record.seat: "You"}, record.seat, sum(bool(step.move) for step in record.steps)
    else:
        names = {seat: printable(each.name[:100]) for seat, each in enumerate(record.seats)}
        seat, moves = arguments.seat or 0, len(record.moves)
    budget = {"iterations": arguments.iterations, "time_ms": arguments.time_ms, "seed": arguments.seed}
    wants_summary = arguments.summary or not arguments.json
    decisions: list[ReviewMatchResponse] = []
    summaries: list[ReviewMatchResponse] = []
    with connect(arguments) as client, progress_bar() as bar:
        task = bar.add_task("moves", total=moves)
        for found in client.review(record, seat=arguments.seat, with_summary=wants_summary, **budget):
            (summaries if found.HasField("summary") else decisions).append(found)
            bar.update(task, completed=found.move_index + 1)
    worst = sorted(decisions, key=lambda found: (found.mistake, found.loss), reverse=True)
    if arguments.json:
        for found in worst + summaries:
            print(json.dumps(MessageToDict(found, always_print_fields_with_no_presence=True)))
        return
    console = plain_console()
    if not decisions:
        console.print("The record has no decision to review. While a match runs, it has only the finished deals.")
        return
    shown = [found for found in worst if found.mistake][: arguments.top]
    if not shown:
        console.print("No mistake was found.\n", style="bold")
    for rank, found in enumerate(shown, 1):
        _print_mistake(console, names, rank, found)
    _print_chart(console, names, decisions, shown, seat)
    for summary in summaries:
        _print_summary(console, names, summary.summary)


def _print_summary(console: Console, names: Mapping[int, str], summary: ReviewSummary) -> None:
    table = Table(
        "", "Mistakes", "Lost by choices", "Luck", "Played like", box=None, pad_edge=False, header_style="dim"
    )
    for own in summary.seats:
        mistakes = f"{own.mistakes} in {own.decisions} decisions"
        level = printable(own.played_like) or "too few to tell"
        luck = f"{own.luck:+.0%}" if own.HasField("luck") else "unknown"
        table.add_row(_name(names, own.seat), mistakes, f"{own.loss:.0%}", luck, level)
    console.print()
    console.print(table)
    console.print("Both are in chances of winning. Luck is what was dealt and drawn.", style="dim")


def _name(names: Mapping[int, str], seat: int) -> str:
    return names.get(seat) or f"Seat {seat}"


def _print_mistake(console: Console, names: Mapping[int, str], rank: int, found: ReviewMatchResponse) -> None:
    position = found.position
    doubt = " (solved)" if found.exact else f" ± {max(0.1, 196 * found.uncertainty):.1f}"
    where = f"{_name(names, position.seat)}, deal {position.deal_number}, move {len(position.history) + 1}"
    console.print(Text(f"{rank}. {where}: lost {found.loss:.1%}{doubt} of the chance of winning", "bold"))
    totals, known = list(position.totals), read_position(position)
    own = totals.pop(position.seat % len(totals))
    console.print(
        row("  Totals", f"{own} against {' and '.join(map(str, totals))}, playing {match_length(known.rules)}")
    )
    console.print(row("  Hand", cards(position.hand)))
    console.print(GAME_CLIS[known.rules.game].scene(position))

    def named(move: Move) -> Text:
        return with_cards(known.rules.in_own_words(move.notation))

    chance = found.win_probability
    for label, move, after in (("  Played", found.move, chance), ("  Better", found.best_move, chance + found.loss)):
        (effect,) = effects_of(known, [move.notation])
        console.print(row(label, named(move), f"  {after:.0%} to win: {effect.text}"))
    if found.reasons:
        console.print(row("  Why", named(found.move), " ", because(found.reasons)))
    console.print()


def _print_chart(
    console: Console,
    names: Mapping[int, str],
    decisions: list[ReviewMatchResponse],
    shown: list[ReviewMatchResponse],
    seat: int,
) -> None:
    """With two sides, one's chance gives the other's. With more, only a side's own decisions are drawn."""
    sides = len(decisions[0].position.totals)
    drawn = [found for found in decisions if sides == 2 or found.position.seat == seat]
    own = [found.position.seat % sides == seat % sides for found in drawn]
    chances = [f.win_probability if ours else 1 - f.win_probability for f, ours in zip(drawn, own, strict=True)]
    ranks = {found.move_index: str(rank) for rank, found in enumerate(shown[:9], 1)}
    marks = [ranks.get(found.move_index, "") for found in drawn]
    if drawn:
        whose = "as each player saw it" if len({found.position.seat for found in drawn}) > 1 else "turn by turn"
        console.print(f"{_name(names, seat)}: the chance of winning, {whose}", style="bold")
        for line in chart(chances, [found.position.deal_number for found in drawn], marks, console.width):
            console.print(line, no_wrap=True)
        if any(marks):
            console.print("Each digit under the chart is one of the mistakes above.", style="dim")
