"""Ids, tokens and invite codes.

Each is a keyed hash whose key is the caller's secret, usually a request id. So any instance gives
a resend the same answer, with no index and no secret of the server's. Only digests are stored.
None of these derivations may change: a resend has to work across an upgrade.
"""

import base64
import hashlib
import hmac
import re
import secrets
import uuid

from google.protobuf.message import Message

from cardtable.service.stores.base import PARTITIONS, partition_of
from cardtable.wire.errors import ServiceError

MATCH_ID = re.compile("[0-9a-f]{24}")

# Crockford's base 32, which has no letters that can be taken for digits.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")
_INVITE_LENGTH = 12


def read_request_id(text: str) -> bytes:
    if not text:
        return secrets.token_bytes(16)
    try:
        secret = uuid.UUID(text.strip()).bytes if len(text) < 64 else b""
    except ValueError:
        secret = b""
    if not any(secret):
        raise ServiceError("BAD_REQUEST", "request_id must be a random UUID, since the tokens are derived from it")
    return secret


def _derive(secret: bytes, purpose: str) -> bytes:
    return hmac.digest(secret, purpose.encode(), "sha256")


def new_match_id(secret: bytes) -> str:
    return _derive(secret, "match id")[:12].hex()


def new_token(secret: bytes, match_id: str, role: str) -> str:
    return "ct_" + base64.urlsafe_b64encode(_derive(secret, f"token {match_id} {role}")[:24]).decode()


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()[:16]


def request_digest(secret: bytes, request: Message, *ignored: str) -> bytes:
    """Tells a resend from another request with the same id."""
    bare = type(request)()
    bare.CopyFrom(request)
    for name in ("request_id", *ignored):
        bare.ClearField(name)
    return hmac.digest(secret, b"request " + bare.SerializeToString(deterministic=True), "sha256")[:8]


def new_invite(secret: bytes, match_id: str) -> str:
    """60 bits, of which the last 6 are the match's partition: `7K2M-9QXD-4TRB`."""
    number = int.from_bytes(_derive(secret, "invite")[:8]) // PARTITIONS * PARTITIONS + partition_of(match_id)
    code = "".join(_ALPHABET[number >> 5 * place & 31] for place in reversed(range(_INVITE_LENGTH)))
    return "-".join((code[:4], code[4:8], code[8:]))


def read_invite(text: str) -> tuple[int, str]:
    """An invite code's partition and digest."""
    code = re.sub(r"[\s\u2010-\u2015-]", "", text[:100]).upper().translate(_LOOKALIKES)
    if len(code) != _INVITE_LENGTH or not set(code) <= set(_ALPHABET):
        raise ServiceError("BAD_REQUEST", "an invite code is 12 letters and digits, as in 7K2M-9QXD-4TRB")
    return (_ALPHABET.index(code[-2]) * 32 + _ALPHABET.index(code[-1])) % PARTITIONS, digest(code).hex()
