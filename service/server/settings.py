"""The settings of `cardtable serve`. Each field is a flag, and a CARDTABLE_* variable."""

import argparse
import ipaddress
import os
import re
import socket
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cardtable.service.callers.api_keys import ADMIN_KEY_FILE
from cardtable.service.server.flags import as_time, cores, seconds, whole
from cardtable.wire.limits import MAX_TTL_MS, MIN_TTL_MS

MEMORY, OFF = "memory", "off"
MATCHES_FILE = "matches.sqlite"
_USUAL_PREFIX = "cardtable"
UNANSWERED_MS = 10_000
"""A connection is closed when what was sent on it, such as a heartbeat, has gone unacknowledged for this long."""
WEBHOOK_SECRET = "CARDTABLE_WEBHOOK_SECRET"
"""A variable with no flag, since others can read a command line. It has two secrets during a rotation."""
_SECRET_FORM = re.compile(r"(whsec_)?(?:[A-Za-z0-9+/]{4}){8,}(?:[A-Za-z0-9+/]{2}(==)?|[A-Za-z0-9+/]{3}=?)?")


def _matching(pattern: str, expected: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise argparse.ArgumentTypeError(f"expected {expected}, not {text!r}")
        return text

    return read


def _port_or_off(text: str) -> int | None:
    return None if text.strip().lower() == "off" else whole(0, 65535)(text)


def _origins(text: str) -> tuple[str, ...]:
    """Each is put as a browser would send it."""
    origin = _matching(r"\*|[a-z][a-z0-9+.-]*://[a-z0-9._:\[\]-]+", "an origin such as https://app.example.com")
    found = (origin(word.removesuffix("/")) for word in re.findall(r"[^\s,]+", text.lower()))
    return tuple(re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", each) for each in found)


def _host_names(text: str) -> tuple[str, ...]:
    name = _matching(r"\*|[a-z0-9_.-]+", "a name with no scheme or port, or .example.com for all its subdomains")
    return tuple(name(word).removesuffix(".") for word in re.findall(r"[^\s,]+", text.lower()))


def _audiences(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _switch(text: str) -> bool:
    return _matching("on|off|true|false|1|0", "on or off")(text.strip().lower()) in ("on", "true", "1")


def _web_address(text: str) -> str:
    """It may hold a secret, so it is not quoted."""
    from cardtable.service.outbound import check_address  # its library takes a while to import

    if not re.fullmatch(r"(?i)https?://[^\s/?#]+\S*", url := text.strip()):
        raise argparse.ArgumentTypeError("expected an address that begins with https:// or http://")
    try:
        check_address(url)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    if urlsplit(url).port == 0:
        raise argparse.ArgumentTypeError("expected a port from 1 to 65535")
    return url


def _collector(text: str) -> str:
    """Its scheme may be left out."""
    _web_address(text if "://" in text else f"https://{text.strip()}")
    return text.strip()


def read_database_address(text: str) -> str | Path:
    """A URL may hold a password, so it is not quoted."""
    if re.match("postgres(ql)?://", text := text.strip()):
        return text
    name = text.removeprefix("sqlite:///")
    if re.search("://|^postgres(ql)?:|^host=|:.*@", name) or not Path(name).suffix:
        expected = "a postgresql:// URL, or a SQLite file with an ending, such as players.sqlite"
        raise argparse.ArgumentTypeError(f"expected {expected}")
    return Path(name).expanduser().absolute()


def _database(text: str) -> str | Path:
    try:
        return word if (word := text.strip().lower()) in (MEMORY, OFF) else read_database_address(text)
    except argparse.ArgumentTypeError as error:
        raise argparse.ArgumentTypeError(f"{error}; or {MEMORY} or {OFF}") from None


class _Extend(argparse.Action):
    """A list's flag may be given again. Together they take the place of the variable."""

    def __call__(self, _: Any, found: argparse.Namespace, values: Any, option_string: str | None = None) -> None:
        earlier = getattr(found, self.dest)
        setattr(found, self.dest, earlier + values if isinstance(earlier, tuple) else values)


def _flag(default: Any, read: Callable[[str], Any], metavar: str, text: str, **options: Any) -> Any:
    options |= {"type": read, "metavar": metavar, "help": text}
    return field(default=default, metadata=options, repr=metavar != "URL")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    host: str = _flag("127.0.0.1", str, "HOST", "the address to listen on")
    port: int = _flag(50051, whole(0, 65535), "PORT", "the gRPC port, or 0 for any free one")
    http_port: int | None = _flag(
        8080, _port_or_off, "PORT", "for the web table, Connect and gRPC-Web: 0 for any free one, or off"
    )
    web_table: str = _flag("on", _matching("on|off", "on or off"), "on|off", "whether that port serves the web table")
    cors_origins: tuple[str, ...] = _flag(
        (), _origins, "ORIGINS", "other sites whose pages may call the HTTP port, with commas between, or *"
    )
    allowed_hosts: tuple[str, ...] = _flag(
        (), _host_names, "NAMES", "the names that a server on loopback answers to, besides the local ones"
    )
    data: Path | None = _flag(None, Path, "FOLDER", "for the server's files (default: the user's data folder)")
    database: str | Path | None = _flag(
        None, _database, "URL", "for players: postgresql://, a SQLite file, memory or off (default: a file in --data)"
    )
    history: str = _flag(
        "players", _matching("players|all", "players or all"), "players|all", "whose finished matches are kept"
    )
    history_ttl: float | None = _flag(
        None, seconds(86400, 36600 * 86400), "TIME", "how long a finished match is kept (default: for good)"
    )
    pools: Path | None = _flag(None, Path, "FILE", "your own pools for matchmaking, in TOML")
    redis: str | None = _flag(None, str, "URL", "keep matches in Redis: redis://, redis+sentinel://, redis+cluster://")
    redis_prefix: str = _flag(
        _USUAL_PREFIX, _matching(r"[A-Za-z0-9_.:-]{1,64}", "letters, digits or _.:-"), "TEXT", "the start of every key"
    )
    redis_replicas: int | None = _flag(
        None, whole(0, 16), "N", "acknowledge a change only once N replicas have it (default: those that there are)"
    )
    workers: int = _flag(1, whole(1, 256), "N", "processes sharing the port; more than one needs --redis")
    ttl: float = _flag(
        86400.0, seconds(MIN_TTL_MS / 1000, MAX_TTL_MS / 1000), "TIME", "how long an idle match is kept by default"
    )
    tls_cert: Path | None = _flag(None, Path, "FILE", "serve TLS with this PEM certificate chain")
    tls_key: Path | None = _flag(None, Path, "FILE", "the certificate's PEM private key")
    api_keys: Path | None = _flag(None, Path, "FILE", "lines of: KEY SCOPE[,SCOPE...] [CALLS_A_SECOND]")
    guests: bool = _flag(False, _switch, "on|off", "allow guests despite keys", nargs="?", const=True)
    guest_ttl: float = _flag(90 * 86400.0, seconds(1, 3660 * 86400), "TIME", "how long an idle guest is kept")
    jwks_url: str | None = _flag(None, _web_address, "URL", "accept the app's JWTs, signed with the keys found here")
    jwt_issuer: str | None = _flag(None, str, "TEXT", "the iss that those JWTs must have")
    jwt_audience: tuple[str, ...] = _flag(
        (), _audiences, "TEXT", "the aud or client_id that those JWTs must have; several have commas between"
    )
    webhook_url: str | None = _flag(None, _web_address, "URL", f"post matches' news here, signed with {WEBHOOK_SECRET}")
    webhook_backlog: int = _flag(100_000, whole(2, 10**8), "N", "waiting webhooks, beyond which only endings are added")
    rate_limit: int | None = _flag(
        None,
        whole(0, 10**9),
        "N",
        "calls a second for each address, or 0 for no limit (default: 500, none on loopback)",
    )
    key_rate_limit: int = _flag(10_000, whole(0, 10**9), "N", "calls a second for an API key with no rate of its own")
    daily_allowance: int = _flag(
        20_000, whole(0, 10**9), "N", "matches that an address with no API key may add in a day, or 0 for no limit"
    )
    trusted_proxies: int = _flag(0, whole(0, 16), "N", "how many proxies in front add to x-forwarded-for")
    max_calls: int = _flag(1000, whole(1, 10**6), "N", "calls at once in each worker, not counting those that wait")
    max_queued: int = _flag(1000, whole(1, 10**6), "N", "gRPC calls waiting for each worker to get to them")
    max_watchers: int = _flag(20_000, whole(1, 10**7), "N", "watches and waiting calls at once in each worker")
    cached_matches: int = _flag(120_000, whole(1, 10**8), "N", "matches that each worker keeps ready to play on")
    search_threads: int | None = _flag(
        None, whole(1, 1024), "N", "threads for each kind of search in each worker (default: its cores)"
    )
    heartbeat: float = _flag(15.0, seconds(0.05, 3600), "TIME", "how often a quiet watch gets an empty message")
    drain_delay: float = _flag(0.0, seconds(0, 3600), "TIME", "how long to go on serving, unhealthy, after SIGTERM")
    max_connection_age: float = _flag(
        0.0, seconds(0, 86_400), "TIME", "ask a gRPC client to connect anew after this long, or 0 for never"
    )
    metrics_port: int | None = _flag(None, whole(1, 65535), "PORT", "serve Prometheus metrics on this port")
    otlp_endpoint: str | None = _flag(None, _collector, "URL", "send traces to this OTLP gRPC collector")
    log_level: str = _flag(
        "info", _matching("(?i)debug|info|warning|error", "debug, info, warning or error"), "LEVEL", "the least to log"
    )
    log_format: str = _flag("text", _matching("text|json", "text or json"), "FORMAT", "text or json")

    def __post_init__(self) -> None:
        jwt_settings = self.jwks_url, self.jwt_issuer, self.jwt_audience
        for problem, found in {
            "more than one worker needs --redis, since workers share no memory": self.workers > 1 and not self.redis,
            "--database memory cannot go with --redis, whose instances must share their players: use a file, or off": (
                self.database == MEMORY and self.redis
            ),
            "--history all needs a --database": self.history == "all" and self.database == OFF,
            "--port and --http-port must differ": self.port and self.port == self.http_port,
            "--redis-replicas needs --redis": self.redis_replicas and not self.redis,
            "--tls-cert and --tls-key go together": bool(self.tls_cert) != bool(self.tls_key),
            "--jwks-url, --jwt-issuer and --jwt-audience go together": any(jwt_settings) and not all(jwt_settings),
            f"--webhook-url needs {WEBHOOK_SECRET} to be 24 bytes or more in base64: make one with "
            "`echo whsec_$(openssl rand -base64 32)`": self.webhook_url
            and not all(map(_SECRET_FORM.fullmatch, self.webhook_secrets)),
        }.items():
            if found:
                raise ValueError(problem)

    @property
    def webhook_secrets(self) -> list[str]:
        return re.split(r"[\s,]+", os.environ.get(WEBHOOK_SECRET, "").strip())

    @property
    def admin_key(self) -> Path | None:
        """Where a server with no key file has its one key. A server inside another command has no `data`."""
        return self.data / ADMIN_KEY_FILE if self.data and not self.api_keys else None

    @property
    def matches_file(self) -> Path | None:
        """None with Redis, and for a throwaway."""
        return self.data / MATCHES_FILE if self.data and not self.redis and self.database != MEMORY else None

    @property
    def has_database(self) -> bool:
        """Redis's instances never get a throwaway in place of a file."""
        return self.database != OFF and bool(self.database_address or not self.redis)

    @property
    def database_address(self) -> str | Path | None:
        """None for a throwaway. Deployments that differ only in their prefix keep their players apart."""
        if self.database:
            return None if self.database in (MEMORY, OFF) else self.database
        is_usual = self.redis_prefix == _USUAL_PREFIX or not self.redis
        return self.data and self.data / ("players.sqlite" if is_usual else f"players-{self.redis_prefix}.sqlite")

    @property
    def loopback(self) -> bool:
        found = socket.getaddrinfo(self.host, None)
        return all(ipaddress.ip_address(address[0]).is_loopback for *_, address in found)

    @property
    def threads(self) -> int:
        return self.search_threads or max(1, cores() // self.workers)

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"


def add_flags(parser: argparse.ArgumentParser) -> None:
    for setting in fields(Settings):
        options = dict(setting.metadata)
        if setting.default == ():
            options["action"] = _Extend
        if setting.default not in (None, ()) and setting.default is not False:
            shown = as_time(setting.default) if type(setting.default) is float else setting.default
            options["help"] += f" (default: {shown})"
        # argparse reads a default that is text just as it would the flag.
        variable = f"CARDTABLE_{setting.name.upper()}"
        default = os.environ.get(variable, "").strip() or setting.default
        if setting.name == "database":  # an empty one is refused, or the image would keep players on its own disk
            default = os.environ.get(variable)
        parser.add_argument(f"--{setting.name.replace('_', '-')}", default=default, **options)


def from_flags(arguments: argparse.Namespace) -> Settings:
    return Settings(**{setting.name: getattr(arguments, setting.name) for setting in fields(Settings)})
