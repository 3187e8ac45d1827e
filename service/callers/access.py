"""Who is calling, what their API key allows, and how often they may call."""

import re
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import IPv6Address
from typing import NamedTuple, TypeVar

from cardtable.service.callers.api_keys import ApiKey, digest_of_key
from cardtable.service.callers.bans import Bans
from cardtable.service.callers.buckets import Buckets
from cardtable.wire.errors import ServiceError

_T = TypeVar("_T")

WRONG_INVITES_A_MINUTE = 30
MATCHES_A_MINUTE = 30
"""For a caller who lacks the `create` scope."""
PLAYERS_AT_AN_ADDRESS = 10
"""An address's players may start as many matches as this many could."""
GUESTS_AN_HOUR = 120
_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([^:]*):\d+")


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
    has_unknown_key: bool = False
    """An open server passes over such a key, until one is needed."""
    bans: Bans = field(default_factory=Bans)
    acting_for: str = ""
    """The key of the player whose token, or whose seat's token, was sent."""

    def act_for(self, key: str) -> None:
        self.bans.check(key)
        self.acting_for = key

    @property
    def tenant(self) -> Hashable:
        """Whose share of the server the call uses: the API key's, or else the address's."""
        return self.key or self.peer

    def has_key_for(self, scope: str) -> bool:
        """For what an open server does not let just anyone do."""
        return self.key is not None and scope in self.key.scopes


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


def _wrong_key() -> ServiceError:
    return ServiceError("API_KEY_WRONG", "the x-api-key is not one of this server's")


class Access:
    """A rate of 0 is no limit. Rates are counted in this process alone."""

    def __init__(
        self, keys: Iterable[ApiKey], *, is_open: bool, proxies: int, peer_rate: float, key_rate: float
    ) -> None:
        """`is_open` lets anyone create and analyse. `proxies` is how many proxies in front add to x-forwarded-for."""
        self.replace_keys(keys)
        self._is_open = is_open
        self._keyless = frozenset(("create", "analyse") if is_open else ())
        self._proxies = proxies
        self._peer_rate = peer_rate
        self._key_rate = key_rate
        self.bans = Bans()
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
        return self._keys.get(digest_of_key(api_key)) if api_key else None, peer

    def admit(self, address: str, forwarded_for: str, api_key: str, token: str) -> Caller:
        key, peer = self.identify(address, forwarded_for, api_key)
        rate = self._peer_rate if key is None else self._key_rate if key.rate is None else key.rate
        if rate and (wait := self._calls.take(key or peer, rate, max(1, 2 * rate))):
            whose = "API key" if key else "address"
            raise ServiceError("RATE_LIMITED", f"this {whose} is over its {rate:g} calls a second", retry_after=wait)
        if api_key and key is None and not self._is_open:
            raise _wrong_key()
        scopes = key.scopes if key else self._keyless
        return Caller(peer, key, scopes, token, has_unknown_key=bool(api_key) and not key, bans=self.bans)

    def require(self, caller: Caller, scope: str) -> None:
        if scope in caller.scopes:
            return
        if caller.key:
            raise ServiceError("NOT_PERMITTED", f"this needs an API key with the {scope} scope, and yours lacks it")
        if caller.has_unknown_key:
            raise _wrong_key()
        message = f"this needs an API key with the {scope} scope, sent as x-api-key"
        if self._is_open:
            message += ": the server's log says where its admin key is"
        raise ServiceError("API_KEY_MISSING", message)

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
                raise ServiceError(
                    "RATE_LIMITED", f"too many new matches, rematches or forks from this {who[0]}", retry_after=wait
                )

    def charge_guest(self, caller: Caller) -> None:
        if self.is_limited(caller) and (wait := self._guests.take(caller.peer, GUESTS_AN_HOUR / 3600, GUESTS_AN_HOUR)):
            raise ServiceError("RATE_LIMITED", f"an address may make {GUESTS_AN_HOUR} guests an hour", retry_after=wait)

    async def try_code(self, caller: Caller, look_up: Callable[[], Awaitable[_T | None]]) -> _T | None:
        """Each try is charged before it is made. A right code, or a store that is down, is no guess."""
        self._charge_guess(caller, 1)
        is_wrong = False
        try:
            is_wrong = (found := await look_up()) is None
            return found
        finally:
            if not is_wrong:
                self._charge_guess(caller, -1)

    def _charge_guess(self, caller: Caller, amount: int) -> None:
        allowed = WRONG_INVITES_A_MINUTE * (100 if caller.key else 1)
        if wait := self._invites.take(caller.key or caller.peer, allowed / 60, allowed, amount):
            raise ServiceError("RATE_LIMITED", "too many wrong invite codes: wait, then try again", retry_after=wait)
