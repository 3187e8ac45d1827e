"""Hears of other instances' commits, on one connection to each primary.

A message is only a wake-up. Each confirmed subscription is one too, so whatever was committed
before it, or while a connection was down, is read from the log.

redis-py 8's own `PubSub` will not do. After a dropped connection it asks for all of its channels in one SSUBSCRIBE,
which a cluster refuses as CROSSSLOT, and it is then left with none. Nor does its health check notice a silent server.
"""

import asyncio
from collections.abc import Callable

from redis.asyncio.connection import AbstractConnection

from cardtable.service.stores.redis.shards import FAILURES
from cardtable.service.supervisor import Supervisor

_PING_SECONDS = 5
_RECONNECT_SECONDS = 0.25


class Subscriber:
    def __init__(
        self, connection: AbstractConnection, heard: Callable[[bytes, bytes], None], supervisor: Supervisor
    ) -> None:
        """`heard` is given a channel and a message, which is empty for a new subscription."""
        self._connection = connection
        self._heard = heard
        self._wanted: set[bytes] = set()
        self._changed: set[bytes] = set()
        self._work = asyncio.Event()
        self.task = supervisor.start("redis_subscriber", self._run)

    def set_wanted(self, channel: bytes, wanted: bool) -> None:
        (self._wanted.add if wanted else self._wanted.discard)(channel)
        self._changed.add(channel)
        self._work.set()

    async def _run(self) -> None:
        while True:
            try:
                await self._connection.connect()  # type: ignore[no-untyped-call]
                self._changed = set(self._wanted)
                async with asyncio.TaskGroup() as group:
                    group.create_task(self._write())
                    group.create_task(self._read())
            except* FAILURES:
                pass  # calls and health report an outage; here there is nothing to do but try again
            finally:
                await self._connection.disconnect(nowait=True)
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _write(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            self._work.clear()
            changed, self._changed = self._changed, set()
            commands = [("SSUBSCRIBE" if name in self._wanted else "SUNSUBSCRIBE", name) for name in changed]
            packed = self._connection.pack_commands(commands or [("PING",)])
            await self._connection.send_packed_command(packed, check_health=False)
            ping = loop.call_later(_PING_SECONDS, self._work.set)
            try:
                await self._work.wait()
            finally:
                ping.cancel()

    async def _read(self) -> None:
        while True:
            async with asyncio.timeout(2 * _PING_SECONDS):
                reply = await self._connection.read_response()
            match reply:
                case [b"smessage", channel, message]:
                    self._heard(channel, message)
                case [b"ssubscribe", channel, _]:
                    self._heard(channel, b"")
