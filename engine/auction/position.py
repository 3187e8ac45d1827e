"""What a seat knows of a deal of an auction game."""

from dataclasses import dataclass

from cardtable.engine.auction.rules import AuctionRules
from cardtable.engine.cards import Cards
from cardtable.engine.position import Position

PHASES = ("bidding", "naming", "giving", "burying", "tricks")
CONTRACTS = ("points", "durch", "open_durch", "bettel")


@dataclass(frozen=True, slots=True)
class Meld:
    name: str
    """As in the rule book: `run:H`, `marriage:S`, `double-pinochle`, `four:A`."""
    cards: Cards
    points: int


@dataclass(frozen=True, slots=True, kw_only=True)
class AuctionPosition(Position):
    """`stock_size` counts the cards that lie face down: the kitty during the auction, and then those buried."""

    rules: AuctionRules
    phase: str
    """One of PHASES."""
    bids: tuple[int, ...]
    """By seat: its highest, or 0."""
    passed_at: tuple[int, ...]
    """By seat: the least that it could have bid when it passed, or 0 if it has not."""
    bidder: int | None
    """The seat that has the bid, so far."""
    bid: int
    contract: str
    """One of CONTRACTS."""
    trump: str
    """A suit. It is empty until one is named, and in a contract that has none."""
    kitty: Cards
    """Once it has been shown."""
    buried: Cards
    """For the bidder alone."""
    given: Cards
    """By this seat to its partner."""
    received: Cards
    """By this seat from its partner."""
    meld_cards: tuple[Cards, ...]
    """By seat: all that it showed."""
    melds: tuple[tuple[Meld, ...], ...]
    """By seat: what those cards make."""
    trick: Cards
    """The cards played to the current trick, from the lead on."""
    played: tuple[Cards, ...]
    """By seat: those that it has played in this deal, the current trick included."""
    ruled_out: tuple[Cards, ...]
    """By seat: cards that it cannot hold, since it would have had to play them."""

    @property
    def has_melded(self) -> bool:
        """Whether the melds have been shown."""
        early = self.phase == "burying" and not self.rules.is_binokel
        return self.contract == "points" and (early or self.phase == "tricks")
