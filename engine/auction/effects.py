"""What a move does in an auction game, and why one is turned down."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from cardtable.engine.auction.events import BidSettled
from cardtable.engine.auction.moves import Bettel, Bid, Bury, Durch, Give, Misdeal, NameTrump, Pass, ThrowIn
from cardtable.engine.auction.position import AuctionPosition, Meld
from cardtable.engine.auction.state import AuctionState
from cardtable.engine.auction.values import melds_in
from cardtable.engine.cards import RANK_NAMES, SUIT_NAMES, listed
from cardtable.engine.effects import Effect, Objection, and_list, not_held
from cardtable.engine.events import Event
from cardtable.engine.moves import Move, Play
from cardtable.engine.tricks.effects import TrickEffect, duty_broken, effect_on_trick

_DUE = {
    "bidding": "bid or pass",
    "naming": "name trump",
    "giving": "give a card to your partner",
    "burying": "bury a card",
    "tricks": "play a card",
}
_PHASES = {Bid: "bidding", Pass: "bidding", Give: "giving", Bury: "burying", Play: "tricks"}


@dataclass(frozen=True, slots=True, kw_only=True)
class AuctionEffect(TrickEffect):
    """Until the melds are shown, `total` leaves them out, since the others' are hidden."""

    meld: int = 0
    """For naming trump, giving and burying: what the hand would then meld."""
    makes_bid: bool = False
    """The deal ends, and the bidder has made its bid."""
    loses_bid: bool = False


def meld_in_words(meld: Meld) -> str:
    kind, _, which = meld.name.replace("-", " ").partition(":")
    if kind.endswith(("run", "marriage")):
        return f"the {kind} in {SUIT_NAMES[which]}"
    return f"{kind} {RANK_NAMES[which]}s" if which else f"the {kind}"


def melds_of(position: AuctionPosition, cards: Iterable[str], trump: str) -> tuple[Meld, ...]:
    return melds_in(cards, trump, position.rules)[0] if trump else ()


def points_of(melds: Iterable[Meld]) -> int:
    return sum(meld.points for meld in melds)


def effect(
    position: AuctionPosition, move: Move, before: AuctionState, after: AuctionState, events: Sequence[Event]
) -> Effect:
    side = position.side_to_move
    settled = next((event for event in events if isinstance(event, BidSettled)), None)
    total = after.totals[side] if settled or isinstance(move, Play) else position.totals[side]
    if isinstance(move, Play):
        return _of_play(position, move.card, total, events, settled)
    if isinstance(move, Give | Bury):
        return _of_parting(position, move, total)
    if isinstance(move, NameTrump):
        meld = points_of(melds_of(position, position.hand, move.suit))
        return AuctionEffect(text=f"names {SUIT_NAMES[move.suit]}, in which you meld {meld}", total=total, meld=meld)
    return AuctionEffect(text=_in_words(position, move, after), total=total, loses_bid=isinstance(move, ThrowIn))


def _of_play(
    position: AuctionPosition, card: str, total: int, events: Sequence[Event], settled: BidSettled | None
) -> Effect:
    deed = asdict(effect_on_trick(position, card, position.trick, position.trump, total, events))
    if position.contract != "points" and len(position.trick) + 1 == position.players:
        deed["text"] = "wins the trick" if deed["wins_trick"] else "does not win the trick"
    if settled:
        deed["text"] += f", and the bid is {'made' if settled.made else 'lost'}"
    return AuctionEffect(**deed, makes_bid=bool(settled and settled.made), loses_bid=bool(settled and not settled.made))


def _of_parting(position: AuctionPosition, move: Give | Bury, total: int) -> Effect:
    had = melds_of(position, position.hand, position.trump)
    left = melds_of(position, (Counter(position.hand) - Counter([move.card])).elements(), position.trump)
    broken = list((Counter(had) - Counter(left)).elements())
    deed = f"{'gives' if isinstance(move, Give) else 'buries'} {'a trump' if move.card[1] == position.trump else 'it'}"
    return AuctionEffect(
        text=deed + f", and breaks up {and_list(map(meld_in_words, broken))}" * bool(broken),
        total=total,
        meld=points_of(left),
        melds_broken=tuple(meld.name for meld in broken),
    )


def _in_words(position: AuctionPosition, move: Move, after: AuctionState) -> str:
    if isinstance(move, Bid):
        is_partners = position.bidder is not None and position.bidder % len(position.totals) == position.side_to_move
        return f"bids {move.points}" + ", over your partner" * is_partners
    if isinstance(move, ThrowIn):
        return f"gives up the bid, and loses {position.bid}"
    if isinstance(move, Durch):
        return "undertakes to win every trick" + ", with the hand face up" * move.open
    if isinstance(move, Bettel):
        return "undertakes to win no trick"
    if isinstance(move, Misdeal):
        return "shows the hand, and ends the deal with no score"
    if after.to_move is None:
        return "passes, and ends the deal with no score"
    left = after.position(None, ())
    is_stuck = isinstance(left, AuctionPosition) and left.bidder == position.seat
    return "passes, and is stuck with the bid" if is_stuck else "leaves the auction"


def why_illegal(position: AuctionPosition, move: Move) -> Objection:
    rules, due = position.rules, _DUE[position.phase]
    if position.phase == "tricks" and not rules.is_binokel and not any(position.played):
        due = "lead a card or throw in"
    if isinstance(move, Durch | Bettel | Misdeal):
        option = move.words[0]
        if getattr(rules, option) in (False, "never"):
            return Objection("not_in_rules", f"these rules have no {option}: {due}")
    if isinstance(move, Misdeal):
        return Objection("no_misdeal", f"a misdeal is claimed with a poor hand, as a seat's first move: {due}")
    if isinstance(move, ThrowIn):
        when = "after naming trump, and before burying" if rules.is_binokel else "after the melds, and before leading"
        return Objection("cannot_throw_in_now", f"the bidder may throw in only {when}: {due}")
    if _PHASES.get(type(move), "naming") != position.phase:
        return Objection("wrong_phase", f"it is time to {due}")
    if isinstance(move, Bid):
        return _why_not_bid(position, move.points)
    if isinstance(move, NameTrump):
        return Objection("needs_marriage", f"trump needs a marriage, and you have none in {SUIT_NAMES[move.suit]}")
    assert isinstance(move, Play | Give | Bury)
    if not move.card:
        return Objection("not_held", f"say which card, as in {move}:{position.hand[0]}")
    if move.card not in position.hand:
        return not_held(move.card, position.hand)
    if isinstance(move, Bury):
        spare = Counter(position.hand) - Counter(position.meld_cards[position.seat or 0])
        return Objection("card_is_melded", f"{move.card} has been melded: you may bury {listed(spare)}")
    if not position.trick:
        return Objection("must_throw_in", "your side's meld is too little for the bid to be made: throw in")
    return duty_broken(move.card, position.hand, position.trick, position.trump)


def _why_not_bid(position: AuctionPosition, points: int) -> Objection:
    if position.side_to_move in position.out:
        return Objection("side_is_out", "a side that has conceded cannot bid: pass")
    if points <= position.bid:
        return Objection("bid_too_low", f"the bid is {position.bid}: bid more, or pass")
    rule = "bid_too_low" if points < position.rules.least_bid else "not_a_bid"
    return Objection(rule, f"{points} is not a bid: {position.rules.bids_in_words}")


def move_of_card(position: AuctionPosition, card: str) -> Move | None:
    kind = {"giving": Give, "burying": Bury, "tricks": Play}.get(position.phase)
    return kind(card) if kind else None
