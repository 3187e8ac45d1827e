"""The fields of a position that only Tabinet has."""

from typing import Any

from cardtable.v1 import tabinet_pb2
from cardtable.wire.fields import read_cards, set_fields

OPTIONAL_FIELDS: tuple[str, ...] = ("last_capturer",)


def read(message: tabinet_pb2.TabinetPosition) -> dict[str, Any]:
    return set_fields(
        message,
        table=lambda cards: read_cards("table", cards),
        stock_bottom=lambda cards: read_cards("stock_bottom", cards),
        tablas=tuple,
        dealt_out=tuple,
    )
