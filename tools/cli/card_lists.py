"""Lists of cards as people write them, in flags and in files."""

import argparse
import re

from cardtable.engine import NotationError, parse_card
from cardtable.engine.cards import RANK_NAMES, SUIT_NAMES, tidy

_CARD = re.compile(r"(?i)(?:10|[2-9tjqka])\s*[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?(?![a-z0-9])|[^\s,;]+")
_RANKS = {name: rank for rank, name in RANK_NAMES.items()}
_RANK_IN_WORDS = re.compile(rf"(?ai)\b(?:{'|'.join(_RANKS)})\b")
_SUIT_IN_WORDS = re.compile(r"(?ai)\b(?:of )?(?=club|diamond|heart|spade)(.)(?:lub|iamond|eart|pade)s?\b")
_SUITS_BY_WORD = {word: suit for suit, name in SUIT_NAMES.items() for word in (suit, name.upper(), name[:-1].upper())}
_SUITS_BY_WORD |= {"ACORNS": "C", "BELLS": "D", "LEAVES": "S"}


def split_cards(text: str) -> list[str]:
    """Anything that is not a card is kept, for the server to name."""
    return _CARD.findall(_SUIT_IN_WORDS.sub(r"\1", _RANK_IN_WORDS.sub(lambda word: _RANKS[word[0].lower()], text)))


def card_list(text: str) -> list[str]:
    """A rank with no suit stays as it is, for the game to complete or refuse."""
    try:
        return [tidy(word) if tidy(word) in RANK_NAMES else parse_card(word) for word in split_cards(text)]
    except NotationError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def suit_named(text: str) -> str | None:
    return _SUITS_BY_WORD.get(tidy(text[:20]))
