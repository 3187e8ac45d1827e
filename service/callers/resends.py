"""What makes a request that gives out tokens safe to send again, and no password.

Its tokens are derived from its `request_id` and from a secret that the deployment keeps in its store. So any
instance gives a resend the same tokens, and an id alone gives none.
"""

import hmac
import math
import secrets
import time
import uuid
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from cardtable.service.callers import tokens
from cardtable.service.callers.access import Caller
from cardtable.service.stores.base import Store
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_RESEND_MS

_SECRET_KEY = "secret"
_SECRET_BYTES = 32
_LOOK_AGAIN_SECONDS = 5
_DIGEST_BYTES = 8
_RANDOM_VERSIONS = "47"
_WELL_KNOWN_EXAMPLES = ("3fa85f6457174562", "550e8400e29b41d4", "f47ac10b58cc4372", "9b1deb4d3b7d4bad")
_FEWEST_SHAPES = 15  # a random id has 28 on average, and fewer than this under once in a thousand million


class Request(NamedTuple):
    id: bytes
    """A digest of the `request_id`."""
    secret: bytes
    """From the `request_id` and the deployment's secret."""
    digest: bytes
    """Of the request's other fields, and of who sent it."""

    def require_same_as(self, digest: bytes) -> None:
        if digest != self.digest:
            raise reused("was used for a different request, or by another caller")

    def require_resend_of(self, digest: bytes, sent_at: int, now: int) -> None:
        """For a request whose id has been used already."""
        self.require_same_as(digest)
        if now - sent_at > MAX_RESEND_MS:
            raise reused(f"was used over {MAX_RESEND_MS // 60_000} minutes ago, so it is too late to resend")


def reused(how: str) -> ServiceError:
    return ServiceError("REQUEST_ID_REUSED", f"this request_id {how}: use a new UUID")


def read_request_id(text: str) -> bytes:
    if not text:
        return secrets.token_bytes(16)
    try:
        found = uuid.UUID(text.strip()) if len(text) < 64 else None
    except ValueError:
        found = None
    # Hyphens claim a UUID's layout, in which the thirteenth digit is the version. Bare hexadecimal has none.
    if found is None or ("-" in text and found.hex[12] not in _RANDOM_VERSIONS) or not _looks_random(found.hex):
        raise ServiceError("BAD_REQUEST", "request_id must be a fresh random UUID, of version 4 or 7")
    return found.bytes


def _looks_random(digits: str) -> bool:
    """A shape is the two steps between three digits in a row. Constants, counters and patterns have few."""
    steps = [(int(second, 16) - int(first, 16)) % 16 for first, second in pairwise(digits)]
    return len(set(pairwise(steps))) >= _FEWEST_SHAPES and not digits.startswith(_WELL_KNOWN_EXAMPLES)


class Resends:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._secret = b""
        self._looked_at = -math.inf

    async def read(self, message: Any, caller: Caller, *ignored: str) -> Request:
        """`ignored` are fields in which a resend may differ."""
        request_id = read_request_id(message.request_id)
        secret = hmac.digest(await self._deployments_secret(), request_id, "sha256")
        bare = type(message)()
        bare.CopyFrom(message)
        for name in ("request_id", *ignored):
            bare.ClearField(name)
        sender = tokens.digest(caller.player.key if caller.player else caller.token)
        sent = sender + (caller.key.digest if caller.key else b"") + bare.SerializeToString(deterministic=True)
        digest = hmac.digest(secret, b"request " + sent, "sha256")[:_DIGEST_BYTES]
        return Request(tokens.digest(request_id.hex())[:_DIGEST_BYTES], secret, digest)

    async def fleeting_secret(self, request: Request, admit: Callable[[], None]) -> bytes:
        """One that only resends share, for a guest, who outlasts the request. `admit` may refuse any but a resend."""
        keys = self._store.keys(key := f"request:{request.id.hex()}")
        if await keys.get(key) == [None]:
            admit()
        first = await keys.keep_first(key, request.digest + secrets.token_bytes(16), MAX_RESEND_MS)
        request.require_same_as(first[:_DIGEST_BYTES])
        return request.secret + first

    async def _deployments_secret(self) -> bytes:
        """It is looked at again now and then, so that the instances come to agree after the store has been wiped."""
        if self._secret and time.monotonic() - self._looked_at < _LOOK_AGAIN_SECONDS:
            return self._secret
        keys, self._looked_at = self._store.keys(_SECRET_KEY), time.monotonic()
        try:
            if await keys.get(_SECRET_KEY) != [self._secret]:
                self._secret = await keys.keep_first(_SECRET_KEY, self._secret or secrets.token_bytes(_SECRET_BYTES))
        except ServiceError:
            if not self._secret:  # or else a cluster's other primaries can go on
                raise
        return self._secret
