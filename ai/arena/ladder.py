"""Measures the ten levels at each table, prints the ladder, and writes the ratings that the server gives out."""

import argparse
import json
import math
import multiprocessing
from itertools import pairwise
from statistics import fmean

from rich.progress import track

from cardtable.ai import choose_move
from cardtable.ai.arena.pairs import Contest, play_pair
from cardtable.ai.arena.tally import elo
from cardtable.ai.levels import LEVEL_NAMES
from cardtable.ai.nn.weights import write_whole
from cardtable.ai.ratings import GREEDYS_RATING, RATINGS_FILE
from cardtable.ai.review import review_move
from cardtable.ai.scorecard import Skill
from cardtable.ai.search.stop import Stop
from cardtable.engine import Match
from cardtable.engine.games import NAMED_RULES, NAMED_TABLES, USUAL_TABLES

_ANCHOR = "greedy"
_SEED = 3
_CONTESTS = [*pairwise(LEVEL_NAMES), *((level, _ANCHOR) for level in LEVEL_NAMES[:7])]
_SHARE_IF_DEAR = {"level8": 0.6, "level9": 0.4, "level10": 0.4}
_DECISIONS_FOR_A_PAIR = 2
_FITTING_ROUNDS = 2000

Results = dict[tuple[str, str], tuple[float, int]]
"""For two bots: the first's share of the matches, and how many pairs they played."""


def _contest(job: tuple[str, tuple[str, str], int]) -> tuple[float, int]:
    table, bots, pairs = job
    contest = Contest(*NAMED_TABLES[table], bots, _SEED)
    share = fmean(play_pair(contest, number).score for number in range(pairs))
    return head_to_head(share) if contest.players == 3 else share, pairs


def head_to_head(share: float) -> float:
    """Of three seats a bot has two, and then one. This undoes that, by Luce's model, which players' ratings follow."""
    middle = 10 * share - 5
    strength = middle + math.sqrt(middle**2 + 64 * share * (1 - share))
    return strength / (strength + 8 * (1 - share))


def _error_rate(job: tuple[str, str, int]) -> float:
    table, level, decisions = job
    skill, seed = Skill(), 0
    while skill.decisions < decisions:
        match = Match(*NAMED_TABLES[table], seed=seed)
        while match.to_move is not None:
            position, seed = match.position(match.to_move), seed + 2
            move = choose_move(position, level, seed=seed)
            if len(match.legal_moves()) > 1:
                skill.add(review_move(position, move, None, seed + 1, Stop()))
            match.play(move)
    return skill.error_rate


def fit_ratings(results: Results) -> dict[str, float]:
    """The Bradley-Terry model, by Zermelo's iteration. A drawn pair is added to each, so none is all wins."""
    strength = dict.fromkeys((bot for bots in results for bot in bots), 1.0)
    for _ in range(_FITTING_ROUNDS):
        for bot in strength:
            wins = odds = 0.0
            for (first, second), (share, pairs) in results.items():
                if bot in (first, second):
                    wins += pairs * (share if bot == first else 1 - share) + 0.5
                    odds += (pairs + 1) / (strength[first] + strength[second])
            strength[bot] = wins / odds
    return {bot: round(GREEDYS_RATING + elo(own / (own + strength[_ANCHOR]))) for bot, own in strength.items()}


def _print(table: str, results: Results, ratings: dict[str, float], rates: dict[str, float]) -> None:
    print(f"{table:<14}{'rating':>8}{'beats the level below':>24}{'beats greedy':>14}{'error rate':>12}")
    for below, level in pairwise(("", *LEVEL_NAMES)):
        step = f"{1 - results[below, level][0]:.1%}" if below else ""
        anchor = f"{results[level, _ANCHOR][0]:.1%}" if (level, _ANCHOR) in results else ""
        rate = f"{rates[level]:.2%}" if rates else ""
        print(f"{level:<14}{ratings[level]:>8}{step:>24}{anchor:>14}{rate:>12}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cardtable.ai.arena.ladder", description=__doc__)
    parser.add_argument("--preset", choices=NAMED_RULES, action="append", help="only this one; it may be given again")
    parser.add_argument(
        "--table", choices=NAMED_TABLES, action="append", metavar="NAME", help="the same, as tablic/2x2"
    )
    parser.add_argument("--matches", type=int, default=1000, help="for each contest, but the dearest (default: 1000)")
    parser.add_argument("--dear-matches", type=int, metavar="N", help="in its place, for the levels that search")
    parser.add_argument("--replace-shipped", action="store_true", help="make these the ratings that the server uses")
    arguments = parser.parse_args()
    if (pairs := arguments.matches // 2) < 1:
        parser.error("--matches must be at least 2")
    dear = pairs if arguments.dear_matches is None else max(1, arguments.dear_matches // 2)
    sizes = {level: math.ceil(dear * share) for level, share in _SHARE_IF_DEAR.items()}
    tables = [name for name in NAMED_TABLES if name.partition("/")[0] in (arguments.preset or ())]
    tables += arguments.table or ()
    with multiprocessing.get_context("spawn").Pool() as pool:
        for table in tables or NAMED_TABLES:
            played = pool.imap(_contest, [(table, bots, sizes.get(bots[1], pairs)) for bots in _CONTESTS[::-1]])
            levels = LEVEL_NAMES if table in USUAL_TABLES else ()
            reviewed = pool.imap(_error_rate, [(table, level, _DECISIONS_FOR_A_PAIR * pairs) for level in levels])
            results = dict(zip(_CONTESTS[::-1], track(played, table, len(_CONTESTS), transient=True), strict=True))
            rates = {level: round(rate, 5) for level, rate in zip(levels, reviewed, strict=True)}
            fitted = fit_ratings(results)
            rising = sorted(map(fitted.__getitem__, LEVEL_NAMES))  # chance can put close neighbours out of order
            ratings = {_ANCHOR: GREEDYS_RATING, **dict(zip(LEVEL_NAMES, rising, strict=True))}
            _print(table, results, ratings, rates)
            if arguments.replace_shipped:
                measured = json.loads(RATINGS_FILE.read_bytes())
                measured[table] = {"rating": ratings, "error_rate": rates} if rates else {"rating": ratings}
                write_whole(RATINGS_FILE, json.dumps(measured, indent=2).encode() + b"\n")


if __name__ == "__main__":
    main()
