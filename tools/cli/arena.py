"""`cardtable arena`: duplicate matches between two bots."""

import argparse
import json
import math
from contextlib import closing, suppress
from typing import Any

from cardtable.ai import BotError
from cardtable.ai.arena.entrants import NAMES
from cardtable.ai.arena.pairs import Contest, play_pairs
from cardtable.ai.arena.tally import Tally, elo
from cardtable.ai.games import learned_ai
from cardtable.engine import RulesError
from cardtable.engine.games import preset_of
from cardtable.engine.rules import PLAYER_COUNTS
from cardtable.service.server.flags import cores, whole
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.rules_flags import add_rules_arguments, read_rules
from cardtable.tools.cli.terminal.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rules_arguments(parser)
    bots = f"{', '.join(NAMES)}; with a budget, hard@5000 or hard@10ms; or your own, FILE.py:FUNCTION or FILE.weights"
    parser.add_argument("a", metavar="A", help=bots)
    parser.add_argument("b", metavar="B", help="its opponent")
    add = parser.add_argument
    add("--matches", type=whole(2, 10_000_000), default=200, metavar="N", help="played in pairs (default: 200)")
    add("--until", type=_percent, metavar="PERCENT", help="stop once A's win rate is shown to be above or below this")
    add("--no-luck", action="store_true", help="take the luck of the cards out of the scores, for a close contest")
    add("--players", type=int, choices=PLAYER_COUNTS, help="default: the usual number")
    add("--seed", type=whole(0, 2**32 - 1), default=0, metavar="N", help="chooses the decks (default: 0)")
    add("--workers", type=whole(1, 1024), metavar="N", help="processes (default: one for each core)")
    add("--json", action="store_true", help="print the result as JSON")


def _percent(text: str) -> float:
    with suppress(ValueError):
        if 1 <= (percent := float(text.removesuffix("%"))) <= 99:
            return percent / 100
    raise argparse.ArgumentTypeError("must be a percentage from 1 to 99")


def run(arguments: argparse.Namespace) -> None:
    rules = read_rules(arguments)
    players = arguments.players or rules.usual_players
    judge = learned_ai(rules.game).weights_for(rules, players) if arguments.no_luck else None
    contest = Contest(rules, players, (arguments.a, arguments.b), arguments.seed, judge)
    count, tally = (arguments.matches + 1) // 2, Tally(arguments.until)
    try:
        with (
            progress_bar() as bar,
            closing(play_pairs(contest, count, min(arguments.workers or cores(), count))) as pairs,
        ):
            task = bar.add_task("", total=2 * count)
            for pair in pairs:
                tally.add(pair)
                bar.update(task, advance=2, description=f"{arguments.a}: {_rate(tally)}")
                if tally.verdict:
                    break
    except (BotError, RulesError) as error:
        raise CommandError(str(error)) from None
    finally:
        if tally.pairs:  # an interrupted run still says what it has seen
            print(json.dumps(_figures(contest, tally)) if arguments.json else _report(contest, tally, arguments.until))


def _rate(tally: Tally) -> str:
    low, high = tally.interval
    return f"{tally.rate:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def _figures(contest: Contest, tally: Tally) -> dict[str, Any]:
    middle, low, high = (None if math.isinf(elo(rate)) else round(elo(rate)) for rate in (tally.rate, *tally.interval))
    return {
        "entrants": contest.entrants,
        "matches": 2 * len(tally.pairs),
        "win_rate": tally.rate,
        "win_rate_interval": tally.interval,
        "elo": middle,
        "elo_interval": (low, high),
        "cpu_ms_a_move": (tally.ms_a_move(0), tally.ms_a_move(1)),
        "verdict": tally.verdict,
    }


def _report(contest: Contest, tally: Tally, mark: float | None) -> str:
    (a, b), (low, high) = contest.entrants, tally.interval
    game = preset_of(contest.rules) or contest.rules.game
    lines = [
        f"{a} against {b}: {2 * len(tally.pairs)} matches of {game}, with 95% intervals",
        f"Win rate    {_rate(tally)}",
        f"Elo         {elo(tally.rate):+.0f} ({elo(low):+.0f} to {elo(high):+.0f})",
        f"CPU a move  {tally.ms_a_move(0):.2f} ms against {tally.ms_a_move(1):.2f} ms",
    ]
    if contest.judge:
        lines.append("Luck        taken out")
    if mark is not None:
        lines.append(f"Test        {tally.verdict or 'not shown to be above or below'} {100 * mark:g}%")
    return "\n".join(lines)
