"""The kinds of move. `str(move)` is its notation."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cardtable.engine.cards import ALL_CARDS, CARD_ORDER, Cards, parse_card, tidy
from cardtable.engine.errors import NotationError


@dataclass(frozen=True, slots=True, init=False)
class Play:
    """Play a card. In Tabinet it takes the table cards in `capture`, given in any order."""

    card: str
    capture: Cards

    def __init__(self, card: str, capture: Iterable[str] = ()) -> None:
        taken = list(capture)
        if len(taken) >= len(ALL_CARDS):
            raise NotationError(f"a capture has at most {len(ALL_CARDS) - 1} cards, not {len(taken)}")
        taken = sorted(map(parse_card, taken), key=CARD_ORDER.__getitem__)
        if len(set(taken)) < len(taken):
            twice = next(card for card in taken if taken.count(card) > 1)
            raise NotationError(f"the capture names {twice} twice")
        object.__setattr__(self, "card", parse_card(card))
        object.__setattr__(self, "capture", tuple(taken))

    def __str__(self) -> str:
        return f"{self.card}:{'+'.join(self.capture)}" if self.capture else self.card

    def __repr__(self) -> str:
        return f"Play({self.card!r}, {self.capture!r})" if self.capture else f"Play({self.card!r})"


@dataclass(frozen=True, slots=True, init=False)
class Declare:
    """Declare a meld, named as in the rule book: `marriage:H`, `run`."""

    meld: str

    def __init__(self, meld: str) -> None:
        name, colon, which = tidy(meld).partition(":")
        object.__setattr__(self, "meld", name.lower() + colon + which)

    def __str__(self) -> str:
        return self.meld


@dataclass(frozen=True, slots=True)
class Refuse:
    """Send back the four cards dealt to the table."""

    def __str__(self) -> str:
        return "refuse"


@dataclass(frozen=True, slots=True)
class Claim:
    """Announce that the side has reached the target."""

    def __str__(self) -> str:
        return "claim"


@dataclass(frozen=True, slots=True)
class Draw:
    """Declare nothing more, and start the draw, where declaring comes first."""

    def __str__(self) -> str:
        return "draw"


Move = Play | Declare | Refuse | Claim | Draw

_WORDS: dict[str, Move] = {"REFUSE": Refuse(), "CLAIM": Claim(), "DRAW": Draw()}
_WORD = re.compile("[A-Z]{3}")


def parse_move(text: str) -> Move:
    """Read notation. Any other word is taken for a meld: whether it is one is the game's to say."""
    tidied = tidy(text)
    if _WORD.match(tidied):
        return _WORDS.get(tidied) or Declare(tidied)
    card, colon, capture = text.partition(":")
    return Play(card, capture.split("+") if colon else ())
