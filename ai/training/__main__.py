"""Trains the bots' models, one after another. Run again after an interruption, it carries on."""

import argparse
import csv
import filecmp
import hashlib
import math
import os
import sys
from pathlib import Path
from typing import NamedTuple

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from cardtable.ai.games import courses, learned_ai
from cardtable.ai.nn.layout import layout_of
from cardtable.ai.nn.weights import WeightsError, write_whole
from cardtable.ai.training import require_the_extra

_SEED = 1
_CURVE_POINTS = 20  # each is a checkpoint too
_STEPS_BETWEEN_POINTS = 25
_PAIRS_FOR_A_POINT = 2000


class Job(NamedTuple):
    game: str
    model: str
    deals: int
    start: Path | None
    work: Path
    destination: Path

    def file(self, suffix: str) -> Path:
        """Named so that a run of another length, from another start or for other inputs does not take it up."""
        plan = repr((layout_of(learned_ai(self.game).features).digest, self.start and str(self.start.resolve())))
        return self.work / f"{self.model}.{self.deals}-{hashlib.sha256(plan.encode()).hexdigest()[:12]}.{suffix}"

    def would_overwrite(self) -> bool:
        """Anything but what this very run wrote before it was interrupted."""
        done = self.file("done")
        return self.destination.exists() and not (done.exists() and filecmp.cmp(done, self.destination, shallow=False))


def _train(job: Job, workers: int, bars: Progress, bar: TaskID) -> bytes:
    from cardtable.ai.training.training import CheckpointError, CurvePoint, Training

    try:
        start = job.start.read_bytes() if job.start else None
        training = Training(job.game, job.model, job.deals, _SEED, start, workers=workers)
        if job.file("checkpoint").exists():
            training.restore(job.file("checkpoint").read_bytes())
    except WeightsError as error:
        sys.exit(f"cannot start from {job.start}: {error}")
    except CheckpointError:
        sys.exit(f"{job.file('checkpoint')} is damaged: delete it to start this model again")
    bars.reset(bar, completed=training.done)
    steps = _CURVE_POINTS * _STEPS_BETWEEN_POINTS
    bars.console.print(f"{job.model} starts from {job.start or 'nothing'}", markup=False, soft_wrap=True)
    while training.done < job.deals:
        first = training.done * _CURVE_POINTS // job.deals * _STEPS_BETWEEN_POINTS
        for step in range(first, first + _STEPS_BETWEEN_POINTS):
            training.play(math.ceil(job.deals * (step + 1) / steps) - training.done)
            bars.update(bar, completed=min(training.done, job.deals))
        point = training.measure(min(job.deals // 100 + 1, _PAIRS_FOR_A_POINT))
        write_whole(job.file("checkpoint"), training.checkpoint())
        with (job.work / f"{job.model}.csv").open("w", newline="") as curve:
            csv.writer(curve).writerows([CurvePoint._fields, *training.curve])
        bars.console.print(
            f"{job.model}, {point.deals:,} deals: errors of {point.value_error:.2f} (value) and "
            f"{point.policy_error:.2f} (policy); wins {point.against_greedy:.1%} against greedy",
            highlight=False,
            soft_wrap=True,
        )
    return training.weights()


def _run(jobs: list[Job], workers: int) -> None:
    with Progress(TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()) as bars:
        for job, bar in [(job, bars.add_task(job.model, total=job.deals)) for job in jobs]:
            if not job.file("done").exists():
                write_whole(job.file("done"), _train(job, workers, bars, bar))
                job.file("checkpoint").unlink()
            write_whole(job.destination, job.file("done").read_bytes())
            bars.update(bar, completed=job.deals)


def _plan(arguments: argparse.Namespace) -> list[Job]:
    """A course that starts from another model takes the one in `--into`, or failing that the one that is shipped."""
    jobs: dict[str, Job] = {}
    for name, game in courses().items():
        if arguments.game in (None, game) and name in (arguments.model or [name]):
            learned = learned_ai(game)
            course, start = learned.courses[name], arguments.start
            if not start and (earlier := course.starts_from):
                own = arguments.into / learned.weights_path(earlier).name
                start = own if earlier in jobs or own.exists() else learned.weights_path(earlier)
            deals, destination = round(arguments.share * course.deals), arguments.into / learned.weights_path(name).name
            jobs[name] = Job(game, name, max(1, deals), start, arguments.work or arguments.into, destination)
    return list(jobs.values())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cardtable.ai.training", description=__doc__)
    add = parser.add_argument
    add("--game", choices=sorted(set(courses().values())), help="train only this game's models")
    add("--model", choices=courses(), action="append", help="train only this model; it may be given again")
    add("--share", type=float, default=1.0, help="of the usual number of deals, from 0.0001 to 100 (default: 1)")
    add("--start", type=Path, metavar="FILE", help="weights to go on from, for one model")
    add("--into", type=Path, default="cardtable-training", metavar="FOLDER", help="for weights (default: %(default)s)")
    add("--work", type=Path, metavar="FOLDER", help="for checkpoints and curves (default: --into)")
    add("--workers", type=int, default=os.cpu_count(), metavar="N", help="threads (default: one for each core)")
    arguments = parser.parse_args()
    if not 0.0001 <= arguments.share <= 100:
        parser.error("--share must be from 0.0001 to 100")
    if not 1 <= arguments.workers <= 1024:
        parser.error("--workers must be from 1 to 1024")
    if not (jobs := _plan(arguments)):
        parser.error(f"{arguments.game} has no such model")
    if arguments.start and len(jobs) > 1:
        parser.error("--start needs one --model")
    for job in jobs:
        if job.would_overwrite():
            parser.error(f"{job.destination} is there already: move it, or choose another --into")
        for other in set(job.work.glob(f"{job.model}.*.checkpoint")) - {job.file("checkpoint")}:
            parser.error(f"{other} is of a run with other settings: repeat those, delete it, or choose another --into")
    work = jobs[0].work
    try:
        require_the_extra(parser)
        for folder in (work, arguments.into):
            folder.mkdir(parents=True, exist_ok=True)
        _run(jobs, arguments.workers)
    except OSError as error:
        sys.exit(f"cannot use {error.filename or work}: {error.strerror}")
    except KeyboardInterrupt:
        sys.exit(f"Training has stopped. The same command carries on from the checkpoints in {work}.")
    for job in jobs:
        job.file("done").unlink()
        print(f"Wrote {job.destination}, and its learning curve to {work / job.model}.csv")


if __name__ == "__main__":
    main()
