"""Counts the blunders that a casual player would notice, over matches that begin at every score.

It judges from the engine's effects alone, and shares nothing with the card sense that is meant to prevent them.
"""

import argparse
import multiprocessing
import random
from collections import Counter
from collections.abc import Iterator

from rich.progress import track

from cardtable.ai.bots import BOTS, advise
from cardtable.ai.games import learned_ai
from cardtable.ai.levels import LEVEL_NAMES
from cardtable.ai.search.stop import Stop
from cardtable.engine import Match, Move, Position, Rules, effects_of, legal_moves, saved
from cardtable.engine.deals import DealStart, shuffled
from cardtable.engine.games import GAMES, NAMED_TABLES, USUAL_TABLES, game_of

_TABLES = [
    *(table for name, table in NAMED_TABLES.items() if name in USUAL_TABLES),
    *(NAMED_TABLES[name] for game in GAMES for name in (f"{game}/3", f"{game}/2x2") if name in NAMED_TABLES),
]
_LAST_DEAL = 16  # poor bidders can go on losing points for a hundred
_CHANCES, _BLUNDERS, _SOLVED = "chances", "blunders", "solved"


def blunders_at(position: Position) -> Iterator[tuple[str, set[Move]]]:
    """Each kind that could be made here, and could be avoided, with the moves that are of it."""
    moves = legal_moves(position)
    effects = dict(zip(moves, effects_of(position, moves), strict=True))
    if position.side_to_move in position.out:
        return
    if any(effect.wins_match for effect in effects.values()):
        kinds = {"misses a win": {move for move, effect in effects.items() if not effect.wins_match}}
    else:
        kinds = learned_ai(position.rules.game).blunders(position, effects)
    yield from ((kind, wrong) for kind, wrong in kinds.items() if 0 < len(wrong) < len(moves))


def match_at_any_score(rules: Rules, players: int, seed: int) -> Match:
    rng = random.Random(seed)
    step = 10 if rules.target % 10 == 0 else 1
    scores = tuple(rng.randrange(0, rules.target, step) for _ in range(rules.sides(players)))
    start = DealStart(2, rng.randrange(players), scores, (), 0, shuffled(game_of(rules).pack(rules), seed, 2))
    return Match.load(saved.encode(saved.encode_head(rules, players, start), (), (), seed, ()))


def count_match(job: tuple[tuple[str, ...], int]) -> Counter[tuple[str, str, str]]:
    """By kind, bot and column. The table and the bots are drawn from the seed."""
    bots, seed = job
    rng, counts = random.Random(seed), Counter[tuple[str, str, str]]()
    match = match_at_any_score(*_TABLES[seed % len(_TABLES)], seed)
    seated = rng.choices(bots, k=match.players)
    while (seat := match.to_move) is not None and match.deal_number <= _LAST_DEAL:
        position = match.position(seat)
        advice = advise(position, seated[seat], None, rng.getrandbits(64), Stop(), stop_early=True)
        match.play(move := advice.suggestions[0].move)
        for kind, wrong in blunders_at(position):
            counts[kind, seated[seat], _CHANCES] += 1
            counts[kind, seated[seat], _SOLVED if advice.exact else _BLUNDERS] += move in wrong
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cardtable.ai.arena.blunders", description=__doc__)
    parser.add_argument("--bot", choices=BOTS, action="append", help="it may be given again (default: the ten levels)")
    parser.add_argument("--matches", type=int, default=3000, help="default: 3000")
    arguments = parser.parse_args()
    bots, counts = tuple(arguments.bot or LEVEL_NAMES), Counter[tuple[str, str, str]]()
    with multiprocessing.get_context("spawn").Pool() as pool:
        jobs = [(bots, seed) for seed in range(arguments.matches)]
        for counted in track(pool.imap_unordered(count_match, jobs), "matches", len(jobs), transient=True):
            counts.update(counted)
    print(f"{'':<46}{_CHANCES:>8}" + "".join(f"{bot:>8}" for bot in bots) + f"{_SOLVED:>8}")
    for kind in sorted({kind for kind, _, _ in counts}):
        chances, solved = (sum(counts[kind, bot, column] for bot in bots) for column in (_CHANCES, _SOLVED))
        print(
            f"{kind:<46}{chances:>8}" + "".join(f"{counts[kind, bot, _BLUNDERS]:>8}" for bot in bots) + f"{solved:>8}"
        )
    print("Moves that the solver of endings chose are counted apart, in the last column.")


if __name__ == "__main__":
    main()
