"""Calls that wait for a match to change."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from cardtable.service import metrics
from cardtable.service.callers.access import Caller
from cardtable.service.matches.match import LiveMatch
from cardtable.service.overload.in_flight import InFlight
from cardtable.service.stores.base import Changes, Store
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_STREAMS_WITH_NO_KEY

TIMER_SLACK = 0.002  # the event loop counts whole milliseconds, so it can wake early
_HEARTBEAT_GROUPS = 200


class Waits:
    """They have a limit of their own, so that watchers cannot lock out moves."""

    def __init__(self, store: Store, most: int, heartbeat: float) -> None:
        self._store = store
        self._most = most
        self.heartbeat = heartbeat
        self.count = 0
        self._held: set[asyncio.Event] = set()
        self._streams = InFlight()
        self.draining = False

    def place(self) -> AbstractContextManager[None]:
        """For a call that listens to the store by itself."""
        return self._counted(self.count - len(self._held), "watches and waiting calls")

    @contextmanager
    def watch(self, match_id: str) -> Iterator[Changes]:
        with self.place(), self._store.watch(match_id) as changed:
            yield changed

    @contextmanager
    def hold(self, address: str | None) -> Iterator[asyncio.Event]:
        """For a stream of moves, with its `address` if it has no API key. The event is set when the instance drains."""
        if address is not None and self._streams[address] >= MAX_STREAMS_WITH_NO_KEY:
            message = f"an address with no API key may have {MAX_STREAMS_WITH_NO_KEY} streams of moves"
            raise ServiceError("OVERLOADED", message, retry_after=1)
        with self._counted(len(self._held), "streams of moves"), self._streams.counting(address):
            self._held.add(event := asyncio.Event())
            try:
                yield event
            finally:
                self._held.discard(event)

    @contextmanager
    def _counted(self, open_already: int, kind: str) -> Iterator[None]:
        if open_already >= self._most:
            message = f"this instance has its limit of {self._most} {kind}"
            raise ServiceError("OVERLOADED", message, retry_after=1)
        self.count += 1
        metrics.WAITING.inc()
        try:
            yield
        finally:
            self.count -= 1
            metrics.WAITING.dec()

    async def sleep(
        self, changed: asyncio.Event, seconds: float, caller: Caller, live: LiveMatch | None = None
    ) -> None:
        """A wake-up can be lost and an expiry sends none, so this returns by each heartbeat all the same."""
        until_expiry = max(live.expires_at - self._store.now(), 0) / 1000 + 0.05 if live else seconds
        timer = asyncio.get_running_loop().call_later(min(seconds, self.heartbeat, until_expiry), changed.set)
        try:
            with caller.bans.guarding(caller.acting_for, changed):
                await changed.wait()
        finally:
            timer.cancel()
        changed.clear()

    def next_heartbeat(self) -> float:
        """By `time.monotonic`. Those that fall close together are sent together, which costs far less."""
        step = self.heartbeat / _HEARTBEAT_GROUPS
        return (time.monotonic() // step + _HEARTBEAT_GROUPS) * step

    def drain(self) -> None:
        self.draining = True
        self._store.wake_all()
        for event in self._held:
            event.set()
