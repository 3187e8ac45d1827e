"""Who is calling, what their API key allows, and how often they may call."""

import hashlib
import json
import re
import time
from collections import OrderedDict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import IPv6Address
from pathlib import Path
from typing import NamedTuple

from cardtable.wire.errors import ServiceError

SCOPES = ("create", "analyse", "admin")
SHORTEST_KEY = 16
WRONG_INVITES_A_MINUTE = 30
MATCHES_A_MINUTE = 30
"""For a caller who lacks the `create` scope."""
PLAYERS_AT_AN_ADDRESS = 10
"""An address's players may start as many matches as this many could."""
GUESTS_AN_HOUR = 120
_MOST_BUCKETS = 100_000
_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([^:]*):\d+")


@dataclass(frozen=True, slots=True)
class ApiKey:
    digest: bytes
    scopes: frozenset[str]
    rate: float | None = None


class Identity(NamedTuple):
    """Whose a player's token is. The player may since have been deleted."""

    id: str
    key: str
    issued_at: float
    """In milliseconds."""
    guest: bool = False


@dataclass(slots=True)
class Caller:
    peer: str
    key: ApiKey | None
    scopes: frozenset[str]
    token: str
    deadline: float | None = None
    """When the reply must be on its way, on `time.monotonic`."""
    player: Identity | None = None

    @property
    def party(self) -> Hashable:
        """Whose share of the server the call uses."""
        return self.key or self.peer


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


@lru_cache(maxsize=4096)
def _network(address: str) -> str:
    """One IPv6 user has a whole /64 of addresses, so that counts as one peer. Some proxies add a port."""
    if with_port := _WITH_PORT.fullmatch(address):
        address = with_port[1] or with_port[2]
    try:
        ip = IPv6Address(address)
    except ValueError:
        return address[:64]
    return str(ip.ipv4_mapped or IPv6Address(int(ip) >> 64 << 64))


def read_keys(path: Path) -> list[ApiKey]:
    """Read lines of `KEY SCOPE[,SCOPE...] [CALLS_A_SECOND]`. An error names the line, never its text."""
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data), errors="replace")
    keys: dict[bytes, ApiKey] = {}
    for number, line in enumerate(text.splitlines(), 1):
        words = re.sub(r"(^|\s)#.*", "", line).replace(",", " ").split()
        if not words:
            continue
        key, *scopes = words
        rate = float(scopes.pop()) if scopes and re.fullmatch(r"[0-9]+(\.[0-9]+)?", scopes[-1]) else None
        named = frozenset(scope.lower().replace("analyze", "analyse") for scope in scopes)
        if not re.fullmatch(rf"[A-Za-z0-9_.+/=~-]{{{SHORTEST_KEY},}}", key):
            problem = f"a key is at least {SHORTEST_KEY} letters, digits or _.+/=~-, with no quotes"
        elif not named or not named <= set(SCOPES):
            problem = f"after the key come its scopes ({', '.join(SCOPES)}), and then at most a rate"
        elif _digest(key) in keys:
            problem = "this key is on an earlier line too"
        else:
            keys[_digest(key)] = ApiKey(_digest(key), named, rate)
            continue
        raise ValueError(f"{path}, line {number}: {problem}")
    if not keys:
        raise ValueError(f"{path} has no keys")
    return list(keys.values())


class Buckets:
    """Token buckets, of which the least recently used are forgotten."""

    def __init__(self) -> None:
        self._levels: OrderedDict[object, tuple[float, float]] = OrderedDict()

    def take(self, who: object, rate: float, burst: float, amount: int = 1) -> float:
        """Take `amount` and return 0, or return how long it will be until there is one to take."""
        now = time.monotonic()
        level, then = self._levels.pop(who, (burst, now))
        level = min(burst, level + (now - then) * rate)
        wait = 0 if level >= amount else (1 - level) / rate
        self._levels[who] = (level if wait else level - amount, now)
        if len(self._levels) > _MOST_BUCKETS:
            self._levels.popitem(last=False)
        return wait


