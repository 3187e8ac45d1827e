"""How a deal begins: its deck, and what the match carries into it."""

import hashlib
import hmac
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from cardtable.engine.cards import Cards, listed, parse_card
from cardtable.engine.errors import DeckError, NotationError, quote
from cardtable.engine.events import Exit

_KEY_BYTES = 8


@dataclass(frozen=True, slots=True)
class DealStart:
    number: int
    dealer: int
    scores: tuple[int, ...]
    out: tuple[int, ...]
    scoreless_deals: int
    """How many deals in a row, up to this one, changed no score."""
    deck: Cards
    exits: tuple[Exit, ...] = ()
    """How the sides in `out` went out."""


def read_deck(pack: Cards, cards: Iterable[str], number: int) -> Cards:
    """Deck `number` in standard spelling, if it is the pack in some order."""
    given = list(cards)
    if len(given) != len(pack):
        raise DeckError(f"deck {number} has {len(given)} cards, not {len(pack)}")
    try:
        deck = tuple(map(parse_card, given))
    except NotationError as error:
        raise DeckError(f"deck {number}: {error}") from None
    if sorted(deck) != sorted(pack):
        extra, missing = Counter(deck) - Counter(pack), Counter(pack) - Counter(deck)
        raise DeckError(f"deck {number} has too many of {listed(extra)} and lacks {listed(missing)}")
    return deck


def check_seed(seed: int | None) -> None:
    if seed is not None and (type(seed) is not int or not 0 <= seed < 2**64):
        raise DeckError(f"a seed is a whole number from 0 to 2**64 - 1, not {quote(seed)}")


def shuffled(pack: Cards, seed: int | None, number: int) -> Cards:
    """The deck for deal `number`: the pack sorted by random keys.

    A seed must deal the same cards in every release, so neither this nor a pack's order may change.
    """
    size = _KEY_BYTES * len(pack)
    if seed is None:
        noise = os.urandom(size)
    else:
        noise = hashlib.shake_256(f"cardtable deck {seed} {number}".encode()).digest(size)
    keys = [noise[start : start + _KEY_BYTES] for start in range(0, size, _KEY_BYTES)]
    return tuple([card for _, card in sorted(zip(keys, pack, strict=True))])


def fair_deck(pack: Cards, secret: bytes, cuts: Iterable[bytes], number: int) -> Cards:
    """The deck for deal `number` of a fair shuffle. Players check it by the same recipe, so that may not change."""
    joined = ",".join(cut.hex() for cut in cuts)
    keys = [hmac.digest(secret, f"{joined}:{number}:{card}".encode(), "sha256") for card in range(len(pack))]
    return tuple([card for _, card in sorted(zip(keys, sorted(pack), strict=True))])
