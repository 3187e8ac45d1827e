"""Checks `win_probability` against the results of self-play, and draws the plot. It needs matplotlib."""

import argparse
import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from cardtable.ai import suggest
from cardtable.engine import Match
from cardtable.engine.games import GAMES

_FIRST_SEED = 2**42  # decks that no tuning has used


def _claims(game: str, iterations: int, number: int) -> list[tuple[float, bool]]:
    """Each chance that `hard` gave itself in one match, and whether it went on to win."""
    match, luck, said = Match(GAMES[game].rules(), seed=_FIRST_SEED + number), random.Random(number), []
    while (seat := match.to_move) is not None:
        best = suggest(match.position(seat), iterations=iterations, seed=luck.getrandbits(64)).suggestions[0]
        said.append((best.win_probability or 0, seat))
        match.play(best.move)
    return [(chance, bool(match.result and seat in match.result.winners)) for chance, seat in said]


def deciles(game: str, matches: int, iterations: int) -> list[tuple[float, float, float]]:
    """For each tenth of the scale: the mean claim, the share won, and its standard error over matches."""
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
        played = list(pool.map(partial(_claims, game, iterations), range(matches), chunksize=10))
    rows = []
    for tenth in range(10):
        by_match = [[claim for claim in claims if min(int(10 * claim[0]), 9) == tenth] for claims in played]
        if count := sum(map(len, by_match)):
            said, won = (sum(claim[i] for claims in by_match for claim in claims) / count for i in (0, 1))
            error = sum(sum(claim[1] - won for claim in claims) ** 2 for claims in by_match) ** 0.5 / count
            rows.append((said, won, error))
    return rows


def main() -> None:
    from matplotlib.figure import Figure

    parser = argparse.ArgumentParser(prog="python -m cardtable.ai.training.calibration", description=__doc__)
    parser.add_argument("plot", type=Path, help="the picture to write")
    parser.add_argument("--matches", type=int, default=1000, help="of each game (default: %(default)s)")
    parser.add_argument("--iterations", type=int, default=100, help="for each move (default: %(default)s)")
    arguments = parser.parse_args()
    figure = Figure(figsize=(8, 4), layout="constrained")
    for game, axes in zip(GAMES, figure.subplots(1, len(GAMES), sharey=True), strict=True):
        rows = deciles(game, arguments.matches, arguments.iterations)
        said, won, errors = ([100 * row[i] for row in rows] for i in range(3))
        print(f"{game}: won less claimed, by decile:", *(f"{w - s:+.1f}" for s, w in zip(said, won, strict=True)))
        axes.fill_between((0, 100), (-5, 95), (5, 105), color="0.9", label="within 5 points")
        axes.errorbar(said, won, [1.96 * error for error in errors], fmt="o", markersize=4, label="95% interval")
        axes.set(title=game.capitalize(), xlabel="win_probability, %", xlim=(0, 100), ylim=(0, 100))
    figure.axes[0].set_ylabel("matches won, %")
    figure.axes[0].legend(frameon=False)
    figure.savefig(arguments.plot, dpi=100)


if __name__ == "__main__":
    main()
