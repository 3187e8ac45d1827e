"""What a player would give as reasons in an auction game."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from statistics import median_high

from cardtable.ai.advice import Reason
from cardtable.ai.auction.prospects import Prospects, prospects
from cardtable.ai.nn.model import Model
from cardtable.ai.reasons import Bearing, Contrast, Foresee, Option, Plan, merit
from cardtable.ai.trick_reasons import Trick, makes_void
from cardtable.engine import AuctionPosition, Bid, Bury, Give, Move, NameTrump, Pass, Play, ThrowIn, legal_moves
from cardtable.engine.auction.effects import meld_in_words, melds_of
from cardtable.engine.auction.infoset import AuctionInfoSet
from cardtable.engine.auction.rules import CARD_POINTS
from cardtable.engine.auction.state import pack_move
from cardtable.engine.cards import SUIT_NAMES, Cards
from cardtable.engine.effects import counted

_NUMBERS = ("", "once", "twice", "three times", "four times")
_OUT_OF = {2: "two", 3: "three", 4: "four", 5: "five"}


def _how_often(chance: float) -> str:
    if not 0.13 <= chance <= 0.87:
        return "almost always" if chance > 0.95 else "nine times in ten" if chance > 0.5 else "hardly ever"
    odds = Fraction(chance).limit_denominator(5)
    return f"{_NUMBERS[odds.numerator]} in {_OUT_OF[odds.denominator]}"


class Appraiser:
    """Says what the hand is worth as the bidder's, for a move that turns on that. One reckoning serves every bid."""

    def __init__(self, position: AuctionPosition, model: Model, best: Move) -> None:
        self._position, self._model, self._best = position, model, best
        self._prospects: dict[Move, Prospects | None] = {}

    def __call__(self, move: Move) -> Reason | None:
        position, is_best = self._position, move == self._best
        is_partners = position.rules.partnerships and position.bidder == (position.seat or 0) ^ 2
        if isinstance(move, Pass) and is_partners and is_best:
            return Reason("leaves_bid_to_partner", f"leaves the bid to your partner, at {position.bid}", position.bid)
        if not (tried := self._move_to_try(move)):
            return None
        if tried not in self._prospects:
            self._prospects[tried] = prospects(AuctionInfoSet(position, True), pack_move(tried), self._model)
        if not (found := self._prospects[tried]):
            return Reason("has_no_trump", "with no marriage, the hand can name no trump")
        bid = next((each.points for each in (move, tried) if isinstance(each, Bid)), position.bid)
        ten, chance = position.rules.ten, sum(points >= bid for points in found.points) / len(found.points)
        points, suit = round(median_high(found.points) / ten) * ten, SUIT_NAMES[found.trump]
        what = "it" if isinstance(move, Bid) else str(bid)
        verb = "would make" if isinstance(move, Pass | ThrowIn) else "makes"
        text = f"about {points} with {suit}, and {what} {verb} {_how_often(chance)}"
        text = text if is_best else f"{'gives up' if isinstance(move, Pass | ThrowIn) else 'plays'} a hand worth {text}"
        trumps = tuple(card for card in position.hand if card[1] == found.trump)
        return Reason("hand_is_worth", text, points, trumps, chance=round(chance, 2))

    def _move_to_try(self, move: Move) -> Move | None:
        if isinstance(move, Pass | Bid):
            return next((each for each in legal_moves(self._position) if isinstance(each, Bid)), None)
        if isinstance(move, NameTrump | ThrowIn):
            return move
        return self._best if isinstance(self._best, ThrowIn) and isinstance(move, Play | Bury) else None


def plan(position: AuctionPosition, unseen: Cards, best: Option, others: list[Option], _: Foresee) -> Plan | None:
    return None if position.contract == "bettel" else _trick_of(position, unseen).plan(best, others)


