"""Which of the engine's and the bots' errors are the caller's to hear of."""

from cardtable.ai import BotError
from cardtable.engine import (
    DeckError,
    EngineError,
    IllegalMoveError,
    MatchOverError,
    NotationError,
    PositionError,
    RulesError,
)
from cardtable.wire.errors import ServiceError

_LIBRARY_REASONS: dict[type[Exception], str] = {
    NotationError: "BAD_NOTATION",
    IllegalMoveError: "ILLEGAL_MOVE",
    MatchOverError: "MATCH_OVER",
    RulesError: "BAD_RULES",
    DeckError: "BAD_DECK",
    PositionError: "BAD_POSITION",
    BotError: "BAD_BOT",
}


def for_caller(error: Exception) -> ServiceError | None:
    """What to tell the caller about an exception, or None if it is a fault of ours."""
    if isinstance(error, ServiceError):
        return error
    if isinstance(error, EngineError | BotError) and (reason := _LIBRARY_REASONS.get(type(error))):
        return ServiceError(reason, str(error), rule=error.rule if isinstance(error, IllegalMoveError) else "")
    return None
