"""What stands in for the cards that a seat has not seen, in Tabinet."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cardtable.engine.cards import Cards
from cardtable.engine.errors import PositionError
from cardtable.engine.events import Event
from cardtable.engine.moves import Move, Play
from cardtable.engine.stand_ins import Layout, Sight, StandIns
from cardtable.engine.tabinet.events import TableDealt
from cardtable.engine.tabinet.moves import Refuse
from cardtable.engine.tabinet.position import TabinetPosition, unseen_in
from cardtable.engine.tabinet.values import captures_with


class TabinetStandIns(StandIns):
    position: TabinetPosition

    def unseen(self) -> Iterable[str]:
        return unseen_in(self.position)

    def sight_in(self, event: Event, dealt: int) -> Sight | None:
        if isinstance(event, TableDealt):
            return Sight("table", None, event.cards, range(dealt, dealt + len(event.cards)))
        return None

    def bottom(self) -> Cards:
        return self.position.stock_bottom

    def lay_out(self, move: Move, seen: Sequence[Sight]) -> Layout:
        """A table that deals in packets brings the refused cards to other hands of the last round than the rules do."""
        try:
            return super().lay_out(move, seen)
        except PositionError:
            position = self.position
            if position.stock_size > (position.players * len(seen[0].cards) if seen else 0):
                raise
            anywhere = replace(position, known_cards=((),) * position.players, stock_bottom=())
            return StandIns.lay_out(TabinetStandIns(anywhere, self.state), move, seen)

    def conceivable_moves(self) -> Iterable[Move]:
        return [*super().conceivable_moves(), Refuse()]

    def variations(self, move: Move) -> Iterable[Move]:
        if not isinstance(move, Play):
            return ()
        return (Play(move.card, capture) for capture in captures_with(move.card, self.position.table))