class Access:
    """A rate of 0 is no limit. Rates are counted in this process alone."""

    def __init__(
        self, keys: Iterable[ApiKey], *, loopback: bool, proxies: int, peer_rate: float, key_rate: float
    ) -> None:
        """`proxies` is how many proxies in front of this server add to x-forwarded-for."""
        self._keys = {key.digest: key for key in keys}
        self._keyless = frozenset(() if self._keys else ("create", "analyse"))
        self._local = frozenset(SCOPES) if loopback and not proxies and not self._keys else self._keyless
        self._proxies = proxies
        self._peer_rate = peer_rate
        self._key_rate = key_rate
        self._calls = Buckets()
        self._invites = Buckets()
        self._matches = Buckets()
        self._guests = Buckets()

    def replace_keys(self, keys: Iterable[ApiKey]) -> None:
        self._keys = {key.digest: key for key in keys}

    def identify(self, address: str, forwarded_for: str, api_key: str) -> tuple[ApiKey | None, str]:
        """The key and the peer. A client can write the start of x-forwarded-for, so only the proxies are believed."""
        hops = forwarded_for.split(",")
        peer = _network(hops[-self._proxies].strip() if forwarded_for and 0 < self._proxies <= len(hops) else address)
        return self._keys.get(_digest(api_key)) if api_key else None, peer

    def admit(
        self,
        address: str,
        forwarded_for: str,
        api_key: str,
        token: str,
        *,
        from_a_page: bool = False,
    ) -> Caller:
        key, peer = self.identify(address, forwarded_for, api_key)
        rate = self._peer_rate if key is None else self._key_rate if key.rate is None else key.rate
        if rate and (wait := self._calls.take(key or peer, rate, max(1, 2 * rate))):
            whose = "API key" if key else "address"
            raise ServiceError("RATE_LIMITED", f"this {whose} is over its {rate:g} calls a second", retry_after=wait)
        if api_key and self._keys and key is None:
            raise ServiceError("API_KEY_WRONG", "the x-api-key is not one of this server's")
        # Any web page can make a browser call loopback, so that is not taken for the operator.
        keyless = self._keyless if forwarded_for or from_a_page else self._local
        return Caller(peer, key, key.scopes if key else keyless, token)

    def require(self, caller: Caller, scope: str) -> None:
        if scope in caller.scopes:
            return
        if caller.key:
            raise ServiceError("NOT_PERMITTED", f"this needs an API key with the {scope} scope, and yours lacks it")
        if self._keys:
            raise ServiceError("API_KEY_MISSING", f"this needs an API key with the {scope} scope, sent as x-api-key")
        raise ServiceError("NOT_PERMITTED", f"with no API keys, {scope} is only for direct calls over loopback")

    def is_limited(self, caller: Caller) -> bool:
        """Whether the caps for an address apply."""
        return caller.key is None and bool(self._peer_rate)

    def require_to_create(self, caller: Caller) -> None:
        if not caller.player:
            self.require(caller, "create")

    def charge_match(self, caller: Caller) -> None:
        """For the ways to make a match that need no `create` scope: as a player, by a rematch, and by a fork."""
        if "create" in caller.scopes:
            return
        shares = {("address", caller.peer): 1}
        if caller.player:
            shares = {("player", caller.player.key): 1, ("address's players", caller.peer): PLAYERS_AT_AN_ADDRESS}
        for who, share in shares.items():
            if wait := self._matches.take(who, share * MATCHES_A_MINUTE / 60, share * MATCHES_A_MINUTE):
                raise ServiceError("RATE_LIMITED", f"too many new matches from this {who[0]}", retry_after=wait)

    def charge_guest(self, caller: Caller) -> None:
        if self.is_limited(caller) and (wait := self._guests.take(caller.peer, GUESTS_AN_HOUR / 3600, GUESTS_AN_HOUR)):
            raise ServiceError("RATE_LIMITED", f"an address may make {GUESTS_AN_HOUR} guests an hour", retry_after=wait)

    def charge_invite(self, caller: Caller, amount: int = 1) -> None:
        """Charge for trying an invite code before it is looked up. An `amount` of -1 refunds a right one."""
        allowed = WRONG_INVITES_A_MINUTE * (100 if caller.key else 1)
        if wait := self._invites.take(caller.key or caller.peer, allowed / 60, allowed, amount):
            raise ServiceError("RATE_LIMITED", "too many wrong invite codes: wait, then try again", retry_after=wait)
