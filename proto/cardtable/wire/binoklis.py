"""The fields of a position that only Binoklis has."""

from typing import Any

from cardtable.engine import Declare, FaceUpCard
from cardtable.engine.cards import tidy
from cardtable.v1 import binoklis_pb2
from cardtable.wire.fields import read_card_lists, read_cards, set_fields

OPTIONAL_FIELDS: tuple[str, ...] = ()


def read(message: binoklis_pb2.BinoklisPosition) -> dict[str, Any]:
    return set_fields(
        message,
        trump_card=lambda card: read_cards("trump_card", [card])[0],
        trick=lambda cards: read_cards("trick", cards),
        face_up=lambda seats: tuple(tuple(map(_read_face_up, ups.cards)) for ups in seats),
        void_suits=lambda seats: tuple(tuple(map(tidy, voids.suits)) for voids in seats),
        ruled_out=lambda seats: read_card_lists("ruled_out", seats),
    )


def _read_face_up(up: binoklis_pb2.FaceUpCard) -> FaceUpCard:
    return FaceUpCard(read_cards("face_up", [up.card])[0], tuple(Declare(meld).meld for meld in up.melds))
