"""Ends calls at their deadlines. A timer for each call would add a tenth to a move, so calls share them."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from cardtable.wire.errors import ServiceError

_T = TypeVar("_T")
_TICKS_IN_A_SECOND = 100


class Deadlines:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._due: dict[int, set[asyncio.Task[Any]]] = {}

    async def keep(self, answer: Awaitable[_T], deadline: float) -> _T:
        """`deadline` is by the clock. It may be met up to a tick early."""
        tick, task = int(deadline * _TICKS_IN_A_SECOND), asyncio.current_task()
        assert task
        if (tasks := self._due.get(tick)) is None:
            tasks = self._due[tick] = set()
            task.get_loop().call_later(tick / _TICKS_IN_A_SECOND - self._clock(), self._end, tick)
        tasks.add(task)
        try:
            return await answer
        except asyncio.CancelledError:
            if task in tasks or task.uncancel():
                raise
            message = "the store or a search did not answer within the call's deadline: it is safe to resend"
            raise ServiceError("TIMED_OUT", message) from None
        finally:
            tasks.discard(task)

    def _end(self, tick: int) -> None:
        tasks = self._due.pop(tick)
        while tasks:
            tasks.pop().cancel()
