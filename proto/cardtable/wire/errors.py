"""The errors that callers see. A reason is part of the contract: it is never renamed or given another status."""

from google.protobuf import any_pb2, duration_pb2
from google.rpc import error_details_pb2

DOMAIN = "cardtable"

_REASONS = {
    "INVALID_ARGUMENT": (
        "BAD_REQUEST BAD_NOTATION BAD_RULES BAD_DECK BAD_POSITION BAD_RECORD BAD_BOT ILLEGAL_MOVE OVER_LIMIT"
    ),
    "UNAUTHENTICATED": "TOKEN_MISSING TOKEN_WRONG TOKEN_EXPIRED API_KEY_MISSING API_KEY_WRONG",
    "PERMISSION_DENIED": (
        "NOT_PERMITTED HINTS_DISABLED AUTOPILOT_DISABLED REMATCH_DISABLED CHAT_DISABLED PLAYER_BANNED"
    ),
    "NOT_FOUND": "MATCH_NOT_FOUND INVITE_NOT_FOUND PLAYER_NOT_FOUND TOURNAMENT_NOT_FOUND",
    "ALREADY_EXISTS": "REQUEST_ID_REUSED",
    "FAILED_PRECONDITION": (
        "NOT_YOUR_TURN NOT_IN_CONTROL MATCH_NOT_STARTED MATCH_STARTED MATCH_FULL SEAT_TAKEN "
        "MATCH_OVER MATCH_NOT_OVER NO_REMATCH NEWER_FORMAT ALREADY_CUT DEAL_IN_PLAY TOO_MANY_MATCHES "
        "NO_DATABASE PLAYER_UNAVAILABLE TOURNAMENT_NOT_OPEN NO_BOARD_LEFT EARLIER_DEAL"
    ),
    "ABORTED": "STALE_VERSION TICKET_REPLACED",
    "RESOURCE_EXHAUSTED": "RATE_LIMITED OVERLOADED STORE_FULL",
    "UNAVAILABLE": "STORE_UNAVAILABLE DRAINING TIMED_OUT PROVIDER_UNAVAILABLE",
    "DATA_LOSS": "MATCH_CORRUPT",
    "INTERNAL": "INTERNAL",
}
STATUS_OF = {reason: status for status, reasons in _REASONS.items() for reason in reasons.split()}


class ServiceError(Exception):
    """The message names the cause and what would work, and never a hidden card or a secret."""

    def __init__(self, reason: str, message: str, *, retry_after: float | None = None, rule: str = "") -> None:
        super().__init__(message)
        self.reason = reason
        self.status = STATUS_OF[reason]
        self.retry_after = retry_after
        self.metadata = {"rule": rule} if rule else {}

    @property
    def retry_delay(self) -> duration_pb2.Duration | None:
        if self.retry_after is None:
            return None
        delay = duration_pb2.Duration()
        delay.FromMilliseconds(max(1, round(self.retry_after * 1000)))
        return delay

    def details(self) -> list[any_pb2.Any]:
        info, retry = any_pb2.Any(), any_pb2.Any()
        info.Pack(error_details_pb2.ErrorInfo(reason=self.reason, domain=DOMAIN, metadata=self.metadata))
        if self.retry_after is None:
            return [info]
        retry.Pack(error_details_pb2.RetryInfo(retry_delay=self.retry_delay))
        return [info, retry]
