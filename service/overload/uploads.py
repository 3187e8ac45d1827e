"""Bounds the requests that are still arriving, since each holds memory for what it has sent so far."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_UPLOAD_SECONDS, USUAL_REQUEST_BYTES

_T = TypeVar("_T")

_TICKS_IN_A_SECOND = 4
_MOST_SLOW = 64
_MOST_BYTES_HELD = 100_000_000


class Uploads:
    """Time is counted in ticks of the event loop, so a stall of the server's own is not held against a caller."""

    def __init__(self) -> None:
        self._began: dict[asyncio.Task[Any], int] = {}  # oldest first
        self._ticks = 0
        self._ticking = False
        self.bytes_held = 0
        """Of unfinished HTTP bodies. gRPC does not say what it holds."""

    def require_room(self, size_so_far: int) -> None:
        if self.bytes_held > _MOST_BYTES_HELD and size_so_far > USUAL_REQUEST_BYTES:
            raise ServiceError("OVERLOADED", "too many large requests are arriving at once", retry_after=1)

    async def receive(self, request: Awaitable[_T]) -> _T:
        task = asyncio.current_task()
        assert task
        self._began[task] = self._ticks
        if not self._ticking:
            self._wind()
        try:
            return await request
        except asyncio.CancelledError:
            if task in self._began or task.uncancel():
                raise
            raise ServiceError("TIMED_OUT", "the request was too slow to arrive: it is safe to resend") from None
        finally:
            self._began.pop(task, None)

    def _wind(self) -> None:
        self._ticking = bool(self._began)
        if self._ticking:
            asyncio.get_running_loop().call_later(1 / _TICKS_IN_A_SECOND, self._tick)

    def _tick(self) -> None:
        self._ticks += 1
        slow = [task for task, began in self._began.items() if self._ticks - began > _TICKS_IN_A_SECOND]
        for place, task in enumerate(reversed(slow)):
            if place >= _MOST_SLOW or self._ticks - self._began[task] > MAX_UPLOAD_SECONDS * _TICKS_IN_A_SECOND:
                del self._began[task]
                task.cancel()
        self._wind()
