"""Structured logs, as one line of JSON or of key=value text for each entry.

An entry has a fixed message and named fields. No request, token, key or card is ever a field.
"""

import json
import logging
import traceback
from datetime import UTC, datetime

_logger = logging.getLogger("cardtable")


def log(level: int, message: str, **fields: object) -> None:
    _logger.log(level, message, extra={"fields": fields})


def log_fault(message: str, error: BaseException, **fields: object) -> None:
    log(logging.ERROR, message, **fields, **_describe(error))


def _describe(error: BaseException) -> dict[str, object]:
    """Where an exception came from. Its text is left out, since it could quote a secret."""
    frames = traceback.extract_tb(error.__traceback__)
    return {"error": type(error).__name__, "trace": [f"{f.filename}:{f.lineno} {f.name}" for f in frames]}


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields = dict(getattr(record, "fields", {}))
        if record.exc_info and record.exc_info[1]:
            fields |= _describe(record.exc_info[1])
        level, message = record.levelname.lower(), record.getMessage()
        if self._as_json:
            return json.dumps({"time": time, "level": level, "message": message, **fields}, default=str)
        pairs = (f"{name}={json.dumps(value, default=str)}" for name, value in fields.items())
        return " ".join([time, level, json.dumps(message)[1:-1], *pairs])


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """gRPC reports an error when a caller goes away just as it is written to, and so does uvloop with TLS."""
    error = record.exc_info[1] if record.exc_info else None
    peer_left_tls = record.name == "asyncio" and str(error).endswith("the handler is closed")
    return not (peer_left_tls or type(error).__name__ == "ExecuteBatchError")


def configure_logs(level: str, log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_is_worth_logging)
    handler.setFormatter(_Formatter(as_json=log_format == "json"))
    # Libraries stay at warnings whatever the level: their debug output has commands and metadata in it.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    _logger.setLevel(level.upper())
