"""What the moves of every game have in common. `str(move)` is a move's notation."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

from cardtable.engine.cards import ALL_CARDS, CARD_ORDER, Cards, parse_card, tidy
from cardtable.engine.errors import NotationError

_KINDS: dict[str, type["Move"]] = {}
_WORD = re.compile("[A-Z]{3}")


class Move:
    """The base of the kinds of move. A game's own kind is a frozen dataclass that names its `words`."""

    __slots__ = ()
    words: ClassVar[tuple[str, ...]] = ()
    """Its notation is one of these, and may go on after a colon."""

    def __init_subclass__(cls) -> None:
        _KINDS.update(dict.fromkeys(cls.words, cls))

    def __str__(self) -> str:
        return self.words[0]

    @classmethod
    def read(cls, word: str, rest: str) -> "Move":
        """From its notation. `rest` is what follows the colon, as it was typed."""
        return UnknownMove(f"{word}:{tidy(rest)}") if rest else cls()

    def seen_by(self, mover: int, seat: int | None) -> Self:
        """As `seat` sees `mover` make it, or as a spectator does if `seat` is None."""
        return self


@dataclass(frozen=True, slots=True, init=False)
class Play(Move):
    """Play a card. In a fishing game it takes the table cards in `capture`, given in any order."""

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


@dataclass(frozen=True, slots=True)
class UnknownMove(Move):
    """A word that is no game's. The game that is asked to play it refuses it, and says which moves it has."""

    text: str

    def __str__(self) -> str:
        return self.text


def parse_move(text: str) -> Move:
    """Read the notation of any game."""
    is_word = _WORD.match(tidy(text))
    head, colon, rest = text.partition(":")
    if not is_word:
        return Play(head, rest.split("+") if colon else ())
    word = tidy(head).lower()
    if word not in _KINDS or (colon and not tidy(rest)):
        return UnknownMove(word + colon + tidy(rest))
    return _KINDS[word].read(word, rest)
