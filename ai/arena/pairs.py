"""Playing pairs of matches: the same decks twice, with the seats swapped."""

import multiprocessing
import random
import signal
import time
import traceback
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cardtable.ai.advice import BotError
from cardtable.ai.arena.entrants import player_for
from cardtable.ai.arena.other_install import TimedMove
from cardtable.ai.game import read_model
from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.nn.weights import WeightsError
from cardtable.ai.scorecard import luck_of_match
from cardtable.engine import EngineError, Match, Move, Rules, parse_move

_PAIRS_FOR_A_SEED = 2**32


@dataclass(frozen=True, slots=True)
class Contest:
    rules: Rules
    players: int
    entrants: tuple[str, str]
    seed: int
    judge: Path | None = None
    """Weights, by which the luck of the cards is taken out of each score, for a close contest."""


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
    for entrant in contest.entrants:  # so that reading weights is not timed as a move
        player_for(entrant, contest.rules.game)
    if learned := GAME_AIS[contest.rules.game].learned:
        with suppress(OSError, WeightsError):  # the entrants may have weights of their own
            learned.model(contest.rules, contest.players)
    rng = random.Random(f"bots {contest.seed} {number}")
    for swap in (0, 1):
        match = Match(contest.rules, contest.players, seed=contest.seed * _PAIRS_FOR_A_SEED + number)
        start, made = match.copy(), []
        while (seat := match.to_move) is not None:
            turn = (seat + swap) % 2
            move, spent = _move(match, seat, contest.entrants[turn], rng.getrandbits(64))
            made.append(move)
            seconds[turn] += spent
            moves[turn] += 1
        winners = match.result.winners if match.result else ()
        score += sum(seat % 2 == swap for seat in winners) / len(winners) if winners else 0.5
        if contest.judge:
            judge = read_model(learned_ai(contest.rules.game).features, contest.judge)
            score -= sum(luck_of_match(_replay(start, made), rng.getrandbits(64), judge)[swap::2])
    return Pair(min(max(score / 2, 0), 1), tuple(seconds), tuple(moves))


def _replay(match: Match, moves: list[Move]) -> Iterator[tuple[Match, Move]]:
    for move in moves:
        yield match, move
        match.play(move)


def _move(match: Match, seat: int, entrant: str, seed: int) -> tuple[Move, float]:
    """Makes it, and says what CPU time it took."""
    position, began = match.position(seat), time.process_time()
    try:
        move = player_for(entrant, match.rules.game)(position, seed)
    except BotError:
        raise
    except (Exception, SystemExit):
        raise BotError(f"{entrant} failed:\n{traceback.format_exc()}") from None
    move, seconds = move if isinstance(move, TimedMove) else (move, time.process_time() - began)
    try:
        move = parse_move(move) if isinstance(move, str) else move
        match.play(move)
    except EngineError as error:
        raise BotError(f"{entrant} made a move that is not legal: {error}") from None
    return move, seconds
