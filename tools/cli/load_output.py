"""What `cardtable load` and `cardtable reports merge` do with their figures: print, write and judge them."""

import argparse
import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.text import printable
from cardtable.tools.load import report
from cardtable.tools.load.page import page
from cardtable.tools.load.results import Results


def amount(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (amount := float(text.removesuffix("%").removesuffix("ms"))) < math.inf:
            return amount
    raise argparse.ArgumentTypeError(f"expected a number from 0 up, not {text!r}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", type=Path, metavar="FILE", help="write the figures here too")
    add("--html", type=Path, metavar="FILE", help="write a report with plots here")
    add("--max-p99", type=amount, metavar="MS", help="fail if the operations' p99 is over this")
    add("--max-errors", type=amount, metavar="PERCENT", help="fail if more than this share of calls fail")
    add("--min-moves", type=amount, metavar="N", help="fail under this many moves a second")


def check_files(arguments: argparse.Namespace) -> None:
    for path in filter(None, (arguments.json, arguments.html)):
        if path.is_dir():
            raise CommandError(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise CommandError(f"cannot write {path}: there is no folder {path.parent}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise CommandError(f"cannot write {path}: it is not permitted")


def finish(found: dict[str, Any], results: Results, arguments: argparse.Namespace) -> None:
    found["failed"] = list(_breaches(found, arguments))
    print(*map(printable, report.summary(found)), "", sep="\n")
    for name, *cells in report.latency_rows(found):
        print(f"{printable(name):<20}" + "".join(f"{cell:>10}" for cell in cells))
    _write(arguments.json, lambda: json.dumps(found, indent=1) + "\n")
    _write(arguments.html, lambda: page(found, results))
    if found["failed"]:
        raise CommandError("; ".join(found["failed"]))


def _write(path: Path | None, text: Callable[[], str]) -> None:
    try:
        if path:
            path.write_text(text(), encoding="utf-8")
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from None


def _breaches(found: dict[str, Any], arguments: argparse.Namespace) -> Iterator[str]:
    if found["moves_lost"]:
        yield f"{found['moves_lost']:,} acknowledged moves were lost"
    if found["moves_unchecked"]:
        yield f"{found['moves_unchecked']:,} acknowledged moves could not be checked"
    if "ramp" in found and not any(step["holds"] for step in found["ramp"]):
        yield f"no {'crowd' if found['people'] else 'rate'} held a p99 of {arguments.ramp:g} ms"
    if arguments.max_p99 is not None and not found["operation_ms"]["count"]:
        yield "nothing was timed, so there is no p99"
    if arguments.max_p99 is not None and (p99 := found["operation_ms"]["p99"]) > arguments.max_p99:
        yield f"p99 was {p99:g} ms, over {arguments.max_p99:g}"
    if arguments.max_errors is not None and (errors := 100 * found["error_share"]) > arguments.max_errors:
        yield f"{errors:.3g}% of calls failed, over {arguments.max_errors:g}%"
    if arguments.min_moves is not None and found["moves_a_second"] < arguments.min_moves:
        yield f"{found['moves_a_second']:,.0f} moves a second is under {arguments.min_moves:,g}"
