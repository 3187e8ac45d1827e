"""Checks `win_probability` against the results of self-play, and draws the plot. It needs matplotlib."""

import argparse
import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cardtable.ai.bots import DEFAULT_BOT, advise, budget_of
from cardtable.ai.games import GAME_AIS
from cardtable.ai.search.stop import Stop
from cardtable.engine import Match, Rules
from cardtable.engine.games import NAMED_RULES, preset_of

_FIRST_SEED = 2**42  # decks that no tuning has used
_STAND_IN = "level7"


class Claim(NamedTuple):
    chance: float
    won: bool


class Decile(NamedTuple):
    """In percent."""

    claimed: float
    won: float
    error: float
    """The standard error of `won`, over matches."""


def _claims(rules: Rules, iterations: int, one_in: int, number: int) -> list[Claim]:
    """Each chance that `hard` gave itself in one match, and whether it went on to win."""
    match, luck, said = Match(rules, seed=_FIRST_SEED + number), random.Random(number), []
    while (seat := match.to_move) is not None:
        position, budget, seed = match.position(seat), budget_of(iterations, None), luck.getrandbits(64)
        bot = _STAND_IN if seed % one_in else DEFAULT_BOT
        best = advise(position, bot, budget, seed, Stop(), trusted=True).suggestions[0]
        if bot == DEFAULT_BOT:
            said.append((best.win_probability or 0, seat))
        match.play(best.move)
    return [Claim(chance, bool(match.result and seat in match.result.winners)) for chance, seat in said]


def deciles(rules: Rules, matches: int, iterations: int, one_in: int) -> list[Decile]:
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
        played = list(pool.map(partial(_claims, rules, iterations, one_in), range(matches), chunksize=10))
    rows = []
    for tenth in range(10):
        by_match = [[claim for claim in claims if min(int(10 * claim.chance), 9) == tenth] for claims in played]
        if count := sum(map(len, by_match)):
            claimed = sum(claim.chance for claims in by_match for claim in claims) / count
            won = sum(claim.won for claims in by_match for claim in claims) / count
            error = sum(sum(claim.won - won for claim in claims) ** 2 for claims in by_match) ** 0.5 / count
            rows.append(Decile(100 * claimed, 100 * won, 100 * error))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cardtable.ai.training.calibration", description=__doc__)
    parser.add_argument("plot", type=Path, help="the picture to write")
    parser.add_argument("--matches", type=int, default=2000, help="of each game and preset (default: %(default)s)")
    parser.add_argument("--iterations", type=int, default=100, help="for each move (default: %(default)s)")
    parser.add_argument("--one-in", type=int, default=1, metavar="N", help=f"moves, with the rest left to {_STAND_IN}")
    parser.add_argument("--preset", choices=NAMED_RULES, action="append", help="only this one; it may be given again")
    arguments = parser.parse_args()
    if min(arguments.matches, arguments.iterations, arguments.one_in) < 1:
        parser.error("--matches, --iterations and --one-in must be at least 1")
    try:
        from matplotlib.figure import Figure
    except ImportError:
        parser.error("this needs matplotlib, which is cardtable's `plot` extra")

    named = arguments.preset or dict.fromkeys(map(preset_of, NAMED_RULES.values()))
    presets = {name: NAMED_RULES[name] for name in named if GAME_AIS[NAMED_RULES[name].game].learned}
    figure = Figure(figsize=(3 * len(presets), 3.4), layout="constrained")
    for (name, rules), axes in zip(
        presets.items(), figure.subplots(1, len(presets), sharey=True, squeeze=False)[0], strict=True
    ):
        rows = deciles(rules, arguments.matches, arguments.iterations, arguments.one_in)
        print(f"{name}: won less claimed, by decile:", *(f"{row.won - row.claimed:+.1f}" for row in rows), flush=True)
        claimed, won, errors = zip(*rows, strict=True)
        axes.fill_between((0, 100), (-3, 97), (3, 103), color="0.9", label="within 3 points")
        axes.errorbar(claimed, won, [1.96 * error for error in errors], fmt="o", markersize=4, label="95% interval")
        axes.set(title=name, xlabel="win_probability, %", xlim=(0, 100), ylim=(0, 100))
    figure.axes[0].set_ylabel("matches won, %")
    figure.axes[0].legend(frameon=False)
    figure.savefig(arguments.plot, dpi=100)


if __name__ == "__main__":
    main()
