"""Makes a flood's refusals cheap and slow. By the usual way, refusing a call costs half of serving it."""

import asyncio
import base64
import json
import time
from collections.abc import Iterable

from cardtable.service import metrics
from cardtable.service.callers.access import Access
from cardtable.service.overload.turnstile import Turnstile
from cardtable.wire.errors import ServiceError
from cardtable.wire.services import SERVICES

FLOOD_PAUSE_SECONDS = 1
_PROMPT_REFUSALS_A_SECOND = 100
_UNARY_KINDS = (b"application/json", b"application/proto")


def too_busy() -> ServiceError:
    return ServiceError("OVERLOADED", "this instance has more calls than it can keep up with", retry_after=1)


def _connect_refusal() -> bytes:
    """Any page may read it, since it tells of nothing but the load."""
    error = too_busy()
    details = [{"type": each.TypeName(), "value": base64.b64encode(each.value).decode()} for each in error.details()]
    body = json.dumps({"code": error.status.lower(), "message": str(error), "details": details})
    head = ["content-type: application/json", f"content-length: {len(body)}", "access-control-allow-origin: *"]
    return "\r\n".join(["HTTP/1.1 429 Too Many Requests", *head, "", body]).encode()


REFUSAL = _connect_refusal()


class Tarpit:
    """It slows callers who send again as soon as they are refused to about one call a second each."""

    def __init__(self) -> None:
        self._second = self._refusals = 0

    async def hold(self) -> None:
        """Before a refusal."""
        second = int(time.monotonic())
        self._second, self._refusals = second, self._refusals + 1 if second == self._second else 1
        if self._refusals > _PROMPT_REFUSALS_A_SECOND:
            await asyncio.sleep(FLOOD_PAUSE_SECONDS)


class Shedder:
    """It picks the requests that are answered with REFUSAL as soon as their headers have been read."""

    def __init__(self, access: Access, turnstile: Turnstile) -> None:
        self._access, self._turnstile = access, turnstile
        self._rpcs = {
            f"/{service.full_name}/{method.name}".encode(): method.name
            for service in SERVICES
            for method in service.methods
        }

    def sheds(self, path: bytes, fields: Iterable[tuple[bytes, bytes]], address: str) -> bool:
        """Whether this is a unary Connect call from a tenant that has jammed the turnstile. If so, it is counted."""
        if not self._turnstile.jammed or path not in self._rpcs:
            return False
        headers = dict(fields)
        forwarded_for, api_key = (
            headers.get(name, b"").decode("latin-1") for name in (b"x-forwarded-for", b"x-api-key")
        )
        key, peer = self._access.identify(address, forwarded_for, api_key)
        if headers.get(b"content-type") not in _UNARY_KINDS or not self._turnstile.is_flooded_by(key or peer):
            return False
        metrics.calls(self._rpcs[path], "OVERLOADED").inc()
        return True
