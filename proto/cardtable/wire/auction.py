"""The fields of a position that only the auction games have."""

from functools import partial
from typing import Any

from cardtable.engine import Meld
from cardtable.engine.cards import tidy
from cardtable.v1 import auction_pb2
from cardtable.wire.fields import read_card_lists, read_cards, set_fields

OPTIONAL_FIELDS: tuple[str, ...] = ("bidder",)


def read(message: auction_pb2.AuctionPosition) -> dict[str, Any]:
    return set_fields(
        message,
        bids=tuple,
        passed_at=tuple,
        trump=tidy,
        melds=lambda seats: tuple(tuple(map(_read_meld, each.melds)) for each in seats),
        **{name: partial(read_cards, name) for name in ("kitty", "buried", "given", "received", "trick")},
        **{name: partial(read_card_lists, name) for name in ("meld_cards", "played", "ruled_out")},
    )


def _read_meld(meld: auction_pb2.Meld) -> Meld:
    return Meld(meld.name, read_cards("melds", meld.cards), meld.points)
