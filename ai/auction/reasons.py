"""What a player would give as reasons in an auction game."""

from collections.abc import Iterator
from fractions import Fraction

from cardtable.ai.advice import Reason
from cardtable.ai.auction.prospects import prospects
from cardtable.ai.nn.model import Model
from cardtable.ai.reasons import Bearing, Contrast, Option, keeps_trump
from cardtable.engine import AuctionPosition, Bid, Bury, Give, Move, NameTrump, Pass, Play, ThrowIn, legal_moves
from cardtable.engine.auction.effects import meld_in_words, melds_of
from cardtable.engine.auction.infoset import AuctionInfoSet
from cardtable.engine.auction.rules import CARD_POINTS
from cardtable.engine.auction.state import pack_move
from cardtable.engine.cards import SUIT_NAMES, Cards
from cardtable.engine.effects import counted
from cardtable.engine.tricks.effects import beats, winning_place

_NUMBERS = ("", "once", "twice", "three times", "four times")
_OUT_OF = {2: "two", 3: "three", 4: "four", 5: "five"}


def _how_often(chance: float) -> str:
    if not 0.13 <= chance <= 0.87:
        return "almost always" if chance > 0.95 else "nine times in ten" if chance > 0.5 else "hardly ever"
    odds = Fraction(chance).limit_denominator(5)
    return f"{_NUMBERS[odds.numerator]} in {_OUT_OF[odds.denominator]}"


def appraisal(position: AuctionPosition, move: Move, model: Model) -> Reason | None:
    """What the hand is worth as the bidder's, for a move that turns on that."""
    tried = move
    if isinstance(move, Pass):
        if position.rules.partnerships and position.bidder == (position.seat or 0) ^ 2:
            return Reason("leaves_bid_to_partner", f"leaves the bid to your partner, at {position.bid}", position.bid)
        tried = next((each for each in legal_moves(position) if isinstance(each, Bid)), move)
    if not isinstance(tried, Bid | NameTrump | ThrowIn):
        return None
    if not (found := prospects(AuctionInfoSet(position), pack_move(tried), model)):
        return Reason("has_no_trump", "with no marriage, the hand can name no trump")
    ten, bid = position.rules.ten, tried.points if isinstance(tried, Bid) else position.bid
    points, suit = round(found.points / ten) * ten, SUIT_NAMES[found.trump]
    what = "it" if isinstance(move, Bid) else str(bid)
    verb = "would make" if isinstance(move, Pass | ThrowIn) else "makes"
    text = f"about {points} with {suit}, and {what} {verb} {_how_often(found.chance)}"
    trumps = tuple(card for card in position.hand if card[1] == found.trump)
    return Reason("hand_is_worth", text, points, trumps, chance=round(found.chance, 2))


def contrasts(position: AuctionPosition, unseen: Cards, better: Option, worse: Option) -> Iterator[Contrast]:
    ours, theirs = better.move, worse.move
    if isinstance(ours, NameTrump) and isinstance(theirs, NameTrump) and better.effect.meld > worse.effect.meld:
        more = better.effect.meld - worse.effect.meld
        yield Contrast(
            Bearing.WE_GAIN,
            more,
            Reason("melds_more", f"melds {more} more than {SUIT_NAMES[theirs.suit]}", more),
            Reason("melds_less", f"melds {more} less than {SUIT_NAMES[ours.suit]}", more),
        )
    elif isinstance(ours, Give | Bury) and isinstance(theirs, Give | Bury):
        if position.seat == position.bidder:
            yield from _shedding(position, better, worse, ours.card, theirs.card)
        else:
            yield from _giving(position, ours.card, theirs.card)
    elif isinstance(ours, Play) and isinstance(theirs, Play) and position.contract == "points":
        yield from (_following if position.trick else _leading)(position, unseen, better, worse, ours.card, theirs.card)


def _points(position: AuctionPosition, card: str) -> int:
    return CARD_POINTS[position.rules.counting].get(card[0], 0)


