"""The columns of a seat that follow from its match's summary."""

from typing import Any

from cardtable.engine.games import name_at_any_length
from cardtable.v1.event_pb2 import ENDING_ABORTED
from cardtable.v1.match_pb2 import MatchSummary
from cardtable.v1.seat_pb2 import CONTROL_RESIGNED
from cardtable.wire.positions import read_rules


def outcome_of(summary: MatchSummary, seat: int) -> dict[str, Any]:
    is_counted = not (summary.stacked or summary.HasField("board") or summary.result.reason == ENDING_ABORTED)
    won = seat in summary.result.winners and summary.seats[seat].control != CONTROL_RESIGNED
    return {
        "finished_at": summary.finished_at.ToMilliseconds(),
        "preset": name_at_any_length(read_rules(summary.rules)),
        "pool": summary.pool,
        "won": won if is_counted else None,
    }