def contrasts(position: AuctionPosition, unseen: Cards, better: Option, worse: Option) -> Iterator[Contrast]:
    ours, theirs = better.move, worse.move
    if isinstance(ours, NameTrump) and isinstance(theirs, NameTrump):
        yield from _naming(position, better, worse, ours.suit, theirs.suit)
    elif isinstance(ours, Give | Bury) and isinstance(theirs, Give | Bury):
        yield from _melds_kept(position, better, worse)
        if position.seat == position.bidder:
            yield from _shedding(position, ours, theirs.card)
            yield from _trick_of(position, unseen).keeping(ours.card, theirs.card)
        else:
            yield from _giving(position, ours.card, theirs.card)
    elif position.contract != "bettel":
        yield from _trick_of(position, unseen).contrasts(better, worse)


def _trick_of(position: AuctionPosition, unseen: Cards) -> Trick:
    live = tuple((Counter(unseen) - Counter(position.buried)).elements()) if position.buried else unseen
    points, ruled_out = partial(_points, position), position.ruled_out.__getitem__
    return Trick(position, live, position.trick, position.trump, points, position.rules.ten, True, ruled_out)


def _points(position: AuctionPosition, card: str) -> int:
    return CARD_POINTS[position.rules.counting].get(card[0], 0) if position.contract == "points" else 0


def _naming(position: AuctionPosition, better: Option, worse: Option, named: str, other: str) -> Iterator[Contrast]:
    trumps, others = (tuple(card for card in position.hand if card[1] == suit) for suit in (named, other))
    if (more := better.effect.meld - worse.effect.meld) > 0:
        yield Contrast(
            Bearing.WE_GAIN,
            more,
            Reason("melds_more", f"melds {more} more than {SUIT_NAMES[other]}", more, trumps),
            Reason("melds_less", f"melds {more} less than {SUIT_NAMES[named]}", more, trumps),
        )
    if (longer := len(trumps) - len(others)) > 0:
        text = f"gives you {len(trumps)} trumps, where {SUIT_NAMES[other]} would give {len(others)}"
        reason = Reason("longer_trumps", text, len(trumps), trumps)
        yield merit(better.move, Bearing.EITHER, 2 * position.rules.ten * longer, reason)


def _giving(position: AuctionPosition, given: str, other: str) -> Iterator[Contrast]:
    is_trump = given[1] == position.trump
    if (is_trump or given[0] == "A") and other[1] != position.trump and (is_trump or other[0] != "A"):
        what = "a trump" if is_trump else "an ace"
        yield Contrast(
            Bearing.WE_GAIN,
            position.rules.ten,
            Reason("helps_bidder", f"gives the bidder {what}", cards=(given,)),
            Reason("holds_back", f"keeps {what}, {given}, from the bidder", cards=(given,)),
        )


def _melds_kept(position: AuctionPosition, better: Option, worse: Option) -> Iterator[Contrast]:
    broken = set(worse.effect.melds_broken) - set(better.effect.melds_broken)
    if melds := [meld for meld in melds_of(position, position.hand, position.trump) if meld.name in broken]:
        meld = max(melds, key=lambda each: each.points)
        words = f"{meld_in_words(meld)}, worth {meld.points}"
        yield Contrast(
            Bearing.WE_GAIN,
            meld.points,
            Reason("keeps_meld", f"keeps {words}", meld.points, meld.cards, meld=meld.name),
            Reason("loses_meld", f"breaks up {words}", meld.points, meld.cards, meld=meld.name),
        )


def _shedding(position: AuctionPosition, move: Give | Bury, kept: str) -> Iterator[Contrast]:
    shed, ten = move.card, position.rules.ten
    suit = tuple(card for card in position.hand if card[1] == shed[1])
    spare = len(position.hand) - position.rules.hand_size
    melded = {card for meld in melds_of(position, position.hand, position.trump) for card in meld.cards}
    can_go = len(suit) <= spare and not any(card in melded or card[0] == "A" for card in suit)
    if position.trump not in ("", shed[1]) and shed[1] != kept[1] and can_go:
        yield makes_void(shed, suit, ten / 2)
    if isinstance(move, Bury) and (more := _points(position, shed) - _points(position, kept)) > 0:
        text = f"puts away {counted(more, 'point')} more than {kept}, which count for you"
        yield merit(move, Bearing.WE_GAIN, 0.6 * more, Reason("buries_points", text, more, (shed,)))
