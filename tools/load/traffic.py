"""What a process of the generator puts on the servers."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Protocol, TypeVar

from cardtable.tools.load.connections import Failure

_AT_ONCE = 64
_PATIENCE = 20  # tries at a refused set-up call
_CLEARING_SECONDS = 30

_T = TypeVar("_T")


class Traffic(Protocol):
    async def set_up(self, is_called_off: Callable[[], bool]) -> None:
        """Raises Failure if it cannot."""

    async def play(self) -> None:
        """Until the meter's `end`, which may be brought forward."""

    def stop(self) -> None:
        """Counts what is still waiting when the time is up."""

    async def clear_away(self) -> None:
        """Checks that the servers have every move that they acknowledged, and removes what it made."""


async def for_each(items: Iterable[_T], job: Callable[[_T], Awaitable[None]]) -> None:
    """A few at a time, while setting up and clearing away."""
    rest = iter(items)

    async def some() -> None:
        for item in rest:
            await job(item)

    async with asyncio.TaskGroup() as group:
        for _ in range(_AT_ONCE):
            group.create_task(some())


async def patiently(step: Callable[[], Awaitable[None]]) -> None:
    """Takes a step of the set-up again while the server is too busy for it."""
    for left in reversed(range(_PATIENCE)):
        try:
            return await step()
        except Failure as failure:
            if not left or failure.reason not in ("RATE_LIMITED", "OVERLOADED", "CANCELLED"):
                raise
        await asyncio.sleep(0.25)
    return None


def clearing_seconds(count: int) -> float:
    return _CLEARING_SECONDS + count / 100