def _keeps(position: AuctionPosition, spent: str, kept: str) -> Iterator[Contrast]:
    if kept[1] == position.trump != spent[1]:
        yield keeps_trump(kept, position.rules.ten)
    elif kept[0] == "A" != spent[0]:
        points = _points(position, kept)
        yield Contrast(
            Bearing.WE_GAIN,
            points / 2,
            Reason("keeps_high_card", f"keeps {kept} for a later trick", points, (kept,)),
            Reason("spends_high_card", f"spends {kept}, which could win a later trick", points, (kept,)),
        )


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


def _shedding(position: AuctionPosition, better: Option, worse: Option, shed: str, kept: str) -> Iterator[Contrast]:
    broken = set(worse.effect.melds_broken) - set(better.effect.melds_broken)
    held = melds_of(position, position.hand, position.trump)
    if melds := [meld for meld in held if meld.name in broken]:
        meld = max(melds, key=lambda each: each.points)
        words = f"{meld_in_words(meld)}, worth {meld.points}"
        yield Contrast(
            Bearing.WE_GAIN,
            meld.points,
            Reason("keeps_meld", f"keeps {words}", meld.points, meld.cards),
            Reason("loses_meld", f"breaks up {words}", meld.points, meld.cards),
        )
    yield from _keeps(position, shed, kept)
    suit = tuple(card for card in position.hand if card[1] == shed[1])
    spare = len(position.hand) - position.rules.hand_size
    melded = {card for meld in held for card in meld.cards}
    can_go = len(suit) <= spare and not any(card in melded or card[0] == "A" for card in suit)
    if position.trump not in ("", shed[1]) and shed[1] != kept[1] and can_go:
        name = SUIT_NAMES[shed[1]]
        yield Contrast(
            Bearing.WE_GAIN,
            position.rules.ten / 2,
            Reason("makes_void", f"lets you be out of {name}, and trump them", cards=suit),
            Reason("misses_void", f"passes up {shed}, which lets you be out of {name}", cards=suit),
        )


def _leading(
    position: AuctionPosition, unseen: Cards, better: Option, worse: Option, led: str, other: str
) -> Iterator[Contrast]:
    def higher(card: str) -> Cards:
        return tuple(each for each in unseen if beats(each, card, ""))

    trumps = tuple(card for card in unseen if card[1] == position.trump)
    if not higher(led) and higher(other):
        yield Contrast(
            Bearing.WE_GAIN,
            position.rules.ten,
            Reason("leads_master", f"is the highest left in {SUIT_NAMES[led[1]]}", cards=(led,)),
            Reason("can_be_beaten", f"can be beaten by {higher(other)[-1]}", cards=(other,), unseen=higher(other)),
        )
    if led[1] == position.trump != other[1] and trumps:
        out = f"{counted(len(trumps), 'trump')} that you have not seen played"
        yield Contrast(
            Bearing.WE_GAIN,
            position.rules.ten / 2,
            Reason("draws_trump", f"draws the {out}", len(trumps), unseen=trumps),
            Reason("leaves_trump_out", f"leaves out the {out}", len(trumps), unseen=trumps),
        )
    yield from _keeps(position, led, other)


def _following(
    position: AuctionPosition, unseen: Cards, better: Option, worse: Option, played: str, kept: str
) -> Iterator[Contrast]:
    winner = (position.seat or 0) - len(position.trick) + winning_place(position.trick, position.trump)
    is_partners = winner % position.players % len(position.totals) == position.side_to_move
    more = _points(position, played) - _points(position, kept)
    if more > 0 and is_partners and not better.effect.beats_trick:
        points = counted(more, "point")
        yield Contrast(
            Bearing.WE_GAIN,
            2 * position.rules.ten,
            Reason("smears", f"puts {points} more than {kept} on your partner's trick", more, (played,)),
            Reason("misses_smear", f"puts {points} less than {played} on your partner's trick", more, (played,)),
        )
    elif more < 0 and not is_partners and not worse.effect.beats_trick:
        points = counted(-more, "point")
        yield Contrast(
            Bearing.RIVAL_LOSES,
            -more,
            Reason("gives_less", f"gives the trick {points} less than {kept}", -more, (kept,)),
            Reason("gives_more", f"gives the trick {points} more than {played}", -more, (kept,)),
        )
    yield from _keeps(position, played, kept)
