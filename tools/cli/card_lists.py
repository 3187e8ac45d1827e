"""Lists of cards as people write them, in flags and in files."""

import argparse
import re

from cardtable.engine import NotationError, parse_card

_CARD = re.compile(r"(?i)(?:10|[2-9tjqka])\s*[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?(?![a-z0-9])|[^\s,;]+")


def split_cards(text: str) -> list[str]:
    """Anything that is not a card is kept, for the server to name."""
    return _CARD.findall(text)


def card_list(text: str) -> list[str]:
    try:
        return list(map(parse_card, split_cards(text)))
    except NotationError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
