"""Cards are two-letter strings, rank then suit: `QS`, `TH`."""

from collections.abc import Iterable

from cardtable.engine.errors import NotationError, quote, type_name

Cards = tuple[str, ...]

RANKS = "A23456789TJQK"
SUITS = "CDHS"
RANK_NAMES = dict(
    zip(RANKS, "ace two three four five six seven eight nine ten jack queen king".split(), strict=True)  # noqa: SIM905
)
SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}

ALL_CARDS: Cards = tuple(rank + suit for rank in RANKS for suit in SUITS)
CARD_ORDER = {card: index for index, card in enumerate(ALL_CARDS)}

# The variation selectors that ask for the text or the emoji form of a suit are dropped.
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")
_LONGEST_TEXT = 1000
# The Roman ten; dama and Ober; and Bube, valet and Unter.
_OTHER_RANKS = str.maketrans("XDOBVU", "TQQJJJ")


def tidy(text: str) -> str:
    """Upper case with no spaces, letters for suit symbols, and `T` for `10`."""
    if not isinstance(text, str):
        raise NotationError(f"expected a card or a move, or its notation, not a {type_name(text)}")
    if len(text) > _LONGEST_TEXT:
        raise NotationError(f"expected text of at most {_LONGEST_TEXT} characters, not {quote(text)}")
    return "".join(text.split()).translate(_SYMBOLS).upper().replace("10", "T")


def with_usual_rank(text: str) -> str:
    """As `tidy`, with the usual letter for a first one that other countries use for a rank."""
    tidied = tidy(text)
    return tidied[:1].translate(_OTHER_RANKS) + tidied[1:]


def parse_card(text: str) -> str:
    """The standard spelling of a card: `10♥`, `th`, `XH` and ` T H ` all give `TH`."""
    card = text if type(text) is str and text in CARD_ORDER else with_usual_rank(text)
    if card not in CARD_ORDER:
        raise NotationError(f"{quote(text)} is not a card: write a rank (A 2-9 T J Q K) and a suit (C D H S), as in QS")
    return ALL_CARDS[CARD_ORDER[card]]  # one shared string for each card, however many decks are read


def listed(cards: Iterable[str]) -> str:
    """Cards as they read in a message, each face once."""
    return ", ".join(dict.fromkeys(cards))
