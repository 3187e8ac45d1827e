"""What a hint costs, and how good its first move and its ties are, by a search of a hundred times its budget."""

import math
import random
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

from cardtable.ai import choose_move, suggest
from cardtable.ai.bots import advice_budget
from cardtable.ai.chooser import MoveChooser
from cardtable.ai.search.constants import Goal
from cardtable.ai.search.stop import Stop
from cardtable.engine import Match, Move, Position, Rules
from cardtable.engine.games import NAMED_RULES, preset_of
from cardtable.tools.bench.harness import row

POSITIONS_IN_A_ROUND = 100
_SHARE_OF_DECISIONS = 0.1
DEEPER = 100
_WIDEST_TIE = 0.02


def decisions(rules: Rules) -> Iterator[Match]:
    """Some of the real choices in seeded matches between `medium` bots, without end."""
    for seed in count():
        match, rng = Match(rules, seed=seed), random.Random(seed)
        while (seat := match.to_move) is not None:
            move = choose_move(match.position(seat), "medium", seed=rng.getrandbits(64))
            if rng.random() < _SHARE_OF_DECISIONS and len(match.legal_moves()) > 1:
                yield match.copy()
            match.play(move)


def deep_losses(position: Position, also: Move | None = None) -> dict[Move, float]:
    """Each move's, in chances of winning."""
    usual = advice_budget("hard", position)
    budget = replace(usual, iterations=DEEPER * usual.iterations, seconds=math.inf)
    found = MoveChooser(position, 0, Stop()).by_guided_search(budget, Goal.WHOLE_BUDGET, also).suggestions
    return {each.move: (found[0].win_probability or 0) - (each.win_probability or 0) for each in found}


def measure(rounds: int) -> None:
    row("A hint's CPU and loss, against its whole budget's", "median", "mean", "loss", "±", "ties", "false")
    for name, rules in NAMED_RULES.items():
        if name == preset_of(rules):
            matches = islice(decisions(rules), rounds * POSITIONS_IN_A_ROUND)
            row(name, *_figures([match.position(match.to_move) for match in matches]))


def _figures(positions: list[Position]) -> list[str]:
    """The deep search is left out where it could change no figure."""
    costs, extra_losses, ties, false_ties = [], [], 0, 0
    for position in positions:
        began = time.thread_time()
        best, *others = suggest(position, seed=1).suggestions
        between = time.thread_time()
        whole = suggest(position, iterations=advice_budget("hard", position).iterations, seed=1).suggestions[0]
        costs.append((between - began, time.thread_time() - between))
        tied = [other.move for other in others if other.tied_with_best]
        losses = deep_losses(position) if tied or best.move != whole.move else {best.move: 0.0}
        extra_losses.append(losses[best.move] - losses[whole.move])
        ties += len(tied)
        # A move that even the deep search drops early gets a rough figure, so it is searched again in full.
        false_ties += sum(
            losses[move] > _WIDEST_TIE and deep_losses(position, move)[move] > _WIDEST_TIE for move in tied
        )
    hints, wholes = zip(*costs, strict=True)
    shares = (f"{average(hints) / average(wholes):.0%}" for average in (statistics.median, statistics.fmean))
    error = statistics.stdev(extra_losses) / math.sqrt(len(positions))
    more_loss = f"{100 * statistics.fmean(extra_losses):+.3f}", f"{196 * error:.3f}"
    return [*shares, *more_loss, str(ties), f"{false_ties / max(1, ties):.1%}"]
