"""The events that only the auction games have."""

from dataclasses import dataclass

from cardtable.engine.auction.position import Meld
from cardtable.engine.cards import Cards
from cardtable.engine.events import Event


@dataclass(frozen=True, slots=True)
class AuctionWon(Event):
    seat: int
    bid: int
    stuck: bool
    """Nobody bid, and the rules have left it with this seat."""


@dataclass(frozen=True, slots=True)
class KittyTaken(Event):
    """Everyone has seen these cards go into the bidder's hand."""

    seat: int
    cards: Cards


@dataclass(frozen=True, slots=True)
class MeldsShown(Event):
    """`cards` are all that the seat has shown, and then picked up again. There may be none."""

    seat: int
    melds: tuple[Meld, ...]
    cards: Cards
    points: int


@dataclass(frozen=True, slots=True)
class HandShown(Event):
    """For an open Durch, or a misdeal."""

    seat: int
    cards: Cards


@dataclass(frozen=True, slots=True)
class BidSettled(Event):
    """`points` are the side's saved meld and trick points, which in a contract for points had to reach `bid`."""

    seat: int
    bid: int
    points: int
    made: bool
    thrown_in: bool
