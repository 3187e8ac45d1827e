"""Playing pairs of matches: the same decks twice, with the seats swapped."""

import multiprocessing
import random
import signal
import time
import traceback
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial

from cardtable.ai.advice import BotError
from cardtable.ai.arena.entrants import player_for
from cardtable.ai.arena.other_install import TimedMove
from cardtable.ai.games import GAME_AIS
from cardtable.engine import EngineError, Match, Rules

_PAIRS_FOR_A_SEED = 2**32


@dataclass(frozen=True, slots=True)
class Contest:
    rules: Rules
    players: int
    entrants: tuple[str, str]
    seed: int


@dataclass(frozen=True, slots=True)
class Pair:
    score: float
    """The first entrant's share of the two matches. A draw is half."""
    seconds: tuple[float, ...]
    """By entrant: CPU time."""
    moves: tuple[int, ...]


def play_pairs(contest: Contest, count: int, workers: int) -> Generator[Pair, None, None]:
    """In the order of their decks, not as they finish, so that stopping early does not favour short matches."""
    for entrant in contest.entrants:
        player_for(entrant, contest.rules.game)
    contest.rules.sides(contest.players)
    if workers == 1:
        yield from map(partial(play_pair, contest), range(count))
        return
    with multiprocessing.get_context("spawn").Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        started = set(multiprocessing.active_children())
        pairs = pool.imap(partial(play_pair, contest), range(count))
        while count:
            try:
                yield pairs.next(timeout=1)
                count -= 1
            except multiprocessing.TimeoutError:
                if not all(worker.is_alive() for worker in started):
                    raise BotError("a process that was playing matches has died") from None


def play_pair(contest: Contest, number: int) -> Pair:
    """The entrants take alternate seats, so in partnerships each has one side."""
    seconds, moves, score = [0.0, 0.0], [0, 0], 0.0
    if learned := GAME_AIS[contest.rules.game].learned:
        learned.model(contest.rules, contest.players)  # so that reading it is not timed as a move
    luck = random.Random(f"bots {contest.seed} {number}")
    for swap in (0, 1):
        match = Match(contest.rules, contest.players, seed=contest.seed * _PAIRS_FOR_A_SEED + number)
        while (seat := match.to_move) is not None:
            turn = (seat + swap) % 2
            seconds[turn] += _move(match, seat, contest.entrants[turn], luck.getrandbits(64))
            moves[turn] += 1
        winners = match.result.winners if match.result else ()
        score += sum(seat % 2 == swap for seat in winners) / len(winners) if winners else 0.5
    return Pair(score / 2, tuple(seconds), tuple(moves))


def _move(match: Match, seat: int, entrant: str, seed: int) -> float:
    position, began = match.position(seat), time.process_time()
    try:
        move = player_for(entrant, match.rules.game)(position, seed)
    except (Exception, SystemExit):
        raise BotError(f"{entrant} failed:\n{traceback.format_exc()}") from None
    move, seconds = move if isinstance(move, TimedMove) else (move, time.process_time() - began)
    try:
        match.play(move)
    except EngineError as error:
        raise BotError(f"{entrant} made a move that is not legal: {error}") from None
    return seconds
