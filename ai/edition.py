"""What tells this release's bots from any other's, whose moves may differ."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_SOURCES = ".py", ".pyx", ".pxd", ".h", ".weights"


@cache
def edition() -> str:
    """It is the same on every machine, so it is a digest of the sources and not of what they compile to."""
    digest = hashlib.sha256(version("cardtable").encode())
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.suffix in _SOURCES:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
