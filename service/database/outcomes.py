"""The columns of a seat that follow from its match's summary."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from cardtable.engine import Rules
from cardtable.engine.games import NAMED_RULES, preset_of
from cardtable.v1.event_pb2 import ENDING_ABORTED
from cardtable.v1.match_pb2 import MatchSummary
from cardtable.v1.seat_pb2 import CONTROL_RESIGNED
from cardtable.wire.positions import read_rules


def outcome_of(summary: MatchSummary, seat: int) -> dict[str, Any]:
    is_counted = not (summary.stacked or summary.HasField("board") or summary.result.reason == ENDING_ABORTED)
    won = seat in summary.result.winners and summary.seats[seat].control != CONTROL_RESIGNED
    return {
        "finished_at": summary.finished_at.ToMilliseconds(),
        "preset": _preset_at_any_length(read_rules(summary.rules)),
        "pool": summary.pool,
        "won": won if is_counted else None,
    }


@lru_cache(maxsize=256)
def _preset_at_any_length(rules: Rules) -> str:
    same_game = (named for named in NAMED_RULES.values() if named.game == rules.game)
    presets = (preset_of(replace(rules, target=named.target, deals=0)) for named in same_game)
    return preset_of(rules) or next(filter(None, presets), rules.game)
