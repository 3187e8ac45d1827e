"""The slowest cases of Tabinet, whose captures multiply as the table fills."""

import random
from collections.abc import Iterator
from functools import partial

from cardtable.ai import suggest
from cardtable.engine import Match, Play, TabinetRules
from cardtable.engine.cards import ALL_CARDS
from cardtable.engine.tabinet.values import value_on_table, value_played
from cardtable.tools.bench.timing import seconds_for

BIG_TABLE = 40
# The rule book's hard case: a king cannot take these.
HARD_CAPTURE = [*(rank + suit for rank in "A23489T" for suit in "CDHS"), "5C", "5D", "5H", "KC", "KD", "KH", "7C", "QC"]


def measure(rounds: int) -> None:
    print(f"\nTabinet with {BIG_TABLE} cards on the table, slowest case, ms")
    for name, seconds in _big_table(rounds).items():
        print(f"{name:<42}{1000 * seconds:>12.2f}")


def _big_tables(count: int) -> Iterator[Match]:
    """The first has the hard case on the table, with the king in hand."""
    rest = [card for card in ALL_CARDS if card not in (*HARD_CAPTURE, "KS")]
    decks = [[*HARD_CAPTURE, *rest[:4], "KS", *rest[4:]]]
    for seed in range(count):
        match = Match(TabinetRules(), seed=seed, decks=() if seed else decks)
        while len((position := match.position(match.to_move)).history) < BIG_TABLE - 4:
            match.play(position.hand[0])
        yield match


def _awkward_capture(card: str, table: list[str], rng: random.Random) -> Play:
    """A large set that cannot be refused on sight: no card is too high, and the sum divides by the played value."""
    value = value_played(card)
    worth = {other: value_on_table(other) for other in table}
    cards = [other for other in table if worth[other] <= value and rng.random() < 0.8]
    rng.shuffle(cards)
    while sum(map(worth.__getitem__, cards)) % value:
        cards.pop()
    return Play(card, cards)


def _big_table(rounds: int) -> dict[str, float]:
    rng = random.Random(1)
    times: dict[str, list[float]] = {"list the moves": [], "accept or refuse a capture": [], "a hard move": []}
    listing, checking, searching = times.values()
    for match in _big_tables(2 * rounds):
        position = match.position(0)
        table = sorted(set(ALL_CARDS) - set(position.hand) - set(match.position(1).hand))
        captures = [_awkward_capture(rng.choice(position.hand), table, rng) for _ in range(200)]
        captures += [Play("KS", HARD_CAPTURE)] if {*table} >= {*HARD_CAPTURE} else []
        listing.append(seconds_for(match.legal_moves))
        checking += [seconds_for(partial(match.copy().play, capture)) for capture in captures]
        searching.append(seconds_for(partial(suggest, position, "hard")))
    return {name: max(seconds) for name, seconds in times.items()}
