"""The fields of a position that only Tabinet has."""

from typing import Any

from cardtable.engine import TabinetPosition
from cardtable.service.wire.fields import known, read_cards
from cardtable.v1 import tabinet_pb2


def write(position: TabinetPosition) -> dict[str, Any]:
    return {
        "table": position.table,
        "tablas": position.tablas,
        "last_capturer": position.last_capturer,
        "refusals_left": position.refusals_left,
        "stock_bottom": position.stock_bottom,
        "dealt_out": position.dealt_out,
        "scoreless_deals": position.scoreless_deals,
    }


def read(message: tabinet_pb2.TabinetPosition, **common: Any) -> TabinetPosition:
    return TabinetPosition(
        **common,
        table=read_cards("table", message.table),
        tablas=tuple(message.tablas),
        last_capturer=message.last_capturer if message.HasField("last_capturer") else None,
        refusals_left=known(message, "refusals_left"),
        stock_bottom=read_cards("stock_bottom", message.stock_bottom),
        dealt_out=tuple(message.dealt_out),
        scoreless_deals=known(message, "scoreless_deals"),
    )
