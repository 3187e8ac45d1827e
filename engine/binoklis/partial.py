"""What is assumed of a Binoklis position that leaves things out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from cardtable.engine.binoklis.position import BinoklisPosition
from cardtable.engine.binoklis.recall import Recall
from cardtable.engine.binoklis.rules import MELDS, PACK, BinoklisRules
from cardtable.engine.binoklis.values import points_of, points_of_meld
from cardtable.engine.cards import Cards
from cardtable.engine.moves import Play, parse_move
from cardtable.engine.partial import Moment, PartialPosition
from cardtable.engine.position import Position, require

_SHOWN = {"face_up", "known_cards"}


class PartialBinoklisPosition(PartialPosition):
    position_type = BinoklisPosition
    pack = PACK
    fields_by_seat = (*PartialPosition.fields_by_seat, "face_up")
    dealer_matters = False
    rules: BinoklisRules

    def __init__(self, rules: BinoklisRules, given: Mapping[str, Any], check: Callable[[Position], object]) -> None:
        super().__init__(rules, given, check)
        require("trump_card" in given, "the position needs trump_card, the card that was turned")
        require(given["trump_card"] in PACK, f"trump_card is {given['trump_card']}, which is not in this game's pack")
        require(len(self.hand) <= rules.hand_size, f"a hand has at most {rules.hand_size} cards, not {len(self.hand)}")
        nothing = ((),) * self.players
        self.given = {"trick": (), "face_up": nothing, "void_suits": nothing, **self.given}
        self.check_lengths("seat", "face_up", "void_suits", "ruled_out")
        played = len(self.in_play())
        require(played < self.players, f"trick has {played} cards, so with {self.players} players it is over")
        self._recall = Recall(rules, self.given)
        if self.given["history"]:
            implied = self._recall.implied()
            is_told = {*given, *_SHOWN} if given.keys() & _SHOWN else set(given)
            self.given |= {name: value for name, value in implied.items() if name not in is_told}
            self.given |= {"trick": self._recall.trick, "piles": self._recall.piles()}
        self._check_stock()

    def _check_stock(self) -> None:
        stock, players, full = self.given.get("stock_size", 0), self.players, self.rules.hand_size
        most, held = len(PACK) - players * full, len(self.hand)
        require(most or not stock, f"{players} hands of {full} leave no stock, so stock_size cannot be {stock}")
        require(
            stock <= most and stock % players == most % players,
            f"with {players} players the stock begins at {most} and falls by {players} with each trick, "
            f"so stock_size cannot be {stock}",
        )
        full -= self.given.get("must_draw", False)
        require(held == full or not stock, f"while the stock lasts, the seat to move holds {full} cards, not {held}")

    def in_play(self) -> Cards:
        return tuple(self.given["trick"])

    def _stocks(self) -> Iterable[int]:
        must_draw = self.given.get("must_draw", False)
        most = min(len(PACK) - self.players * self.rules.hand_size, self._recall.most_stock(must_draw))
        drawing = len(self.hand) + must_draw == self.rules.hand_size
        return self.choices("stock_size", range(most, -1, -self.players) if drawing else [0])

    def places(self) -> dict[str, Sequence[str]]:
        return {
            "hand": self.hand,
            "trick": self.in_play(),
            "face_up": self.others_cards(tuple(up.card for up in ups) for ups in self.given["face_up"]),
            "known_cards": self.others_cards(self.given["known_cards"]),
            "trump_card": [self.given["trump_card"]] if any(self._stocks()) else [],
        }

    def played(self) -> Iterable[str]:
        return [move.card for move in map(parse_move, self.given["history"]) if isinstance(move, Play)]

    def moments(self) -> Iterator[Moment]:
        players, played = self.players, len(self.in_play())
        leader = (self.seat - played) % players
        sizes = tuple(len(self.hand) - (1 <= (self.seat - seat) % players <= played) for seat in range(players))
        least = [0] * self.sides
        for seat, ups in enumerate(self.given["face_up"]):
            least[seat % self.sides] += players * len({meld for up in ups for meld in up.melds} - {"nine"})
        has_stock = players * self.rules.hand_size < len(PACK)
        least = [need * has_stock for need in least]
        least[leader % self.sides] = max(least[leader % self.sides], players)
        for stock in self._stocks():
            gone = len(PACK) - sum(sizes) - stock - played
            if gone >= sum(least) or not (has_stock and any(self.given["face_up"])) or "stock_size" in self.given:
                dealer = self.given.get("dealer", (leader - 1) % players)
                yield Moment(dealer, stock, self.given.get("hand_sizes", sizes), least)

    def pile_step(self, size: int) -> int:
        return self.players - size % self.players

    def points(self, card: str) -> int:
        return points_of(card)

    def least_score(self, side: int) -> int:
        melds = ({meld for up in ups for meld in up.melds if meld in MELDS} for ups in self.given["face_up"])
        ours = [meld for seat, own in enumerate(melds) if seat % self.sides == side for meld in own]
        on_show = sum(points_of_meld(meld, self.given["trump_card"][1], self.rules) for meld in ours)
        return max(on_show, self._recall.points_melded(side))

    def must_be_gone(self) -> set[str]:
        voids = [set(suits) for seat, suits in enumerate(self.given["void_suits"]) if seat != self.seat]
        return {card for card in PACK if all(card[1] in suits for suits in voids)}

    def finish(self, fields: dict[str, Any], notes: list[str]) -> None:
        rules, leading = self.rules, any(fields["piles"]) and not fields["trick"]
        timely = leading and (
            fields.get("must_draw", False) if rules.declare_before_draw else len(self.hand) == rules.hand_size
        )
        if "may_declare" not in fields:
            opening = self.players * rules.hand_size == len(PACK) and not any(fields["piles"])
            fields["may_declare"] = opening or timely
            if timely:
                notes.append("you may still declare")
        fields.setdefault("may_show_nine", timely and rules.nine_exchange)
