"""Ids, tokens and invite codes.

Each is a keyed hash of a secret, which is usually a request's. Only digests are stored. A rematch's id and tokens
are derived again whenever it is asked for, so those derivations may not change.
"""

import base64
import hashlib
import hmac
import re
from itertools import count

from cardtable.service.stores.base import PARTITIONS, partition_of
from cardtable.wire.errors import ServiceError

MATCH_ID = re.compile("[0-9a-f]{24}")

# Crockford's base 32, which has no letters that can be taken for digits.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")
_INVITE_LENGTH = 12


def check_match_id(match_id: str) -> str:
    """Only an id of the right form may go into a key, a message or a log."""
    if not match_id:
        raise ServiceError("BAD_REQUEST", "match_id is required")
    if not MATCH_ID.fullmatch(match_id):
        raise ServiceError("MATCH_NOT_FOUND", "there is no such match: an id is 24 hexadecimal digits")
    return match_id


def _derive(secret: bytes, purpose: str) -> bytes:
    return hmac.digest(secret, purpose.encode(), "sha256")


def new_match_id(secret: bytes) -> str:
    return _derive(secret, "match id")[:12].hex()


def rematch_id(match_id: str) -> str:
    return new_match_id(b"rematch " + match_id.encode())


def match_id_beside(secret: bytes, other_id: str) -> str:
    """One in the same partition as another match."""
    candidates = (new_match_id(secret + number.to_bytes(4)) for number in count())
    return next(each for each in candidates if partition_of(each) == partition_of(other_id))


def new_token(secret: bytes, match_id: str, role: str) -> str:
    return "ct_" + base64.urlsafe_b64encode(_derive(secret, f"token {match_id} {role}")[:24]).decode()


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()[:16]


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
