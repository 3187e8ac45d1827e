"""What stands in for the cards that a seat has not seen, in Binoklis."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cardtable.engine.binoklis.events import Melded, TrumpTurned
from cardtable.engine.binoklis.moves import Claim, Declare, Draw
from cardtable.engine.binoklis.position import BinoklisPosition, cards_not_held, unseen_in
from cardtable.engine.binoklis.rules import MELDS, PACK
from cardtable.engine.binoklis.state import pack_move
from cardtable.engine.binoklis.values import cards_of_meld
from cardtable.engine.cards import Cards
from cardtable.engine.events import Event
from cardtable.engine.moves import Move
from cardtable.engine.position import require
from cardtable.engine.stand_ins import Sight, StandIns
from cardtable.engine.tricks.effects import claim_on_a_trick


class BinoklisStandIns(StandIns):
    position: BinoklisPosition

    def unseen(self) -> Iterable[str]:
        return unseen_in(self.position)

    def sight_in(self, event: Event, dealt: int) -> Sight | None:
        if isinstance(event, TrumpTurned):
            place = min(dealt, len(PACK) - 1)  # with no stock, it is the dealer's last card
            return Sight("trump", None, (event.card,), range(place, place + 1))
        if isinstance(event, Melded) and event.seat in self.others and len(self._ways_to_lay(event.meld)) > 1:
            return Sight("laid", event.seat, event.laid)
        return None

    def held_by(self, seat: int) -> Cards:
        return (*self._face_up(seat), *self.position.known_cards[seat])

    def ruled_out(self, seat: int) -> set[str]:
        return cards_not_held(self.position, seat)

    def bottom(self) -> Cards:
        return (self.position.trump_card,) if self.position.stock_size else ()

    def hinders(self, move: Move, card: str) -> object:
        if isinstance(move, Declare):
            return card in self._cards_of(move.meld)
        return claim_on_a_trick(card, self.position.trick, self.position.trump_card[1])

    def needs(self, move: Move, seen: Sequence[Sight]) -> Cards:
        if not isinstance(move, Declare):
            return super().needs(move, seen)
        ways = self._ways_to_lay(move.meld)
        if seen:
            require(seen[0].cards in ways, f"the card that was laid is {' or '.join(way[0] for way in ways)}")
        if not ways:  # the rules will say why, unless a card is lacking
            return self._cards_of(move.meld)
        return (*self._face_up(self.mover), *(seen[0].cards if seen else ways[0]))

    def conceivable_moves(self) -> Iterable[Move]:
        may_meld = self.position.may_declare or self.position.may_show_nine
        return [*super().conceivable_moves(), *map(Declare, MELDS if may_meld else ()), Claim(), Draw()]

    def _face_up(self, seat: int) -> Cards:
        return tuple(up.card for up in self.position.face_up[seat])

    def _cards_of(self, meld: str) -> Cards:
        return cards_of_meld(meld, self.position.trump_card[1], self.position.rules)

    def _ways_to_lay(self, meld: str) -> list[Cards]:
        """The concealed cards that it could take. There is a choice only if all of its cards lie face up already."""
        spare, ways = Counter(self._cards_of(meld)) & Counter(self.unseen()), list[Cards]()
        while True:
            trial, hand = self.state.copy(), (*self.held_by(self.mover), *spare.elements())
            trial.rearrange([hand] * self.position.players, trial.hidden_cards()[1])
            events = trial.play(pack_move(Declare(meld))) or ()
            laid = next((event.laid for event in events if isinstance(event, Melded)), ())
            if not laid or laid in ways:
                return ways
            ways.append(laid)
            spare -= Counter(laid)
