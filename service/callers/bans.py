"""The bans in force, which every instance holds so that no call needs a query. `players/bans.py` keeps them fresh."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

from cardtable.wire.errors import ServiceError

FOR_GOOD = 2**62


class Ban(NamedTuple):
    until: int
    reason: str

    def refusal(self) -> ServiceError:
        ends = "" if self.until == FOR_GOOD else f"{datetime.fromtimestamp(self.until // 1000, UTC):%Y-%m-%dT%H:%M:%SZ}"
        error = ServiceError("PLAYER_BANNED", f"this player is banned{ends and f' until {ends}'}: {self.reason}")
        error.metadata = {"reason": self.reason, "ends_at": ends}
        return error


class Bans:
    def __init__(self) -> None:
        self._in_force: dict[str, Ban] = {}
        self._ending: dict[str, int] = {}
        self._waiting: dict[str, set[asyncio.Event]] = {}

    def check(self, key: str) -> None:
        if key in self._in_force:
            raise self._in_force[key].refusal()

    def note(self, key: str, ban: Ban, now: int) -> None:
        """One whose end has passed lifts any other."""
        self._in_force.pop(key, None)
        self._ending.pop(key, None)
        if ban.until <= now:
            return
        self._in_force[key] = ban
        if ban.until != FOR_GOOD:
            self._ending[key] = ban.until
        for event in self._waiting.get(key, ()):
            event.set()

    def lift_those_ended(self, now: int) -> None:
        for key in [key for key, until in self._ending.items() if until <= now]:
            del self._in_force[key], self._ending[key]

    @contextmanager
    def guarding(self, key: str, event: asyncio.Event) -> Iterator[None]:
        """For a call that waits for the event. A ban sets it, and refuses the call."""
        self.check(key)
        (events := self._waiting.setdefault(key, set())).add(event)
        try:
            yield
        finally:
            events.discard(event)
            if not events:
                del self._waiting[key]
        self.check(key)
