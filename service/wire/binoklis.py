"""The fields of a position that only Binoklis has."""

from typing import Any

from cardtable.engine import BinoklisPosition, Declare, FaceUpCard
from cardtable.engine.cards import tidy
from cardtable.service.wire.fields import known, read_cards
from cardtable.v1 import binoklis_pb2


def write(position: BinoklisPosition) -> dict[str, Any]:
    return {
        "trump_card": position.trump_card,
        "trick": position.trick,
        "face_up": [{"cards": [{"card": up.card, "melds": up.melds} for up in ups]} for ups in position.face_up],
        "void_suits": [{"suits": suits} for suits in position.void_suits],
        "may_declare": position.may_declare,
        "may_show_nine": position.may_show_nine,
        "must_draw": position.must_draw,
        "ruled_out": [{"cards": cards} for cards in position.ruled_out],
    }


def read(message: binoklis_pb2.BinoklisPosition, **common: Any) -> BinoklisPosition:
    return BinoklisPosition(
        **common,
        trump_card=read_cards("trump_card", [known(message, "trump_card")])[0],
        trick=read_cards("trick", message.trick),
        face_up=tuple(tuple(map(_read_face_up, ups.cards)) for ups in message.face_up),
        void_suits=tuple(tuple(map(tidy, voids.suits)) for voids in message.void_suits),
        may_declare=known(message, "may_declare"),
        may_show_nine=message.may_show_nine,
        must_draw=message.must_draw,
        ruled_out=tuple(read_cards("ruled_out", lacking.cards) for lacking in message.ruled_out),
    )


def _read_face_up(up: binoklis_pb2.FaceUpCard) -> FaceUpCard:
    return FaceUpCard(read_cards("face_up", [up.card])[0], tuple(Declare(meld).meld for meld in up.melds))
