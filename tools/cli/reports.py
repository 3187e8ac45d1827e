"""`cardtable reports`: compares or merges the JSON reports of `cardtable load`."""

import argparse
import json
from pathlib import Path

from cardtable.tools.cli import load_output
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.text import printable
from cardtable.tools.load import comparison
from cardtable.tools.load.runs import LoadError

_UNUSABLE = 2  # the exit status for reports that cannot be judged, as against a run that fails


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    compare = actions.add_parser("compare", help="fail if a run is worse than an earlier one", allow_abbrev=False)
    compare.add_argument("before", type=Path, metavar="BEFORE")
    compare.add_argument("after", type=Path, metavar="AFTER")
    compare.add_argument(
        "--tolerance", type=load_output.amount, default=10, metavar="PERCENT", help="of each figure (default: 10)"
    )
    compare.set_defaults(action=_compare)
    merge = actions.add_parser("merge", help="add up generators that ran together", allow_abbrev=False)
    merge.add_argument("reports", type=Path, nargs="+", metavar="REPORT")
    load_output.add_arguments(merge)
    merge.set_defaults(action=_merge)


def run(arguments: argparse.Namespace) -> None:
    try:
        arguments.action(arguments)
    except LoadError as error:
        raise CommandError(printable(str(error)), _UNUSABLE) from None


def _read(path: Path) -> comparison.Report:
    """It is tried against itself, so that a damaged one is named here."""
    try:
        found: comparison.Report = json.loads(path.read_bytes())
        list(comparison.changes(found, found, 0))
        if "results" in found and "ramp" not in found:
            comparison.merged([found])
    except OSError as error:
        raise CommandError(f"cannot read {printable(str(path))}: {error.strerror}", _UNUSABLE) from None
    except Exception as error:  # the histograms' library has no base class for its own
        problem = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise CommandError(
            printable(f"{path} is not a --json report of cardtable load: {problem}"), _UNUSABLE
        ) from None
    return found


def _compare(arguments: argparse.Namespace) -> None:
    changes = list(comparison.changes(_read(arguments.before), _read(arguments.after), arguments.tolerance / 100))
    print(f"{'':<22}{'before':>12}{'after':>12}{'change':>9}")
    for measure, before, after, is_worse in changes:
        change = f"{after / before - 1:+.0%}" if before else ""
        figures = "".join(f"{round(figure, 1):>12,}" for figure in (before, after))
        print(f"{measure:<22}{figures}{change:>9}{'  worse' * is_worse}")
    if worse := [change.measure for change in changes if change.is_worse]:
        raise CommandError(f"the second run is worse in: {', '.join(worse)}")


def _merge(arguments: argparse.Namespace) -> None:
    load_output.check_files(arguments)
    load_output.finish(*comparison.merged([_read(path) for path in arguments.reports]), arguments)
