"""A progress bar on standard error, shown only to a person."""

import sys

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn


def progress_bar(*, beside_output: bool = False) -> Progress:
    """With `beside_output`, lines that are printed to the same terminal go above the bar."""
    console = Console(stderr=True)
    return Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=beside_output and sys.stdout.isatty(),
    )
