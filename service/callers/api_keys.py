"""API keys: the operator's key file, or the one admin key that a server with no such file makes for itself."""

import contextlib
import hashlib
import json
import os
import re
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path

SCOPES = ("create", "analyse", "admin")
SHORTEST_KEY = 16
ADMIN_KEY_FILE = "admin.key"
_KEY_FORM = re.compile(rf"[A-Za-z0-9_.+/=~-]{{{SHORTEST_KEY},}}")
_KEY_RULE = f"a key is at least {SHORTEST_KEY} letters, digits or _.+/=~-, with no quotes"


@dataclass(frozen=True, slots=True)
class ApiKey:
    digest: bytes
    scopes: frozenset[str]
    rate: float | None = None


def digest_of_key(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


def read_keys(path: Path) -> list[ApiKey]:
    """Read lines of `KEY SCOPE[,SCOPE...] [CALLS_A_SECOND]`. An error names the line, never its text."""
    keys: dict[bytes, ApiKey] = {}
    for number, line in enumerate(_text_of(path).splitlines(), 1):
        words = re.sub(r"(^|\s)#.*", "", line).replace(",", " ").split()
        if not words:
            continue
        key, *scopes = words
        rate = float(scopes.pop()) if scopes and re.fullmatch(r"[0-9]+(\.[0-9]+)?", scopes[-1]) else None
        named = frozenset(scope.lower().replace("analyze", "analyse") for scope in scopes)
        if not _KEY_FORM.fullmatch(key):
            problem = _KEY_RULE
        elif not named or not named <= set(SCOPES):
            problem = f"after the key come its scopes ({', '.join(SCOPES)}), and then at most a rate"
        elif (digest := digest_of_key(key)) in keys:
            problem = "this key is on an earlier line too"
        else:
            keys[digest] = ApiKey(digest, named, rate)
            continue
        raise ValueError(f"{path}, line {number}: {problem}")
    if not keys:
        raise ValueError(f"{path} has no keys")
    return list(keys.values())


def make_admin_key(folder: Path) -> None:
    """Unless there is one. Servers that start together get the same key, and only its owner can read it."""
    path = folder / ADMIN_KEY_FILE
    if path.exists():
        return
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=folder) as draft, contextlib.suppress(FileExistsError):
        print(secrets.token_hex(32), file=draft, flush=True)
        os.fsync(draft.fileno())
        path.hardlink_to(draft.name)


def read_admin_key(path: Path) -> list[ApiKey]:
    """It has every scope, and no limit on its rate."""
    if not _KEY_FORM.fullmatch(key := _text_of(path).strip()):
        raise ValueError(f"{path} must hold one key and nothing else, and {_KEY_RULE}: delete it to get a new one")
    return [ApiKey(digest_of_key(key), frozenset(SCOPES), rate=0)]


def _text_of(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(json.detect_encoding(data), errors="replace")
