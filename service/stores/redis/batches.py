"""Sends together the commands of one turn of the event loop, since a round trip costs far more than a command."""

import asyncio
from collections.abc import Sequence
from typing import Any

from cardtable.service.stores.redis.connections import Command
from cardtable.service.stores.redis.shards import Shards
from cardtable.service.stores.redis.url import Address

_LARGEST = 256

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
        await asyncio.gather(*self._sending, return_exceptions=True)

    async def _send(self, address: Address, batch: _Batch) -> None:
        if self._open.get(address) is batch:
            del self._open[address]
        try:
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
