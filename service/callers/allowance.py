"""What callers with no API key may add to the store, counted in ordinary matches. No move is ever charged."""

from collections.abc import Callable

from cardtable.service.callers.access import Caller
from cardtable.service.callers.buckets import Buckets
from cardtable.service.stores.base import NEARLY_FULL
from cardtable.wire.errors import ServiceError

SMALL = 0.25
"""A guest, or a change of seat."""
_DAY_MS = 86_400_000
_DEAREST_SHARE = 0.05  # of a day's allowance, so that every request within the limits can be made


class Allowance:
    def __init__(self, share_used: Callable[[], float], matches_a_day: int, default_ttl: int) -> None:
        """`share_used` is of the store or of the database, whichever is fuller."""
        self.share_used, self._daily = share_used, matches_a_day
        self._usual_ttl = max(default_ttl, _DAY_MS)
        self._addresses = Buckets()

    def charge(self, caller: Caller, matches: float, kept_for: int = 0) -> None:
        """What is kept for longer than usual counts for that much more."""
        if caller.key:
            return
        if self.share_used() >= NEARLY_FULL:
            message = "the store is nearly full, so only a caller with an API key can add to it"
            raise ServiceError("STORE_FULL", message, retry_after=5)
        cost = min(matches * max(kept_for / self._usual_ttl, 1), max(_DEAREST_SHARE * self._daily, 1))
        if self._daily and (wait := self._addresses.take(caller.peer, self._daily / 86_400, self._daily, cost)):
            message = f"an address with no API key may add {self._daily} ordinary matches a day: see --daily-allowance"
            raise ServiceError("RATE_LIMITED", message, retry_after=wait)
