"""Cards, moves and names as coloured text. Nothing from a user or a server is ever read as markup."""

import io
import re
import sys
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from cardtable.engine import Rules
from cardtable.engine.effects import counted
from cardtable.v1.analysis_service_pb2 import Reason
from cardtable.v1.match_pb2 import State

SUIT_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_CARD = re.compile(r"\b([2-9TJQKA])([CDHS])\b")


def plain_console() -> Console:
    """It reads nothing as markup, and prints what it can where the encoding has no suit symbols."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    return Console(highlight=False, markup=False, emoji=False)


def printable(text: str) -> str:
    """With control characters spelt out, so that they cannot drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def with_cards(words: str) -> Text:
    """`words`, with each card in it drawn as one."""
    text, (before, *parts) = Text(), _CARD.split(printable(words))
    text.append(before)
    for rank, suit, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        style = f"bold {'red' if suit in 'DH' else 'black'} on bright_white"
        text.append(rank.replace("T", "10") + SUIT_SYMBOLS[suit], style)
        text.append(after)
    return text


def cards(held: Iterable[str]) -> Text:
    return with_cards(" ".join(held) or "none")


def row(label: str, *parts: str | Text) -> Text:
    return Text.assemble((f"{label:<8} ", "dim"), *parts)


def player(state: State, seat: int) -> str:
    if seat == state.position.seat:
        return "You"
    return printable(state.seats[seat].name) or f"Seat {seat}"


def side(state: State, number: int) -> str:
    return " and ".join(player(state, seat.seat) for seat in state.seats if seat.side == number)


def because(reasons: Iterable[Reason]) -> Text:
    return with_cards("; ".join(reason.text for reason in reasons))


def match_length(rules: Rules) -> str:
    return f"for {counted(rules.deals, 'deal')}" if rules.deals else f"to {rules.target}"
