"""Moves as people type them at a prompt."""

import contextlib
import io
import re
import sys
from collections.abc import Sequence

from cardtable.engine import NotationError, Play, Rules
from cardtable.engine.cards import RANK_NAMES
from cardtable.tools.cli.card_lists import OneCardOrTwo, read_cards
from cardtable.tools.cli.games import GAME_CLIS
from cardtable.v1.move_pb2 import Move
from cardtable.v1.position_pb2 import Position

_MOST_READINGS = 24


def prepare_input() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 - gives `input` line editing


def typed_line(prompt: str) -> str:
    try:
        return input(prompt).strip().lower()
    except EOFError:
        return "quit"


def card_in(move: Move) -> str:
    return move.play.card or move.give.card or move.bury.card


def readings(typed: str, moves: Sequence[Move], position: Position, rules: Rules) -> list[str]:
    """The notation of each different move that it could be, with `moves` on offer. The rules have yet to judge them.

    Besides notation, this takes the game's own words, and cards or bare ranks with anything between them.
    Raises NotationError for a rank that is not there.
    """
    game, typed = GAME_CLIS[rules.game], re.sub(r"^(?:meld|declare|play)\s+", "", typed)
    in_own_words = game.notation(typed, position)
    if in_own_words != typed or any(typed == move.notation for move in moves):
        return [in_own_words]
    if of_that_kind := [
        move.notation for move in moves if move.HasField("declare") and move.notation.startswith(f"{typed}:")
    ]:
        return of_that_kind
    try:
        first, *taken = read_cards(re.sub(r"[:+]|\btakes?\b", " ", typed), suits_matter=game.SUITS_MATTER)
    except OneCardOrTwo:
        raise
    except ValueError:
        return [typed]
    with_cards = [move for move in moves if card_in(move)]
    if not taken and first in RANK_NAMES and with_cards:
        found = [move.notation for move in with_cards if card_in(move)[0] == first]
    elif not taken:
        return [game.notation(first.lower(), position)]
    else:
        cards = [first] if first not in RANK_NAMES else [card_in(m) for m in with_cards if card_in(m)[0] == first]
        captures = _captures(sorted(taken, key=len, reverse=True), position.tabinet.table, rules)
        found = [str(Play(card, capture)) for card in dict.fromkeys(cards) for capture in captures]
    if not found:
        raise NotationError(f"no {RANK_NAMES[first[0]]} can be played now")
    return distinct(found, rules)


def distinct(notations: Sequence[str], rules: Rules) -> list[str]:
    """One of each set that differs only in suits that do not matter. The largest captures come first.

    Of very many captures it leaves out the smallest, but never a card that takes nothing.
    """
    game, found = GAME_CLIS[rules.game], dict[object, str]()
    for notation in sorted(notations, key=lambda each: (-len(each), game.likeness(each[:2], rules))):
        head, *taken = [notation] if game.SUITS_MATTER else re.split("[:+]", notation)
        found.setdefault((game.likeness(head, rules), *sorted(game.likeness(card, rules) for card in taken)), notation)
    return [each for place, each in enumerate(found.values()) if place < _MOST_READINGS or ":" not in each]


def _captures(wanted: Sequence[str], table: Sequence[str], rules: Rules) -> list[tuple[str, ...]]:
    """Each different way to find these cards and ranks on the table. The whole cards come first in `wanted`."""
    ways: list[tuple[str, ...]] = [()]
    likeness = GAME_CLIS[rules.game].likeness
    for word in wanted:
        fitting = [card for card in table if card[0] == word] if word in RANK_NAMES else [word]
        longer = ((*way, card) for way in ways for card in fitting if card not in way or card == word)
        ways = list({tuple(sorted(likeness(card, rules) for card in way)): way for way in longer}.values())
        if not ways:
            raise NotationError(f"the table has no {'other ' * bool(fitting)}{RANK_NAMES[word]}")
    return ways
