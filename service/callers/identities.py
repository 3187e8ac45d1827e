"""Whose a player's token is. That takes no look at the store, so a move with one costs no more than with a seat's."""

import base64
import hashlib
import hmac
import math
from collections.abc import Awaitable, Callable
from functools import lru_cache

from cardtable.service.callers.access import Identity
from cardtable.wire.errors import ServiceError

GUEST_ID_PREFIX = "guest_"
_GUEST_TOKEN_PREFIX = "ctp_"
_TAG_LENGTH = 4


def key_of(player_id: str) -> str:
    """An id is a stranger's text, so this stands for it in the store's keys."""
    return hashlib.sha256(player_id.encode(errors="replace")).hexdigest()[:32]


def tag_of(player_id: str) -> str:
    """What tells apart two players of like names. Nobody can choose theirs."""
    return player_id and base64.b32encode(bytes.fromhex(key_of(player_id)))[:_TAG_LENGTH].decode()


def start_of_key(tag: str) -> str:
    """That of every player with the tag. A letter of a tag has five bits, and a digit of a key four."""
    return base64.b32decode(tag.ljust(8, "A")).hex()[: _TAG_LENGTH * 5 // 4]


def named(player_id: str) -> Identity:
    """For an admin, who acts for a player with no token of theirs."""
    return Identity(player_id, key_of(player_id), math.inf, player_id.startswith(GUEST_ID_PREFIX))


def new_guest_token(secret: bytes) -> str:
    return _GUEST_TOKEN_PREFIX + base64.urlsafe_b64encode(hmac.digest(secret, b"guest", "sha256")[:24]).decode()


@lru_cache(maxsize=16_384)
def guest_with(token: str) -> Identity:
    """A guest's id is a digest of their token, which is therefore stored nowhere."""
    return named(GUEST_ID_PREFIX + hashlib.sha256(b"guest " + token.encode(errors="replace")).hexdigest()[:32])


class Identities:
    def __init__(self, read_jwt: Callable[[str], Awaitable[Identity]] | None, *, guests: bool) -> None:
        self._read_jwt = read_jwt
        self._guests = guests

    def is_a_players(self, token: str) -> bool:
        """By its form alone."""
        return token.startswith(_GUEST_TOKEN_PREFIX) or (self._read_jwt is not None and "." in token)

    async def identify(self, token: str) -> Identity:
        if self._read_jwt and "." in token:
            return await self._read_jwt(token)
        self.require_guests()
        return guest_with(token[:100])

    def read_guest(self, token: str) -> Identity:
        """For a guest's token in a request's field."""
        if not token.startswith(_GUEST_TOKEN_PREFIX):
            raise ServiceError("BAD_REQUEST", "guest_token must be the token that CreatePlayer gave the guest")
        return guest_with(token[:100])

    def require_guests(self) -> None:
        if not self._guests:
            raise ServiceError("NOT_PERMITTED", "this server has API keys, so it has guests only with --guests")
