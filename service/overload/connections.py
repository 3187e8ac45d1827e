"""Keeps the HTTP port's connections within the files that the process may open, and closes those that say nothing."""

import asyncio
import resource
import time
from collections import OrderedDict

FIRST_REQUEST_SECONDS = 10
IDLE_SECONDS = 75  # above the 60 s that most balancers keep a connection for
_LOOK_SECONDS = 0.25
_SHARE_OF_FILES = 0.75  # the rest are for gRPC, Redis and the pages
_SPARE = 32  # for health checks, and for telling callers why they are refused
_SHARES_OF_WAITERS = {"WatchMatch": 0.8, "GetState": 0.9}  # so that they cannot lock out moves


class Connections:
    def __init__(self) -> None:
        self._most = int(_SHARE_OF_FILES * resource.getrlimit(resource.RLIMIT_NOFILE)[0])
        self._busy: set[asyncio.Transport] = set()
        # Those with no request under way, each with its time to be closed, soonest first.
        self._new: OrderedDict[asyncio.Transport, float] = OrderedDict()
        self._idle: OrderedDict[asyncio.Transport, float] = OrderedDict()

    def is_crowded(self, rpc: str) -> bool:
        return len(self._busy) > (self._most - _SPARE) * _SHARES_OF_WAITERS.get(rpc, 1)

    def opened(self, connection: asyncio.Transport) -> None:
        if len(self._busy) + len(self._new) + len(self._idle) >= self._most:
            quiet = self._new if len(self._new) > _SPARE else self._idle or self._new
            self._close(next(iter(quiet), connection))
        if not connection.is_closing():
            self._new[connection] = time.monotonic() + FIRST_REQUEST_SECONDS

    def began(self, connection: asyncio.Transport) -> None:
        self.forget(connection)
        self._busy.add(connection)

    def answered(self, connection: asyncio.Transport) -> None:
        if connection in self._busy:
            self._busy.remove(connection)
            self._idle[connection] = time.monotonic() + IDLE_SECONDS

    def forget(self, connection: asyncio.Transport) -> None:
        self._busy.discard(connection)
        self._new.pop(connection, None)
        self._idle.pop(connection, None)

    async def close_overdue_forever(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            now = time.monotonic()
            for quiet in (self._new, self._idle):
                while quiet and quiet[oldest := next(iter(quiet))] < now:
                    self._close(oldest)

    def _close(self, connection: asyncio.Transport) -> None:
        self.forget(connection)
        connection.abort()
