"""Reads the --redis URL. No error quotes it, because it may hold a password."""

import ssl
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

Address = tuple[str, int]

_FORMS = (
    "redis://[USER:PASSWORD@]HOST[:PORT][/DB], redis+sentinel://HOST:PORT,HOST:PORT/NAME[/DB] "
    "or redis+cluster://HOST:PORT,HOST:PORT, with rediss for TLS"
)
_VERIFY_OPTIONS = ("ssl_include_verify_flags", "ssl_exclude_verify_flags")
_TLS_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_check_hostname", *_VERIFY_OPTIONS)
_SENTINEL_OPTIONS = ("sentinel_username", "sentinel_password")


@dataclass(frozen=True, slots=True)
class RedisUrl:
    mode: str
    """Empty for a standalone server, else "sentinel" or "cluster"."""
    addresses: tuple[Address, ...]
    primary_name: str
    tls: dict[str, Any] | None
    login: dict[str, Any] = field(repr=False)
    sentinel_login: dict[str, Any] = field(repr=False)


def parse_url(url: str) -> RedisUrl:
    try:
        return _parse(url.strip())
    except (ValueError, KeyError):
        raise ValueError(
            f"the Redis URL must look like {_FORMS}; its options are {', '.join(_TLS_OPTIONS)} with TLS and "
            f"{', '.join(_SENTINEL_OPTIONS)} with Sentinel; percent-encode any / ? # or % in a password"
        ) from None


def _parse(url: str) -> RedisUrl:
    scheme, _, rest = url.partition("://")
    protocol, _, mode = scheme.lower().partition("+")
    rest, _, query = rest.partition("?")
    authority, *path = rest.rstrip("/").split("/")
    credentials, _, hosts = authority.rpartition("@")
    username, _, password = credentials.partition(":")
    options = dict(parse_qsl(query.replace("+", "%2B"), strict_parsing=True))
    addresses = tuple(_address(host, 26379 if mode == "sentinel" else 6379) for host in hosts.split(","))
    name = unquote(path.pop(0)) if mode == "sentinel" and path else ""
    database = int(path.pop(0)) if path else 0

    allowed = _TLS_OPTIONS * (protocol == "rediss") + _SENTINEL_OPTIONS * (mode == "sentinel")
    fits_mode = {"": len(addresses) == 1, "sentinel": bool(name), "cluster": database == 0}
    if protocol not in ("redis", "rediss") or not fits_mode.get(mode) or path or set(options) - set(allowed):
        raise ValueError
    tls: dict[str, Any] = {option: options[option] for option in _TLS_OPTIONS if option in options}
    tls["ssl_check_hostname"] = options.get("ssl_check_hostname", "").lower() not in ("false", "no", "0")
    for option in set(_VERIFY_OPTIONS) & set(tls):
        tls[option] = [ssl.VerifyFlags[name] for name in tls[option].upper().split(",")]
    return RedisUrl(
        mode,
        addresses,
        name,
        tls if protocol == "rediss" else None,
        {"username": unquote(username) or None, "password": unquote(password) or None, "db": database},
        {"username": options.get("sentinel_username"), "password": options.get("sentinel_password")},
    )


def _address(text: str, default_port: int) -> Address:
    parts = urlsplit(f"//{text}")
    if not parts.hostname or parts.fragment:
        raise ValueError
    return parts.hostname, parts.port or default_port
