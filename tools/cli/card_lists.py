"""Lists of cards as people write them, in flags, in files and at a prompt."""

import argparse
import re

from cardtable.engine import NotationError, parse_card
from cardtable.engine.cards import RANK_NAMES, SUIT_NAMES, tidy, with_usual_rank

_RANK = "(?:10|[2-9tjqkaxobvu])"
_SUIT = "[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?"
_CARD = re.compile(rf"(?i)(?:{_RANK}\s*|d\s*(?!d\b)|d){_SUIT}(?![a-z0-9])|[^\s,;]+")
_RUN_TOGETHER = re.compile(rf"(?i)\b({_RANK}{_SUIT})(?=(?:{_RANK}{_SUIT})+(?!\w))")
_SPACED_D = re.compile(rf"(?i){_RANK}\s+d")
_RANKS = {name: rank for rank, name in RANK_NAMES.items()}
_RANK_IN_WORDS = re.compile(rf"(?ai)\b(?:{'|'.join(_RANKS)})\b")
_SUIT_IN_WORDS = re.compile(r"(?ai)\s*\b(?:of )?(?=club|diamond|heart|spade)(.)(?:lub|iamond|eart|pade)s?\b")
_SUITS_BY_WORD = {word: suit for suit, name in SUIT_NAMES.items() for word in (suit, name.upper(), name[:-1].upper())}
_SUITS_BY_WORD |= {"ACORNS": "C", "BELLS": "D", "LEAVES": "S"}


class OneCardOrTwo(NotationError):
    """D is a suit, and in some countries the queen."""


def split_cards(text: str) -> list[str]:
    """Anything that is not a card is kept, for the server to name."""
    text = _SUIT_IN_WORDS.sub(r"\1", _RANK_IN_WORDS.sub(lambda word: _RANKS[word[0].lower()], text))
    while (apart := _RUN_TOGETHER.sub(r"\1 ", text[:1000]) + text[1000:]) != text:
        text = apart
    return _CARD.findall(text)


def read_cards(text: str, *, suits_matter: bool = False) -> list[str]:
    """A rank with no suit stays as it is, for the game to complete or refuse. Raises NotationError."""
    words = split_cards(text)
    if not suits_matter:
        words = _with_queens_apart(words)
    return [rank if (rank := with_usual_rank(word)) in RANK_NAMES else parse_card(word) for word in words]


def _with_queens_apart(words: list[str]) -> list[str]:
    """`K D` is the king of diamonds where the other cards have suits, and a king and a queen where they have none."""
    others = [word for word in words if not _SPACED_D.fullmatch(word)]
    bare = [word for word in others if with_usual_rank(word) in RANK_NAMES]
    suits_are_given = any(with_usual_rank(word)[:1] not in "T2" for word in others)  # those two's may be for points
    if suits_are_given and not bare:
        return words
    for word in filter(_SPACED_D.fullmatch, words):
        rank = word.split()[0].upper()
        suits_are_spaced = any(len(other.split()) > 1 for other in others)
        if not bare or suits_are_spaced or with_usual_rank(rank) == "T":  # a ten's suit may be given for its points
            raise OneCardOrTwo(
                f"{rank} D could be one card or two: write {rank}D for a diamond, or {rank} Q for a queen"
            )
    return [part for word in words for part in (word.split() if _SPACED_D.fullmatch(word) else [word])]


def card_list(text: str, *, suits_matter: bool = False) -> list[str]:
    try:
        return read_cards(text, suits_matter=suits_matter)
    except NotationError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def whole_cards(text: str) -> list[str]:
    """For a flag of a game in which every card needs its suit."""
    return card_list(text, suits_matter=True)


def suit_named(text: str) -> str | None:
    return _SUITS_BY_WORD.get(tidy(text[:20]))
