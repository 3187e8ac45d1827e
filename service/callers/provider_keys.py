"""The keys that a sign-in provider publishes, as a JSON Web Key Set."""

import asyncio
import contextlib
import json
import logging
import math
import time
from collections.abc import Callable
from typing import Any

import jwt
from jwt.algorithms import requires_cryptography

from cardtable.service.logs import log
from cardtable.service.outbound import Outbound, OutboundError

_REFRESH_SECONDS = 300
_RETRY_SECONDS = 10
_SOONEST_REFRESH_SECONDS = 2  # anyone can name an unknown key, and must not be able to flood the provider
_FETCH_SECONDS = 3

ALGORITHMS = tuple(requires_cryptography)
"""Those that have a public key."""


class ProviderKeys:
    """While the provider is away, the keys that it last gave stay in use."""

    def __init__(self, url: str, on_withdrawal: Callable[[], None]) -> None:
        self._url, self._on_withdrawal = url, on_withdrawal
        self._outbound = Outbound(_FETCH_SECONDS)
        self._published: list[dict[str, Any]] = []
        self._fetching: asyncio.Task[None] | None = None
        self._fetched_at = -math.inf
        self.problem = ""
        """Why the last fetch gave no keys."""

    def has(self, key_id: str | None) -> bool:
        return key_id is not None and any(jwk.get("kid") == key_id for jwk in self._published)

    def matching(self, key_id: str | None, algorithm: str) -> list[jwt.PyJWK]:
        """A token and a key may each leave out `kid`, and a key may leave out `alg`."""
        named = [jwk for jwk in self._published if key_id is None or jwk.get("kid", key_id) == key_id]
        return [key for jwk in named if (key := _for_verifying(jwk, algorithm))]

    async def follow(self) -> None:
        while True:
            await self.refresh()
            await asyncio.sleep(_RETRY_SECONDS if self.problem else _REFRESH_SECONDS)

    async def refresh(self) -> None:
        """Callers at the same time share one fetch."""
        if self._fetching is None or self._fetching.done():
            self._fetching = asyncio.create_task(self._fetch())
        await asyncio.shield(self._fetching)

    async def close(self) -> None:
        if self._fetching:
            self._fetching.cancel()
        await self._outbound.close()

    async def _fetch(self) -> None:
        await asyncio.sleep(max(self._fetched_at + _SOONEST_REFRESH_SECONDS - time.monotonic(), 0))
        self._fetched_at = time.monotonic()
        try:
            published = _read_key_set(await self._outbound.get(self._url))
        except OutboundError as error:
            self._note_problem(str(error))
            return
        if any(jwk not in published for jwk in self._published):
            self._on_withdrawal()
        self._published = published
        self._note_problem("" if published else "the key set has no public key for signatures, so no JWT is accepted")

    def _note_problem(self, problem: str) -> None:
        if problem and problem != self.problem:
            log(logging.ERROR, "--jwks-url gave no keys", cause=problem)
        elif self.problem and not problem:
            log(logging.INFO, "--jwks-url gives keys again")
        self.problem = problem


def _read_key_set(data: bytes) -> list[dict[str, Any]]:
    with contextlib.suppress(ValueError, RecursionError):
        match json.loads(data):
            case {"keys": [*keys]}:
                keys = [jwk for jwk in keys if isinstance(jwk, dict)]
                return [jwk for jwk in keys if any(_for_verifying(jwk, algorithm) for algorithm in ALGORITHMS)]
    raise OutboundError('the answer is not a key set, which is JSON with a list called "keys"')


def _for_verifying(jwk: dict[str, Any], algorithm: str) -> jwt.PyJWK | None:
    """None if the key is meant for something else, or cannot be read."""
    with contextlib.suppress(jwt.PyJWTError, ValueError, TypeError):
        is_for_signatures = jwk.get("use", "sig") == "sig" and "verify" in jwk.get("key_ops", ["verify"])
        if is_for_signatures and jwk.get("alg", algorithm) == algorithm:
            return jwt.PyJWK(jwk, algorithm)
    return None
