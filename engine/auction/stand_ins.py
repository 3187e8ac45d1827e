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
        layout = super().lay_out(move, seen)
        is_between = self.position.phase not in ("bidding", "tricks") and not isinstance(move, Misdeal | Play)
        return self._for_melding(layout, {sight.seat: sight.cards for sight in seen}) if is_between else layout

    def _for_melding(self, layout: Layout, shown: dict[int | None, Cards]) -> Layout:
        """The rules show every meld in a hand. So each is made, as it is after the move, to have only what was shown.

        The cards that fill it up may be anywhere else too, which nobody sees.
        """
        position, move, mover = self.position, layout.move, self.mover
        trump = move.suit if isinstance(move, NameTrump) else position.trump or SUITS[0]
        receiver = mover ^ 2 if isinstance(move, Give) and position.phase == "giving" else None
        is_parting = receiver is not None or (isinstance(move, Bury) and position.phase == "burying")
        card: str = getattr(move, "card", "")
        if is_parting and receiver is None and len(position.meld_cards[mover]) == position.hand_sizes[mover]:
            return layout._replace(move=move if card else self._bury_melded(shown.get(mover)))
        held = {seat: Counter(self.held_by(seat)) for seat in self.others}
        pool = sum(held.values(), Counter(self.unseen()))
        if is_parting and card:
            for seat, change in ((mover, -1), (receiver, 1)):
                if seat in held:
                    held[seat][card] += change
                    pool[card] += change if position.seat in (mover, receiver) else 0
        elif is_parting and receiver is None and mover in held:  # it may have buried what it took from the kitty
            held[mover] = Counter(position.meld_cards[mover])
        elif mover in held:
            held[mover] |= Counter(self.needs(move, ()))
        hands = {}
        for seat in self.others:
            size = position.hand_sizes[seat] + is_parting * ((seat == receiver) - (seat == mover))
            take(known := held[seat] | Counter(shown.get(seat, ())), pool)
            require(known.total() <= size, f"seat {seat} cannot hold all those, and what it is known to hold")
            hands[seat] = self._filled(list(known.elements()), size, trump)
        if is_parting and mover in hands:
            card = card or hands[mover if receiver is None else receiver][-1]
            hands[mover].append(card)
            move = type(move)(card)  # type: ignore[call-arg]
        if receiver in hands and card:
            hands[receiver].remove(card)
        return Layout([tuple(hands.get(seat, position.hand)) for seat in range(position.players)], layout.stock, move)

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
