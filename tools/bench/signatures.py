"""Hashes of seeded play. A change that is meant only to be faster, or only to be tidier, leaves every one as it is."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import islice

from cardtable.ai import choose_move, suggest
from cardtable.ai.bots import budget_of
from cardtable.ai.review import review_move
from cardtable.ai.search.stop import Stop
from cardtable.engine import Match, Move, Position
from cardtable.engine.games import GAMES, NAMED_TABLES
from cardtable.engine.rules import PLAYER_COUNTS

_OPENINGS = 8
_DECISIONS = 160  # of each match, which is over two deals
_DIGITS = 4


def openings(game: str) -> list[Position]:
    return [Match(GAMES[game].rules(), seed=seed).position(0) for seed in range(_OPENINGS)]


def _decisions(game: str) -> Iterator[tuple[Position, Move]]:
    """Those of `medium` in every seat: at each size of table, and under each preset."""
    tables = [(GAMES[game].rules(), players) for players in PLAYER_COUNTS if f"{game}/{players}" in NAMED_TABLES]
    tables += [(rules, rules.usual_players) for rules in GAMES[game].presets.values()]
    for rules, players in tables:
        match = Match(rules, players, seed=1)
        for seed in range(_DECISIONS):
            if match.to_move is None:
                break
            position = match.position(match.to_move)
            move = choose_move(position, "medium", seed=seed)
            yield position, move
            match.play(move)


def _plain(game: str) -> list[object]:
    advice = [suggest(position, "plain", iterations=2000, seed=1) for position in openings(game)]
    return [(str(found.move), found.visits) for each in advice for found in each.suggestions]


def _medium(game: str) -> list[object]:
    return [str(move) for _, move in _decisions(game)]


def _hard(game: str) -> list[object]:
    advice = [suggest(position, iterations=300, seed=1) for position, _ in islice(_decisions(game), 0, None, 7)]
    suggestions = (found for each in advice for found in each.suggestions)
    return [(str(found.move), found.visits, round(found.win_probability or 0, _DIGITS)) for found in suggestions]


def _review(game: str) -> list[object]:
    budget = budget_of(100, None)
    verdicts = [review_move(*decision, budget, 1, Stop()) for decision in islice(_decisions(game), 0, None, 5)]
    return [(str(found.best_move), round(found.loss, _DIGITS), found.mistake) for found in verdicts]


SIGNED: dict[str, Callable[[str], list[object]]] = {
    "plain": _plain,
    "medium": _medium,
    "hard": _hard,
    "a review": _review,
}


def signature(subject: str, game: str) -> str:
    return hashlib.sha256(repr(SIGNED[subject](game)).encode()).hexdigest()[:8]
