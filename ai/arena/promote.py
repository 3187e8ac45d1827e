"""Replaces a shipped model with new weights, if `hard` with them wins a sequential test at about the same CPU."""

import argparse
import os
import secrets
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from rich.progress import Progress

from cardtable.ai.advice import BotError
from cardtable.ai.arena.pairs import Contest, play_pairs
from cardtable.ai.arena.tally import Tally
from cardtable.ai.bots import DEFAULT_BOT
from cardtable.ai.games import courses, learned_ai
from cardtable.ai.nn.weights import WeightsError, load_model, write_whole

_MOST_CPU = 1.1  # times the opponent's, which leaves room for the noise in measuring it


def _opponent(model: str) -> str:
    """The shipped model, or for a game's first, the bot that needs none."""
    learned = learned_ai(courses()[model])
    try:
        load_model(learned.features, learned.weights_path(model).read_bytes())
    except FileNotFoundError:
        return "plain"
    except WeightsError as error:
        raise BotError(
            f"the shipped model cannot play ({error}). Name an install that can run it in CARDTABLE_OTHER_PYTHON, "
            "and add --against cardtable.ai.arena.other_install:hard"
        ) from None
    return DEFAULT_BOT


def promote(
    model: str, weights: Path, against: str | None, matches: int, seed: int, workers: int, most_cpu: float = _MOST_CPU
) -> tuple[bool, str]:
    """Whether the weights are now the shipped ones, and why."""
    learned, against = learned_ai(courses()[model]), against or _opponent(model)
    shipped, tally = learned.weights_path(model), Tally(0.5)
    with tempfile.TemporaryDirectory() as folder:
        tried = Path(shutil.copyfile(weights, Path(folder, shipped.name)))  # the original may change meanwhile
        load_model(learned.features, tried.read_bytes())
        contest = Contest(*learned.courses[model].usual_table, (f"{DEFAULT_BOT}={tried}", against), seed, tried)
        with Progress(transient=True) as bars, closing(play_pairs(contest, matches // 2, workers)) as pairs:
            bar = bars.add_task(model, total=matches)
            for pair in pairs:
                tally.add(pair)
                bars.update(bar, advance=2, description=f"{model}: {tally.rate:.1%}")
                if tally.verdict:
                    break
        own, other = tally.ms_a_move(0), tally.ms_a_move(1)
        result = (
            f"With the luck taken out, it won {tally.rate:.1%} of {2 * len(tally.pairs):,} matches against {against} "
            f"on seed {seed}, with {own:.2f} ms a move against {other:.2f}."
        )
        if tally.verdict != "above":
            return False, f"{result} That {'is weaker' if tally.verdict else 'does not show it to be stronger'}."
        if own > most_cpu * other:
            return False, f"{result} That is more CPU: lower the levels' budgets, and use --against another install."
        write_whole(shipped, tried.read_bytes())
    return True, f"{result} It has replaced {shipped}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cardtable.ai.arena.promote", description=__doc__)
    add = parser.add_argument
    add("model", choices=courses())
    add("weights", type=Path, metavar="FILE")
    add("--against", metavar="ENTRANT", help="default: hard, with the shipped model")
    add("--matches", type=int, default=40_000, help="the most to play (default: %(default)s)")
    add("--workers", type=int, default=os.cpu_count(), metavar="N", help="processes (default: one for each core)")
    arguments = parser.parse_args()
    if arguments.matches < 2 or arguments.workers < 1:
        parser.error("--matches must be at least 2, and --workers at least 1")
    try:
        seed = secrets.randbits(32)  # decks that no tuning has used
        promoted, said = promote(
            arguments.model, arguments.weights, arguments.against, arguments.matches, seed, arguments.workers
        )
    except OSError as error:
        sys.exit(f"cannot use {error.filename}: {error.strerror}")
    except (BotError, WeightsError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("The test was stopped, and nothing has been replaced.")
    if not promoted:
        sys.exit(f"{said} Nothing has been replaced.")
    print(said, "Now measure the ladder again.")


if __name__ == "__main__":
    main()
