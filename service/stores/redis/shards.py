"""Finds the primary that holds each key, and runs batches of commands on it.

Standalone, Sentinel and Cluster differ only in how the primaries are found. redis-py supplies the
connections, but not the routing: WAIT and subscriptions must be on one chosen connection, and its
three clients each retry in their own way.
"""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from hiredis import pack_command
from redis.asyncio import BlockingConnectionPool, Connection, SSLConnection
from redis.asyncio.connection import AbstractConnection
from redis.crc import key_slot
from redis.exceptions import ClusterDownError, MasterDownError, ReadOnlyError, RedisError, ResponseError
from redis.exceptions import ConnectionError as RedisConnectionError

from cardtable.service.stores.redis.url import Address, RedisUrl

Command = Sequence[bytes | str | float]

TIMEOUT_SECONDS = 2.0
FAILURES = (RedisError, OSError)
"""OSError includes TimeoutError."""
_CONNECTIONS_PER_SHARD = 32
_HANDSHAKES_AT_ONCE = 2
_LOCATE_SECONDS = 0.5


def _pack(command: Command) -> bytes:
    """redis-py's asyncio connections pack in Python, at ten times the cost."""
    packed: bytes = pack_command(tuple(command))  # type: ignore[arg-type]
    return packed


def _is_from_a_replica(reply: object) -> bool:
    return isinstance(reply, ReadOnlyError | MasterDownError)


class _PacedTlsConnection(SSLConnection):
    """Handshakes are dear to Redis. A pool's worth at once can make its calls time out, and so bring on another."""

    def __init__(self, *, handshakes: asyncio.Semaphore, **options: Any) -> None:
        super().__init__(**options)
        self._handshakes = handshakes

    async def connect(self) -> None:
        if not self.is_connected:
            async with self._handshakes:
                await super().connect()  # type: ignore[no-untyped-call]


class Shards:
    def __init__(self, url: RedisUrl, keys: Iterable[bytes], on_move: Callable[[], None]) -> None:
        self._url = url
        self._slots = {key: key_slot(key) for key in keys}
        self._on_move = on_move
        self._pools: dict[tuple[Address, bool], BlockingConnectionPool] = {}
        self._primaries = {} if url.mode else dict.fromkeys(self._slots, url.addresses[0])
        self._informants = list(url.addresses)
        self._locating: asyncio.Task[None] | None = None

    def primary(self, key: bytes) -> Address:
        if key not in self._primaries:
            raise RedisConnectionError("no primary is known")
        return self._primaries[key]

    def by_primary(self) -> dict[Address, list[bytes]]:
        groups: dict[Address, list[bytes]] = {}
        for key in self._slots:
            groups.setdefault(self.primary(key), []).append(key)
        return groups

    def new_connection(self, address: Address) -> AbstractConnection:
        """For a subscriber, which must disconnect it."""
        pool = self._pool(address, sentinel=False)
        return pool.connection_class(**pool.connection_kwargs)

    async def run(self, address: Address, commands: Sequence[Command], *, sentinel: bool = False) -> list[Any]:
        """Send the commands together on one connection. An error from Redis is returned in its command's place."""
        pool = self._pool(address, sentinel)
        async with asyncio.timeout(TIMEOUT_SECONDS):
            connection = await pool.get_connection()  # type: ignore[no-untyped-call]
            replies: list[Any] = []
            try:
                await connection.send_packed_command([b"".join(map(_pack, commands))], check_health=False)
                for _ in commands:
                    try:
                        replies.append(await connection.read_response())
                    except ResponseError as error:
                        replies.append(error)
            finally:
                # Replies still to come would be taken for the next caller's.
                if (demoted := any(map(_is_from_a_replica, replies))) or len(replies) < len(commands):
                    await connection.disconnect(nowait=True)
                await asyncio.shield(pool.release(connection))
            if demoted:  # the same address may now lead to the new primary, but open connections stay where they are
                await pool.disconnect(inuse_connections=False)
                self._on_move()
        return replies

    async def locate(self) -> None:
        """Ask again where the primaries are. Callers at the same time share one answer."""
        if not self._url.mode:
            return
        if self._locating is None or self._locating.done():
            self._locating = asyncio.create_task(self._locate())
            self._locating.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.shield(self._locating)

    async def close(self) -> None:
        if self._locating:
            self._locating.cancel()
        await asyncio.gather(*(pool.disconnect() for pool in self._pools.values()), return_exceptions=True)

    def _pool(self, address: Address, sentinel: bool) -> BlockingConnectionPool:
        if (pool := self._pools.get((address, sentinel))) is None:
            url = self._url
            pacing: dict[str, Any] = {"handshakes": asyncio.Semaphore(_HANDSHAKES_AT_ONCE)}
            pool = self._pools[address, sentinel] = BlockingConnectionPool(
                max_connections=_CONNECTIONS_PER_SHARD,
                timeout=None,
                connection_class=Connection if url.tls is None else _PacedTlsConnection,
                host=address[0],
                port=address[1],
                protocol=2,
                socket_timeout=None,
                socket_connect_timeout=TIMEOUT_SECONDS,
                **({} if url.tls is None else url.tls | pacing),
                **(url.sentinel_login if sentinel else url.login),
            )
        return pool

    async def _locate(self) -> None:
        ask = self._ask_sentinel if self._url.mode == "sentinel" else self._ask_cluster
        for tried in range(1, len(self._informants) + 1):
            try:
                async with asyncio.timeout(_LOCATE_SECONDS if self._primaries else None):
                    primaries = await ask(self._informants[0])
                break
            except FAILURES:
                self._informants.append(self._informants.pop(0))
                if tried == len(self._informants):
                    raise
        if primaries != self._primaries:
            self._primaries = primaries
            self._on_move()

    async def _ask_sentinel(self, informant: Address) -> dict[bytes, Address]:
        name = self._url.primary_name
        [found] = await self.run(informant, [("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name)], sentinel=True)
        if not isinstance(found, list):
            raise found or RedisConnectionError("Sentinel has no primary of that name")
        address = found[0].decode(), int(found[1])
        [role] = await self.run(address, [("ROLE",)])
        if isinstance(role, list) and role[0] != b"master":  # an ACL may forbid ROLE, and then Sentinel is believed
            raise ReadOnlyError("this sentinel has not heard of the last failover")
        return dict.fromkeys(self._slots, address)

    async def _ask_cluster(self, informant: Address) -> dict[bytes, Address]:
        health, ranges = await self.run(informant, [("CLUSTER", "INFO"), ("CLUSTER", "SLOTS")])
        if isinstance(ranges, ResponseError):
            raise ranges
        if isinstance(health, bytes) and b"cluster_state:ok" not in health:  # cut off, it would give its old map
            raise ClusterDownError("this node does not see a working cluster")
        primaries: dict[bytes, Address] = {}
        nodes: list[Address] = []
        for first, last, *holders in ranges:
            addresses = [((host or b"").decode() or informant[0], port) for host, port, *_ in holders]
            primaries |= {key: addresses[0] for key, slot in self._slots.items() if first <= slot <= last}
            nodes += addresses
        if len(primaries) < len(self._slots):
            raise RedisConnectionError("the cluster does not cover every slot")
        self._informants = list(dict.fromkeys([informant, *nodes, *self._url.addresses]))
        return primaries
