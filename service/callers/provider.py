"""The app's own sign-in: its JWTs, checked against the keys that its provider publishes."""

import contextlib
import hashlib
import time
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import jwt

from cardtable.service.callers.access import Identity
from cardtable.service.callers.identities import GUEST_ID_PREFIX, key_of
from cardtable.service.callers.provider_keys import ALGORITHMS, ProviderKeys
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_PLAYER_ID_LENGTH

_MOST_SECONDS_EXPIRED = 30
_MOST_SECONDS_AHEAD = 300
_MOST_REMEMBERED = 50_000
_PROBLEMS: dict[type[Exception], str] = {
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.exceptions.InvalidSubjectError: "has a sub that is not text",
    jwt.MissingRequiredClaimError: "lacks one of iss, sub, iat and exp",
}


class Provider:
    def __init__(self, jwks_url: str, issuer: str, audiences: Sequence[str]) -> None:
        self._issuer, self._audiences = issuer, audiences
        self._checked: OrderedDict[bytes, tuple[Identity, float]] = OrderedDict()  # with its expiry, by its digest
        self.keys = ProviderKeys(jwks_url, self._checked.clear)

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
            claims = await self._verify(token)
        except jwt.ExpiredSignatureError:
            raise _expired() from None
        except jwt.ImmatureSignatureError:  # not TOKEN_WRONG, on which an app forgets its player
            message = "this JWT is not valid yet: the provider's clock or this server's may be wrong"
            raise ServiceError("PROVIDER_UNAVAILABLE", message, retry_after=10) from None
        except (jwt.PyJWTError, UnicodeError) as error:  # its own words can quote the token
            raise _wrong(_PROBLEMS.get(type(error), "cannot be read")) from None
        if float(claims["exp"]) + _MOST_SECONDS_EXPIRED < time.time():
            raise _expired()
        named = claims.get("aud", claims.get("client_id"))  # Cognito's access tokens have only the second
        if not any(audience in self._audiences for audience in (named if isinstance(named, list) else [named])):
            raise _wrong("is for another audience")
        player_id = claims["sub"]
        is_an_id = 0 < len(player_id) <= MAX_PLAYER_ID_LENGTH and player_id.isprintable()
        if not is_an_id or player_id.startswith(GUEST_ID_PREFIX):
            raise _wrong(f"needs a sub of 1 to {MAX_PLAYER_ID_LENGTH} characters that does not begin {GUEST_ID_PREFIX}")
        return Identity(player_id, key_of(player_id), float(claims["iat"]) * 1000), float(claims["exp"])

    async def _verify(self, token: str) -> dict[str, Any]:
        """Gives its claims. If no key that is known has signed it, the provider may have a new one."""
        header = jwt.get_unverified_header(token)
        if header.get("alg") not in ALGORITHMS:
            raise _wrong("is not signed with a public key")
        if claims := self._decode(token, header):
            return claims
        if self.keys.has(header.get("kid")):
            raise _wrong("has a wrong signature, or is not signed as its key requires")
        await self.keys.refresh()
        if claims := self._decode(token, header):
            return claims
        if self.keys.problem:
            raise ServiceError("PROVIDER_UNAVAILABLE", "the sign-in provider's keys cannot be fetched", retry_after=2)
        raise _wrong("is not signed with a key that the provider publishes")

    def _decode(self, token: str, header: dict[str, Any]) -> dict[str, Any] | None:
        for key in self.keys.matching(header.get("kid"), header["alg"]):
            with contextlib.suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError):
                return jwt.decode(
                    token,
                    key,
                    issuer=self._issuer,
                    leeway=_MOST_SECONDS_AHEAD,
                    options={"require": ["sub", "iat", "exp"], "verify_aud": False},
                )
        return None


def _expired() -> ServiceError:
    return ServiceError("TOKEN_EXPIRED", "this JWT has expired: get a fresh one from the provider")


def _wrong(problem: str) -> ServiceError:
    return ServiceError("TOKEN_WRONG", f"this JWT {problem}")
