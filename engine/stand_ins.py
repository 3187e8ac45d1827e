"""Cards to stand in for those that a seat has not seen, so that the rules can be run on a match at a real table.

A seat's position never depends on the hidden cards. So before each move they are laid out afresh, in any way that
allows the move and brings the cards that the seat saw come.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from cardtable.engine.cards import Cards, listed
from cardtable.engine.core import State
from cardtable.engine.errors import PositionError
from cardtable.engine.events import CardsDealt, Event
from cardtable.engine.moves import Move, Play
from cardtable.engine.position import require


class Sight(NamedTuple):
    """Cards that come into a seat's view other than by being played."""

    kind: str
    seat: int | None
    """Whose they are, if anyone's."""
    cards: Cards
    places: range = range(0)
    """Where they lay in the deck or the stock, from the top. With none, they come out of the seat's hand."""


class Layout(NamedTuple):
    hands: Sequence[Cards]
    stock: Cards
    move: Move
    """With a stand-in for its card, if that was not seen."""


class StandIns:
    """For one seat's `position`. `state` is its deal, which may be copied and tried."""

    def __init__(self, position: Any, state: State) -> None:
        self.position, self.state = position, state
        self.mover: int = position.to_move
        self.others = [seat for seat in range(position.players) if seat != position.seat]

    # What a game provides.

    def unseen(self) -> Iterable[str]:
        """The cards whose place the seat does not know."""
        raise NotImplementedError

    def sight_in(self, event: Event, dealt: int) -> Sight | None:
        """For the game's own events. `dealt` cards have come off the top before it, in the same move."""
        raise NotImplementedError

    def held_by(self, seat: int) -> Cards:
        """What another seat is known to hold."""
        return tuple(self.position.known_cards[seat])

    def ruled_out(self, seat: int) -> set[str]:
        return set()

    def bottom(self) -> Cards:
        """The known cards at the end of the stock."""
        return ()

    def hinders(self, move: Move, card: str) -> Any:
        """A key that is the greater, the likelier the card in the mover's hand is to forbid the move, or change it."""
        return 0

    def needs(self, move: Move, seen: Sequence[Sight]) -> Cards:
        """What another seat must hold to make the move."""
        card = getattr(move, "card", "")
        return (card,) if card else ()

    def conceivable_moves(self) -> Iterable[Move]:
        """At least all that another seat could make."""
        return map(Play, self.could_hold(self.mover))

    def variations(self, move: Move) -> Iterable[Move]:
        """Other moves that are possible if this one is."""
        return ()

    # The work.

    def could_hold(self, seat: int) -> list[str]:
        """Each face once."""
        held, barred = self.held_by(seat), self.ruled_out(seat)
        hidden = self.unseen() if len(held) < self.position.hand_sizes[seat] else ()
        return sorted({*held, *hidden} - barred)

    def sights(self, events: Iterable[Event]) -> Iterator[tuple[int, Sight]]:
        """What these events would show the seat, each with the place of its event."""
        dealt = 0
        for index, event in enumerate(events):
            if isinstance(event, CardsDealt):
                places, dealt = range(dealt, dealt + event.count), dealt + event.count
                kind = "draw" if event.count == 1 else "hand"
                if event.seat == self.position.seat and not (kind == "draw" and event.shown):
                    yield index, Sight(kind, event.seat, event.cards, places)
            elif sight := self.sight_in(event, dealt):
                yield index, sight

    def lay_out(self, move: Move, seen: Sequence[Sight]) -> Layout:
        """Raises PositionError if the cards cannot be where the move, or what was `seen` with it, has them."""
        position, pool = self.position, Counter(self.unseen())
        hands = {position.seat: list(position.hand)} | {seat: list(self.held_by(seat)) for seat in self.others}
        if self.mover != position.seat:
            more = Counter(self.needs(move, seen)) - Counter(hands[self.mover])
            self.take_for(self.mover, more, len(hands[self.mover]), pool)
            hands[self.mover].extend(more.elements())
        stock = stacked([""] * (position.stock_size - len(self.bottom())) + list(self.bottom()), seen, pool)
        rest = iter(sorted(pool.elements(), key=partial(self.hinders, move)))
        for seat in sorted(self.others, key=lambda seat: seat != self.mover):
            hands[seat] += [next(rest) for _ in range(position.hand_sizes[seat] - len(hands[seat]))]
        by_seat = [tuple(hands[seat]) for seat in range(position.players)]
        return Layout(by_seat, tuple(card or next(rest) for card in stock), move)

    def take_for(self, seat: int, cards: Counter[str], known: int, pool: Counter[str]) -> None:
        """Out of `pool`, for a seat that is known to hold so many besides."""
        take(cards, pool)
        if barred := self.ruled_out(seat) & cards.keys():
            raise PositionError(f"seat {seat} cannot hold {listed(sorted(barred))}, by the play so far")
        if known + cards.total() > self.position.hand_sizes[seat]:
            raise PositionError(f"seat {seat} has no room for {listed(cards)} beside what it is known to hold")


def take(cards: Counter[str], pool: Counter[str]) -> None:
    if lacking := cards - pool:
        raise PositionError(f"no {listed(lacking)} is left: it has been seen somewhere else")
    pool -= cards


def stacked(cards: Sequence[str], seen: Sequence[Sight], pool: Counter[str]) -> list[str]:
    """Fills the empty places of a deck or a stock with what was `seen` to come from them, taken out of `pool`."""
    cards = list(cards)
    for sight in sorted(seen, key=lambda sight: len(sight.places)):  # a turned card may be one of a hand's
        there = Counter(filter(None, (cards[place] for place in sight.places)))
        require(there <= Counter(sight.cards), f"the {sight.kind} is known to have {listed(there)}")
        if sight.places:
            take(new := Counter(sight.cards) - there, pool)
            for place, card in zip([place for place in sight.places if not cards[place]], new.elements(), strict=True):
                cards[place] = card
    return cards
