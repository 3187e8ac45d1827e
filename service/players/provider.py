"""The app's own sign-in: its JWTs, checked against the keys that its provider publishes."""

import asyncio
import hashlib
import logging
import math
import time
from collections import OrderedDict

import jwt

from cardtable.service.access import Identity
from cardtable.service.logs import log
from cardtable.service.outbound import FAILURES, Outbound
from cardtable.service.players.identities import GUEST_ID_PREFIX, key_of
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_PLAYER_ID_LENGTH

_REFRESH_SECONDS = 300
_SOONEST_REFRESH_SECONDS = 2  # anyone can name an unknown key, and must not be able to flood the provider
_FETCH_SECONDS = 3
_CLOCK_SKEW_SECONDS = 30
_MOST_REMEMBERED = 50_000
_PROBLEMS: dict[type[Exception], str] = {
    jwt.InvalidAudienceError: "is for another audience",
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidSignatureError: "has a wrong signature",
    jwt.InvalidAlgorithmError: "is not signed as its key requires",
    jwt.MissingRequiredClaimError: "lacks one of iss, aud, sub, iat and exp",
}


class Provider:
    """While the provider is away, the keys that it last gave stay in use."""

    def __init__(self, jwks_url: str, issuer: str, audience: str) -> None:
        self._url, self._issuer, self._audience = jwks_url, issuer, audience
        self._outbound = Outbound(_FETCH_SECONDS)
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._checked: OrderedDict[bytes, tuple[Identity, float]] = OrderedDict()  # with its expiry, by its digest
        self._fetching: asyncio.Task[None] | None = None
        self._fetched_at = -math.inf
        self._away = False

    async def follow_keys(self) -> None:
        while True:
            await self._refresh()
            await asyncio.sleep(_SOONEST_REFRESH_SECONDS * 5 if self._away else _REFRESH_SECONDS)

    async def close(self) -> None:
        if self._fetching:
            self._fetching.cancel()
        await self._outbound.close()

    async def read(self, token: str) -> Identity:
        digest = hashlib.sha256(token.encode(errors="replace")).digest()
        found = self._checked.get(digest)
        if found is None or found[1] <= time.time():
            found = self._checked[digest] = await self._check(token)
            if len(self._checked) > _MOST_REMEMBERED:
                self._checked.popitem(last=False)
        return found[0]

    async def _check(self, token: str) -> tuple[Identity, float]:
        try:
            header = jwt.get_unverified_header(token)
            if str(header.get("alg")).lower().startswith(("none", "hs")):
                raise _wrong("is not signed with a public key")
            claims = jwt.decode(
                token,
                await self._key(header.get("kid")),
                issuer=self._issuer,
                audience=self._audience,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["sub", "iat", "exp"]},
            )
        except jwt.ExpiredSignatureError:
            raise ServiceError("TOKEN_EXPIRED", "this JWT has expired: get a fresh one from the provider") from None
        except (jwt.PyJWTError, UnicodeError) as error:  # its own words can quote the token
            raise _wrong(_PROBLEMS.get(type(error), "cannot be read")) from None
        player_id = claims["sub"]
        is_an_id = 0 < len(player_id) <= MAX_PLAYER_ID_LENGTH and player_id.isprintable()
        if not is_an_id or player_id.startswith(GUEST_ID_PREFIX):
            raise _wrong(f"needs a sub of 1 to {MAX_PLAYER_ID_LENGTH} characters that does not begin {GUEST_ID_PREFIX}")
        return Identity(player_id, key_of(player_id), float(claims["iat"]) * 1000), float(claims["exp"])

    async def _key(self, key_id: str | None) -> jwt.PyJWK:
        if key_id not in self._keys:
            await self._refresh()
        if key_id in self._keys:
            return self._keys[key_id]
        if self._away:
            raise ServiceError("PROVIDER_UNAVAILABLE", "the sign-in provider's keys cannot be fetched", retry_after=2)
        raise _wrong("is signed with a key that the provider does not publish")

    async def _refresh(self) -> None:
        """Callers at the same time share one fetch."""
        if self._fetching is None or self._fetching.done():
            self._fetching = asyncio.create_task(self._fetch())
        await asyncio.shield(self._fetching)

    async def _fetch(self) -> None:
        await asyncio.sleep(max(self._fetched_at + _SOONEST_REFRESH_SECONDS - time.monotonic(), 0))
        self._fetched_at = time.monotonic()
        try:
            published = jwt.PyJWKSet.from_json(await self._outbound.get_text(self._url))
        except (*FAILURES, jwt.PyJWTError, ValueError, AttributeError, TypeError) as error:
            if not self._away:
                log(logging.ERROR, "--jwks-url gave no keys, so they stay as they were", cause=type(error).__name__)
            self._away = True
            return
        keys = {key.key_id: key for key in published.keys if key.key_type != "oct"}
        if not self._keys.keys() <= keys.keys():
            self._checked.clear()
        self._keys, self._away = keys, False


def _wrong(problem: str) -> ServiceError:
    return ServiceError("TOKEN_WRONG", f"this JWT {problem}")
