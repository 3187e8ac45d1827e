"""The connections to one Redis server. redis-py has pools, but taking from one costs more than a command does."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from hiredis import pack_command
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import ResponseError

Command = Sequence[bytes | str | float]

_MOST_IN_USE = 32
# TLS handshakes are dear to Redis. Many at once can make its calls time out, and so bring on as many again.
TLS_HANDSHAKES_AT_ONCE = 2


def _pack(command: Command) -> bytes:
    """redis-py's asyncio connections pack in Python, at ten times the cost."""
    packed: bytes = pack_command(tuple(command))  # type: ignore[arg-type]
    return packed


class Connections:
    def __init__(self, make: Callable[[], AbstractConnection], *, tls: bool) -> None:
        self.make = make
        self._idle: list[AbstractConnection] = []
        self._in_use: set[AbstractConnection] = set()
        self._places = asyncio.Semaphore(_MOST_IN_USE)
        self._handshakes = asyncio.Semaphore(TLS_HANDSHAKES_AT_ONCE if tls else _MOST_IN_USE)

    async def run(self, commands: Sequence[Command]) -> list[Any]:
        """Send the commands together on one connection. An error from Redis is returned in its command's place."""
        async with self._places:
            connection = self._idle.pop() if self._idle else self.make()
            self._in_use.add(connection)
            replies: list[Any] = []
            try:
                if not await _is_ready(connection):
                    await connection.disconnect(nowait=True)
                    async with self._handshakes:
                        await connection.connect()  # type: ignore[no-untyped-call]
                await connection.send_packed_command([b"".join(map(_pack, commands))], check_health=False)
                for _ in commands:
                    try:
                        replies.append(await connection.read_response())
                    except ResponseError as error:
                        replies.append(error)
            except BaseException:  # replies still to come would be taken for the next caller's
                await connection.disconnect(nowait=True)
                raise
            finally:
                self._in_use.discard(connection)
            self._idle.append(connection)
            return replies

    async def drop_idle(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            await connection.disconnect(nowait=True)

    async def close(self) -> None:
        await asyncio.gather(*(each.disconnect() for each in (*self._idle, *self._in_use)), return_exceptions=True)


async def _is_ready(connection: AbstractConnection) -> bool:
    """Redis may have closed it while it was idle."""
    try:
        return connection.is_connected and not await connection.can_read()
    except RedisConnectionError:
        return False
