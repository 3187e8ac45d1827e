"""Turns the client's friendly arguments into protobuf messages."""

from datetime import datetime, timedelta
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from cardtable import engine
from cardtable.engine.errors import type_name
from cardtable.engine.games import rules_named
from cardtable.v1 import position_pb2
from cardtable.v1.analysis_service_pb2 import Budget, SuggestMoveRequest
from cardtable.v1.move_pb2 import Move
from cardtable.v1.seat_pb2 import Bot, Seat
from cardtable.wire.positions import encode_rules

AnyRules = str | engine.Rules | position_pb2.Rules
"""A name is a game, with its default rules, or a preset."""
AnySeat = str | Bot | Seat | None
"""A name is a human, and None is an open seat."""
AnyMove = str | Move | engine.Move
AnyTime = float | timedelta
"""A number is seconds."""


def rules_message(rules: AnyRules) -> position_pb2.Rules:
    if isinstance(rules, str):
        rules = rules_named(rules)
    return position_pb2.Rules.FromString(encode_rules(rules)) if isinstance(rules, engine.Rules) else rules


def seat_message(seat: AnySeat) -> Seat:
    if isinstance(seat, Seat):
        return seat
    if isinstance(seat, Bot):
        return Seat(bot=seat)
    return Seat(open=True) if seat is None else Seat(name=seat)


def duration_message(time: AnyTime | None) -> Duration | None:
    if time is None:
        return None
    duration = Duration()
    duration.FromTimedelta(time if isinstance(time, timedelta) else timedelta(seconds=time))
    return duration


def time_message(time: datetime | None) -> Timestamp | None:
    """A time with no zone is UTC, as `Timestamp.ToDatetime` gives it."""
    if time is None:
        return None
    timestamp = Timestamp()
    timestamp.FromDatetime(time)
    return timestamp


def tournament_fields(tournament_id: str, code: str) -> dict[str, Any]:
    return {"code": code} if code else {"tournament_id": tournament_id}


def move_fields(move: AnyMove) -> dict[str, Any]:
    if isinstance(move, str | engine.Move):
        return {"notation": str(move)}
    if isinstance(move, Move):
        return {"move": move}
    raise TypeError(f"expected a move or its notation, not a {type_name(move)}")


def bot_message(bot: str | Bot) -> Bot:
    return bot if isinstance(bot, Bot) else Bot(name=bot)


def budget_message(iterations: int | None, time_ms: int | None) -> Budget:
    if iterations is not None and time_ms is not None:
        raise ValueError("give iterations or time_ms, not both")
    limits: dict[str, Any] = {"iterations": iterations, "time_ms": time_ms}
    return Budget(**limits)


def suggestion_request(
    bot: str | Bot, iterations: int | None, time_ms: int | None, seed: int | None, **subject: Any
) -> SuggestMoveRequest:
    return SuggestMoveRequest(bot=bot_message(bot), budget=budget_message(iterations, time_ms), seed=seed, **subject)
