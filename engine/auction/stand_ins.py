"""What stands in for the cards that a seat has not seen, in an auction game."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from cardtable.engine.auction.events import HandShown, KittyTaken, MeldsShown
from cardtable.engine.auction.moves import Bury, Give, Misdeal, NameTrump, ThrowIn
from cardtable.engine.auction.position import AuctionPosition
from cardtable.engine.auction.state import unpack_move
from cardtable.engine.auction.values import melds_in
from cardtable.engine.cards import SUITS, Cards, listed
from cardtable.engine.errors import PositionError
from cardtable.engine.events import Event
from cardtable.engine.moves import Move, Play
from cardtable.engine.position import require
from cardtable.engine.stand_ins import Layout, Sight, StandIns, take
from cardtable.engine.tricks.effects import claim_on_a_trick

_Held = dict[int, Counter[str]]
_Shown = dict[int | None, Cards]


class AuctionStandIns(StandIns):
    position: AuctionPosition

    def unseen(self) -> Iterable[str]:
        position = self.position
        placed = chain(position.hand, position.buried, *position.played, *map(self.held_by, self.others))
        return (Counter(position.rules.pack) - Counter(placed)).elements()

    def sight_in(self, event: Event, dealt: int) -> Sight | None:
        if isinstance(event, KittyTaken):
            return Sight("kitty", None, event.cards, range(len(event.cards)))
        if isinstance(event, MeldsShown | HandShown) and event.seat in self.others:
            return Sight("meld" if isinstance(event, MeldsShown) else "open_hand", event.seat, event.cards)
        return None

    def held_by(self, seat: int) -> Cards:
        position = self.position
        passed = Counter(position.given if seat ^ 2 == position.seat else ())
        passed -= Counter(chain(position.received if seat == position.bidder else (), position.played[seat]))
        return tuple((Counter(position.known_cards[seat]) | passed).elements())

    def ruled_out(self, seat: int) -> set[str]:
        return set(self.position.ruled_out[seat])

    def bottom(self) -> Cards:
        return self.position.buried

    def hinders(self, move: Move, card: str) -> object:
        """With no trick, the low cards come first, and they make the poor hand that a misdeal needs."""
        return claim_on_a_trick(card, self.position.trick, self.position.trump)

    def needs(self, move: Move, seen: Sequence[Sight]) -> Cards:
        if isinstance(move, NameTrump) and self.position.rules.marriage_needed:
            return f"K{move.suit}", f"Q{move.suit}"
        if isinstance(move, Give | Bury) and move.card and not move.seen_by(self.mover, self.position.seat).card:
            raise PositionError(f"you do not see that card: write {move.words[0]} alone")
        if isinstance(move, Give | Bury) and not move.card:
            require(isinstance(move, Bury) or self.mover ^ 2 != self.position.seat, "say which card, as in give:AS")
        return seen[0].cards if seen and isinstance(move, Misdeal) else super().needs(move, seen)

    def conceivable_moves(self) -> Iterable[Move]:
        """Those that the stand-ins happen to allow, and those that other cards would."""
        listed_now = [move for move in map(unpack_move, self.state.moves()[0]) if not hasattr(move, "card")]
        cards = self.could_hold(self.mover)
        with_cards: dict[str, Iterable[Move]] = {
            "naming": map(NameTrump, SUITS),
            "giving": map(Give, cards if self.mover ^ 2 == self.position.seat else [""]),
            "burying": [Bury()],
            "tricks": map(Play, cards),
        }
        return dict.fromkeys([*with_cards.get(self.position.phase, ()), *listed_now, ThrowIn(), Misdeal()])

    def lay_out(self, move: Move, seen: Sequence[Sight]) -> Layout:
        """The rules show every meld in a hand. So until the tricks, each hand is made to have only what was shown."""
        layout, phase = super().lay_out(move, seen), self.position.phase
        if phase in ("bidding", "tricks") or isinstance(move, Misdeal):
            return layout
        shown, held = {sight.seat: sight.cards for sight in seen}, {s: Counter(self.held_by(s)) for s in self.others}
        if isinstance(move, Give) and phase == "giving":
            return self._giving(layout, move.card, held, shown)
        if isinstance(move, Bury) and phase == "burying" and self.mover in held:
            return self._burying(layout, held, shown)
        if self.mover in held:
            held[self.mover] |= Counter(self.needs(move, ()))
        trump = move.suit if isinstance(move, NameTrump) else self.position.trump
        return layout._replace(hands=self._hands(held, shown, self.position.hand_sizes, trump))

    def _giving(self, layout: Layout, card: str, held: _Held, shown: _Shown) -> Layout:
        """The hands are made as they are to be afterwards, and then the card goes back."""
        giver, receiver, sizes = self.mover, self.mover ^ 2, list(self.position.hand_sizes)
        sizes[giver], sizes[receiver] = sizes[giver] - 1, sizes[receiver] + 1
        if card and giver in held:
            held[giver] -= Counter([card])
        hands = self._hands(held, shown, sizes, self.position.trump, passed=card)
        card = card or hands[receiver][-1]
        if giver in held:
            hands[giver] = (*hands[giver], card)
        if receiver in held:
            hands[receiver] = tuple((Counter(hands[receiver]) - Counter([card])).elements())
        return Layout(hands, layout.stock, Give(card))

    def _burying(self, layout: Layout, held: _Held, shown: _Shown) -> Layout:
        position, bidder = self.position, self.mover
        if len(position.meld_cards[bidder]) == position.hand_sizes[bidder]:
            return layout._replace(move=self._bury_melded(shown.get(bidder)))
        held[bidder] = Counter(position.meld_cards[bidder])  # it may have buried what it took from the kitty
        sizes = [size - (seat == bidder) for seat, size in enumerate(position.hand_sizes)]
        hands = self._hands(held, shown, sizes, position.trump)
        hands[bidder] = (*hands[bidder], card := hands[bidder][-1])
        return Layout(hands, layout.stock, Bury(card))

    def _hands(self, held: _Held, shown: _Shown, sizes: Sequence[int], trump: str, passed: str = "") -> list[Cards]:
        """The cards that fill up another seat's hand may be anywhere else too, which nobody sees.

        A `passed` card has gone from this seat to its partner, or the other way.
        """
        position = self.position
        pool = Counter(chain(self.unseen(), *map(self.held_by, self.others)))
        if passed and self.mover == position.seat:
            pool[passed] += 1
            held[self.mover ^ 2][passed] += 1
        elif passed:
            pool[passed] -= 1
        hands = [position.hand] * position.players
        for seat in self.others:
            take(known := held[seat] | Counter(shown.get(seat, ())), pool)
            require(known.total() <= sizes[seat], f"seat {seat} cannot hold all those, and what it is known to hold")
            hands[seat] = tuple(self._filled(list(known.elements()), sizes[seat], trump or SUITS[0]))
        return hands

    def _filled(self, hand: list[str], size: int, trump: str) -> list[str]:
        rules = self.position.rules
        melded = melds_in(hand, trump, rules)[1]
        for card in (Counter(rules.pack) - Counter(hand)).elements():
            if len(hand) < size and melds_in([*hand, card], trump, rules)[1] == melded:
                hand.append(card)
        return hand

    def _bury_melded(self, left: Cards | None) -> Move:
        """For a bidder whose every card is melded. `left` is what its meld was seen to be afterwards."""
        hand = self.position.meld_cards[self.mover]
        for place, card in enumerate(hand):
            after = melds_in(hand[:place] + hand[place + 1 :], self.position.trump, self.position.rules)[1]
            if left is None or sorted(after) == sorted(left):
                return Bury(card)
        raise PositionError(f"burying one of {listed(hand)} cannot leave that meld")
