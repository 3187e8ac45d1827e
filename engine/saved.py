"""The saved form of a match: one JSON array.

    [format, game, options, players,
     [deal number, dealer, scores, sides out, scoreless deals, deck, [side out, cause, total], ...],
     this deal's moves, [[moves made before it, side that conceded, cause], ...], seed, later decks]

Every option is written. A deck is its cards run together, and moves are notation with spaces between.
Nothing here depends on how the compiled code lays out cards or moves. formats.py reads earlier forms.
"""

import json
from dataclasses import asdict, fields
from functools import lru_cache
from typing import Any, NamedTuple

from cardtable.engine import formats
from cardtable.engine.cards import Cards
from cardtable.engine.deals import DealStart, check_seed, read_deck
from cardtable.engine.errors import LoadError, NewerFormatError
from cardtable.engine.events import Exit, ExitCause
from cardtable.engine.games import GAMES
from cardtable.engine.rules import MAX_SCORE, Rules

FORMAT = 2

Concessions = tuple[tuple[int, int, ExitCause], ...]

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Saved(NamedTuple):
    rules: Rules
    players: int
    start: DealStart
    history: tuple[str, ...]
    concessions: Concessions
    seed: int | None
    decks: tuple[Cards, ...]


def encode_head(rules: Rules, players: int, start: DealStart) -> bytes:
    """The part that stays the same through a deal."""
    deal = [start.number, start.dealer, start.scores, start.out, start.scoreless_deals, "".join(start.deck)]
    exits = [[gone.side, gone.cause, gone.total] for gone in start.exits]
    return _to_json([FORMAT, rules.game, _options(rules), players, [*deal, *exits]])[:-1].encode()


def encode(
    head: bytes, history: tuple[str, ...], concessions: Concessions, seed: int | None, decks: tuple[Cards, ...]
) -> bytes:
    """Notation and cards have nothing that JSON would escape."""
    conceded = _to_json(concessions) if concessions else "[]"
    later = _to_json(["".join(deck) for deck in decks]) if decks else "[]"
    return head + f',"{" ".join(history)}",{conceded},{"null" if seed is None else seed},{later}]'.encode()


def decode(data: bytes) -> Saved:
    try:
        version, *parts = json.loads(data)
        newer = version > FORMAT or _has_unknown_rules(*parts[:2])
        if version in range(1, FORMAT + 1) and not newer:
            found = _read(*formats.with_causes(parts))
            return found._replace(rules=formats.rules_from_format_1(found.rules)) if version == 1 else found
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        # The cause is dropped because its message could quote hidden cards.
        newer = False
    if newer:
        raise NewerFormatError("the saved match has a format, game or option from a newer release")
    raise LoadError("the saved match is damaged: it cannot be read")


@lru_cache(maxsize=256)
def _options(rules: Rules) -> dict[str, object]:
    return asdict(rules)


def _has_unknown_rules(name: Any, options: Any) -> bool:
    return name not in GAMES or not options.keys() <= {field.name for field in fields(GAMES[name].rules())}


def _read(name: Any, options: Any, players: Any, deal: Any, moves: Any, conceded: Any, seed: Any, decks: Any) -> Saved:
    game = GAMES[name]
    rules = game.rules(**formats.UNWRITTEN_OPTIONS.get(name, {}) | options)
    sides, pack = rules.sides(players), game.pack(rules)
    number, dealer, scores, out, scoreless, deck, *exits = deal
    history = tuple(moves.split())
    check_seed(seed)
    start = DealStart(
        _number(number, 1, rules.last_deal or MAX_SCORE),
        _number(dealer, 0, players - 1),
        tuple(_number(score, rules.lowest_score, MAX_SCORE) for score in scores),
        tuple(sorted({_number(side, 0, sides - 1) for side in out})),
        _number(scoreless, 0, MAX_SCORE),
        _deck(pack, deck),
        tuple(
            Exit(_number(side, 0, sides - 1), ExitCause(cause), _number(total, rules.lowest_score, MAX_SCORE))
            for side, cause, total in exits
        ),
    )
    concessions = tuple(
        (_number(n, 0, len(history)), _number(side, 0, sides - 1), ExitCause(cause)) for n, side, cause in conceded
    )
    if len(start.scores) != sides or len(start.out) > sides - 2 or len(concessions) >= sides:
        raise ValueError
    if tuple(sorted(gone.side for gone in start.exits)) != start.out:
        raise ValueError
    return Saved(rules, players, start, history, concessions, seed, tuple(_deck(pack, d) for d in decks))


def _number(value: Any, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError
    return value


def _deck(pack: Cards, text: Any) -> Cards:
    return read_deck(pack, [text[i : i + 2] for i in range(0, len(text), 2)], 0)
