"""What is assumed of a Tabinet position that leaves things out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import Any

from cardtable.engine.cards import Cards, listed
from cardtable.engine.moves import Play, parse_move
from cardtable.engine.partial import Moment, PartialPosition, in_order
from cardtable.engine.position import Position, require, require_number
from cardtable.engine.tabinet.position import TabinetPosition, check_stock, hands_by_stock
from cardtable.engine.tabinet.recall import recalled
from cardtable.engine.tabinet.rules import HAND_SIZE, PACK, TABLE_SIZE, TabinetRules
from cardtable.engine.tabinet.values import points_of


class PartialTabinetPosition(PartialPosition):
    position_type = TabinetPosition
    pack = PACK
    rules: TabinetRules

    def __init__(self, rules: TabinetRules, given: Mapping[str, Any], check: Callable[[Position], object]) -> None:
        super().__init__(rules, given, check)
        require(len(self.hand) <= HAND_SIZE, f"a hand has at most {HAND_SIZE} cards, not {len(self.hand)}")
        self.given = {"stock_bottom": (), "dealt_out": (), "scoreless_deals": 0, **self.given}
        self.given["table"] = in_order(given.get("table", ()))
        self.check_lengths("side", "tablas")
        require_number("last_capturer", given.get("last_capturer", 0), 0, self.sides - 1)
        seats = [(self.seat - step) % self.players for step in range(1, self.players + 1)]
        self._dealt_in = [seat for seat in seats if seat % self.sides not in self.given["dealt_out"]]  # backwards
        is_playable = self.seat in self._dealt_in and len(self._dealt_in) > 1
        require(is_playable, "dealt_out leaves the seat to move with nobody to play")
        self._plays = [move for move in map(parse_move, self.given["history"]) if isinstance(move, Play)]
        if self._plays:
            sides = [seat % self.sides for seat in islice(cycle(self._dealt_in), len(self._plays))]
            self.given |= recalled(rules, self.given, self._plays, sides[::-1])
            if self.given["table"] and not given.get("table"):
                self.notes.append(f"the table has only {listed(self.given['table'])}, from the history")
                if any(self.given["tablas"]) and "tablas" not in given:
                    self.notes.append(f"so tablas of {' and '.join(map(str, self.given['tablas']))}")
        self.given.setdefault("tablas", (0,) * self.sides)

    def in_play(self) -> Cards:
        return tuple(self.given["table"])

    def places(self) -> dict[str, Sequence[str]]:
        known, bottom = self.others_cards(self.given["known_cards"]), self.given["stock_bottom"]
        return {"hand": self.hand, "table": self.in_play(), "known_cards": known, "stock_bottom": bottom}

    def played(self) -> Iterable[str]:
        return {card for play in self._plays for card in (play.card, *play.capture)}

    def moments(self) -> Iterator[Moment]:
        dealt_in = self._dealt_in
        least = [2 * max(n, side == self.given.get("last_capturer")) for side, n in enumerate(self.given["tablas"])]
        check_stock(self.given.get("stock_size", 0), len(dealt_in))
        for stock in self.choices("stock_size", hands_by_stock(len(dealt_in))):
            for dealer in self.choices("dealer", dealt_in):
                place = {seat: (seat - dealer - 1) % self.players for seat in dealt_in}
                sizes = tuple(
                    len(self.hand) - (place[seat] < place[self.seat]) if seat in place else 0
                    for seat in range(self.players)
                )
                if self._fits_history(moment := Moment(dealer, stock, self.given.get("hand_sizes", sizes), least)):
                    yield moment

    def _fits_history(self, moment: Moment) -> bool:
        """A history may be only the latest plays. If it is all of them, it and the table account for every card."""
        made = len(PACK) - TABLE_SIZE - moment.stock_size - sum(moment.hand_sizes)
        if not self._plays or made != len(self._plays):
            return made >= len(self._plays) or not self._plays
        first_table = len({*self.played(), *self.in_play()}) - made
        require(
            first_table == TABLE_SIZE or "stock_size" not in self.given,
            f"history is whole, and with table it names {first_table} of the {TABLE_SIZE} cards dealt to the table",
        )
        return first_table == TABLE_SIZE

    def pile_step(self, size: int) -> int:
        return 1 if size else 2

    def points(self, card: str) -> int:
        return points_of(card, self.rules)

    def bonus(self, side: int) -> int:
        return int(self.given["tablas"][side])

    def sides_dealt_in(self) -> list[int]:
        return [side for side in range(self.sides) if side not in self.given["dealt_out"]]

    def highest_total(self, side: int) -> int | None:
        return self.rules.target - 1 if self.rules.burns and side not in self.given["out"] else None

    def finish(self, fields: dict[str, Any], notes: list[str]) -> None:
        if "refusals_left" not in fields:
            fields["refusals_left"] = 0
            if not fields["table"]:  # on the wire, an empty table and one that was left out are the same
                notes.append("the table is empty")
            if self.rules.refusals and not any(fields["piles"]) and min(fields["hand_sizes"]) == HAND_SIZE:
                notes.append("no refusal")
        if "last_capturer" not in fields:
            before = [(self.seat - step) % self.players % self.sides for step in range(1, self.players + 1)]
            fields["last_capturer"] = next((side for side in before if fields["piles"][side]), None)
            if sum(map(bool, fields["piles"])) > 1:
                notes.append(f"the last capture by side {fields['last_capturer']}")
