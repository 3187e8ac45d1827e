"""What a deal's history says of a Binoklis position that was written by hand."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, takewhile
from typing import Any

from cardtable.engine.binoklis.moves import Declare, Draw
from cardtable.engine.binoklis.position import FaceUpCard
from cardtable.engine.binoklis.rules import MELDS, PACK, BinoklisRules
from cardtable.engine.binoklis.values import cards_of_meld, points_of_meld
from cardtable.engine.cards import Cards, listed
from cardtable.engine.moves import Move, Play, parse_move
from cardtable.engine.position import require, unseen_cards
from cardtable.engine.tricks.effects import winning_place


class Recall:
    """The history must begin with a lead. It may leave out the current trick, if that is given."""

    def __init__(self, rules: BinoklisRules, given: Mapping[str, Any]) -> None:
        self._rules, self._given, self._players = rules, given, given["players"]
        self._trump: str = given["trump_card"][1]
        self._moves = list(map(parse_move, given["history"]))
        cards = tuple(move.card for move in self._moves if isinstance(move, Play))
        unseen_cards(PACK, {"history": cards})
        finished = len(cards) - len(cards) % self._players
        self._tricks = [cards[start : start + self._players] for start in range(0, finished, self._players)]
        self.trick: Cards = cards[finished:] or given["trick"]
        require(given["trick"] in ((), self.trick), f"by history the trick has {listed(self.trick)}, and trick differs")
        self._leaders = [(given["seat"] - len(self.trick)) % self._players]
        for trick in reversed(self._tricks):
            self._leaders.insert(0, (self._leaders[0] - winning_place(trick, self._trump)) % self._players)
        self._melds = [(seat, str(move)) for seat, move in self._turns() if _is_meld(move)]

    def piles(self) -> tuple[Cards, ...]:
        piles = [Counter[str]() for _ in self._given["piles"]]
        for trick, winner in zip(self._tricks, self._leaders[1:], strict=True):
            piles[winner % len(piles)].update(trick)
        named = zip(piles, self._given["piles"], strict=True)
        return tuple((*given, *(pile - Counter(given)).elements()) for pile, given in named)

    def points_melded(self, side: int) -> int:
        ours = (meld for seat, meld in self._melds if seat % len(self._given["piles"]) == side)
        return sum(points_of_meld(meld, self._trump, self._rules) for meld in ours)

    def most_stock(self, must_draw: bool) -> int:
        return max(0, len(PACK) - self._players * (self._rules.hand_size + len(self._tricks) - must_draw))

    def implied(self) -> dict[str, Any]:
        """The fields that the writer's own come before."""
        rules, given, short = self._rules, self._given, self._rules.hand_size - len(self._given["hand"])
        since_the_trick = list(takewhile(lambda move: not isinstance(move, Play), reversed(self._moves)))
        has_won_a_trick = bool(self._tricks) and not self.trick
        could_draw = rules.declare_before_draw and short == 1 and given.get("stock_size", self.most_stock(True)) > 0
        must_draw = given.get("must_draw", has_won_a_trick and could_draw and Draw() not in since_the_trick)
        has_stock = short == must_draw and given.get("stock_size", self.most_stock(must_draw)) > 0
        found = {"must_draw": must_draw, "void_suits": self._voids(0 if has_stock else short + 1)}
        if has_won_a_trick and any(_is_meld(move) and str(move) != "nine" for move in since_the_trick):
            found["may_declare"] = False
        if has_stock or not (short or (self.trick and self._tricks)):
            return found | {"face_up": self._face_up()}
        return found | {"known_cards": tuple(tuple(up.card for up in ups) for ups in self._face_up())}

    def _turns(self) -> Iterator[tuple[int, Move]]:
        played = 0
        for move in self._moves:
            yield (self._leaders[played // self._players] + played) % self._players, move
            played += isinstance(move, Play)

    def _face_up(self) -> tuple[tuple[FaceUpCard, ...], ...]:
        """A card serves again wherever it is not in the same meld."""
        laid = [list[FaceUpCard]() for _ in range(self._players)]
        exchanges = self._rules.nine_exchange
        for seat, move in self._turns():
            own = laid[seat]
            if isinstance(move, Play) and (up := next((up for up in own if up.card == move.card), None)):
                own.remove(up)
            elif str(move) == "nine" and exchanges:
                exchanges = False
            elif _is_meld(move):
                for card in cards_of_meld(meld := str(move), self._trump, self._rules):
                    if up := next((up for up in own if up.card == card and meld not in up.melds), None):
                        own[own.index(up)] = FaceUpCard(card, (*up.melds, meld))
                    else:
                        own.append(FaceUpCard(card, (meld,)))
        return tuple(map(tuple, laid))

    def _voids(self, latest: int) -> tuple[tuple[str, ...], ...]:
        """Those shown in so many of the latest tricks, with the current one."""
        voids = [set[str]() for _ in range(self._players)]
        tricks = list(zip(chain(self._tricks, [self.trick]), self._leaders, strict=True))
        for trick, leader in tricks[max(0, len(tricks) - latest) :]:
            for seat, card in enumerate(trick, leader):
                if card[1] != trick[0][1]:
                    voids[seat % self._players] |= {trick[0][1], self._trump} - {card[1]}
        return tuple(tuple(sorted(suits)) for suits in voids)


def _is_meld(move: Move) -> bool:
    return isinstance(move, Declare) and move.meld in MELDS
