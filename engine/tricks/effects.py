"""What a card does to a trick, and why one may not be played to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from cardtable.engine.cards import SUIT_NAMES, Cards, listed
from cardtable.engine.effects import Effect, Objection, counted
from cardtable.engine.events import Event
from cardtable.engine.position import Position
from cardtable.engine.tricks.events import TrickWon

RANKS = "79JQKTA"
"""Low to high."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TrickEffect(Effect):
    points_given: int = 0
    """Those of a trick that it completes for a rival."""
    beats_trick: bool = False
    """The card beats those played so far."""
    wins_trick: bool = False
    """It does, and nobody is left to play."""
    melds_broken: tuple[str, ...] = ()
    """The hand has these ready, and without the card it does not."""


def beats(card: str, winning: str, trump: str) -> bool:
    return RANKS.index(card[0]) > RANKS.index(winning[0]) if card[1] == winning[1] else card[1] == trump


def winning_place(trick: Cards, trump: str) -> int:
    """In a trick that has been led, from 0."""
    best = 0
    for place, card in enumerate(trick):
        best = place if beats(card, trick[best], trump) else best
    return best


def would_win(card: str, trick: Cards, trump: str) -> bool:
    return bool(trick) and beats(card, trick[winning_place(trick, trump)], trump)


def claim_on_a_trick(card: str, trick: Cards, trump: str) -> tuple[bool, bool, int]:
    """A key that is the greater, the sooner the rules would make a hand play the card."""
    return bool(trick) and card[1] == trick[0][1], card[1] == trump, RANKS.index(card[0])


def effect_on_trick(
    position: Position, card: str, trick: Cards, trump: str, total: int, events: Sequence[Event]
) -> TrickEffect:
    won = next((event for event in events if isinstance(event, TrickWon)), None)
    won_by_us = won is not None and won.seat % len(position.totals) == position.side_to_move
    is_best = would_win(card, trick, trump)
    if won:
        verb = "wins" if is_best else "your partner wins" if won_by_us else "gives up"
        deed = f"{verb} {counted(won.points, 'point')}"
    elif trick:
        deed = "takes the lead" if is_best else "cannot win the trick"
    else:
        deed = "leads a trump" if card[1] == trump else "leads"
    return TrickEffect(
        text=deed,
        total=total,
        points=won.points if won and won_by_us else 0,
        points_given=won.points if won and not won_by_us else 0,
        beats_trick=is_best,
        wins_trick=is_best and won is not None,
    )


def duty_broken(card: str, hand: Cards, trick: Cards, trump: str) -> Objection:
    """For a card of the hand that may not be played to a trick that has been led."""
    led = trick[0][1]
    following = [held for held in hand if held[1] == led]
    allowed = following or [held for held in hand if held[1] == trump]
    if card in allowed:
        winning = (held for held in allowed if would_win(held, trick, trump))
        return Objection("must_beat", f"must beat the trick: you hold {listed(winning)}")
    if following:
        return Objection("must_follow_suit", f"must follow {SUIT_NAMES[led]}: you hold {listed(following)}")
    return Objection("must_trump", f"with no {SUIT_NAMES[led]}, you must trump: you hold {listed(allowed)}")
