"""Sends commands together, since a round trip costs far more than a command."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from cardtable.service.stores.redis.connections import Command
from cardtable.service.stores.redis.shards import Shards
from cardtable.service.stores.redis.url import Address

_LARGEST = 256
_LONGEST_WAIT_SECONDS = 0.004
_IDLE_TURN_SECONDS = 0.00003
_IDLE_TURNS = 3

_Batch = list[tuple[Command, asyncio.Future[list[Any]]]]


class Batches:
    def __init__(self, shards: Shards, last: Sequence[Command] = ()) -> None:
        """`last` follows each batch on its connection, as a WAIT must."""
        self._shards, self._last = shards, last
        self._open: dict[Address, _Batch] = {}
        self._sending: set[asyncio.Task[None]] = set()

    def run(self, address: Address, command: Command) -> asyncio.Future[list[Any]]:
        """As `Shards.run`, for the command and then `last`."""
        loop = asyncio.get_running_loop()
        batch = self._open.get(address)
        if batch is None or len(batch) >= _LARGEST:
            batch = self._open[address] = []
            task = loop.create_task(self._send(address, batch))
            self._sending.add(task)
            task.add_done_callback(self._sending.discard)
        batch.append((command, future := loop.create_future()))
        return future

    async def close(self) -> None:
        for task in self._sending:
            task.cancel()
        self._open.clear()
        await asyncio.gather(*self._sending, return_exceptions=True)

    async def _send(self, address: Address, batch: _Batch) -> None:
        try:
            await _while_the_loop_is_busy()
            if self._open.get(address) is batch:
                del self._open[address]
            replies = await self._shards.run(address, [*(command for command, _ in batch), *self._last])
            shared = replies[len(batch) :]
            for (_, future), reply in zip(batch, replies, strict=False):
                if not future.done():
                    future.set_result([reply, *shared])
        except Exception as error:
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
        finally:
            for _, future in batch:
                future.cancel()


async def _while_the_loop_is_busy() -> None:
    """gRPC hands over one call in several turns of the loop, so a batch that left at once would have one command."""
    began = last = time.monotonic()
    idle_turns = 0
    while idle_turns < _IDLE_TURNS and last - began < _LONGEST_WAIT_SECONDS:
        await asyncio.sleep(0)
        before, last = last, time.monotonic()
        idle_turns = idle_turns + 1 if last - before < _IDLE_TURN_SECONDS else 0
