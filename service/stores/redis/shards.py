"""Finds the primary that holds each key, and runs batches of commands on it.

Standalone, Sentinel and Cluster differ only in how the primaries are found. redis-py supplies the
connections, but not the routing: WAIT and subscriptions must be on one chosen connection, and its
three clients each retry in their own way.
"""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from redis.asyncio import Connection, SSLConnection
from redis.asyncio.connection import AbstractConnection
from redis.crc import key_slot
from redis.exceptions import ClusterDownError, MasterDownError, ReadOnlyError, RedisError, ResponseError
from redis.exceptions import ConnectionError as RedisConnectionError

from cardtable.service.stores.redis.connections import Command, Connections
from cardtable.service.stores.redis.url import Address, RedisUrl

TIMEOUT_SECONDS = 2.0
FAILURES = (RedisError, OSError)
"""OSError includes TimeoutError."""
_LOCATE_SECONDS = 0.5

_Map = tuple[dict[bytes, Address], set[Address]]
"""Each key's primary, and the primaries that have a replica."""


def _checked(reply: Any) -> Any:
    if isinstance(reply, ResponseError):
        raise reply
    return reply


def _is_from_a_replica(reply: object) -> bool:
    return isinstance(reply, ReadOnlyError | MasterDownError)


class Shards:
    def __init__(
        self, url: RedisUrl, keys: Iterable[bytes], on_move: Callable[[], None], *, find_replicas: bool
    ) -> None:
        self._find_replicas = find_replicas
        self.replicated: set[Address] = set()
        """With `find_replicas`: the primaries that Sentinel or the cluster knows a replica of, up or down."""
        self._url = url
        self.is_cluster = url.mode == "cluster"
        self._slots = {key: key_slot(key) for key in keys}
        self._on_move = on_move
        self._servers: dict[tuple[Address, bool], Connections] = {}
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
        return self._connections(address, sentinel=False).make()

    async def run(self, address: Address, commands: Sequence[Command], *, sentinel: bool = False) -> list[Any]:
        """As `Connections.run`, within a time limit."""
        connections = self._connections(address, sentinel)
        async with asyncio.timeout(TIMEOUT_SECONDS):
            replies = await connections.run(commands)
        if any(map(_is_from_a_replica, replies)):
            # The same address may now lead to the new primary, but open connections stay where they are.
            await connections.drop_idle()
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
        await asyncio.gather(*(connections.close() for connections in self._servers.values()))

    def _connections(self, address: Address, sentinel: bool) -> Connections:
        if (connections := self._servers.get((address, sentinel))) is None:
            url = self._url
            make = partial(
                Connection if url.tls is None else SSLConnection,
                host=address[0],
                port=address[1],
                protocol=2,
                socket_timeout=None,
                socket_connect_timeout=TIMEOUT_SECONDS,
                **(url.tls or {}),
                **(url.sentinel_login if sentinel else url.login),
            )
            connections = self._servers[address, sentinel] = Connections(make, tls=url.tls is not None)
        return connections

    async def _locate(self) -> None:
        ask = self._ask_sentinel if self._url.mode == "sentinel" else self._ask_cluster
        for tried in range(1, len(self._informants) + 1):
            try:
                async with asyncio.timeout(_LOCATE_SECONDS if self._primaries else None):
                    primaries, self.replicated = await ask(self._informants[0])
                break
            except FAILURES:
                self._informants.append(self._informants.pop(0))
                if tried == len(self._informants):
                    raise
        if primaries != self._primaries:
            self._primaries = primaries
            self._on_move()

    async def _ask_sentinel(self, informant: Address) -> _Map:
        name = self._url.primary_name
        questions: list[Command] = [("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name)]
        if self._find_replicas:
            questions.append(("SENTINEL", "REPLICAS", name))
        found, *rest = await self.run(informant, questions, sentinel=True)
        if not isinstance(found, list):
            raise found or RedisConnectionError("Sentinel has no primary of that name")
        address = found[0].decode(), int(found[1])
        [role] = await self.run(address, [("ROLE",)])
        if isinstance(role, list) and role[0] != b"master":  # an ACL may forbid ROLE, and then Sentinel is believed
            raise ReadOnlyError("this sentinel has not heard of the last failover")
        # A primary that has failed is listed as its successor's replica. It has no run id until it is back.
        has_replica = any(fields[fields.index(b"runid") + 1] for reply in rest for fields in _checked(reply))
        return dict.fromkeys(self._slots, address), {address} if has_replica else set()

    async def _ask_cluster(self, informant: Address) -> _Map:
        questions: list[Command] = [("CLUSTER", "INFO"), ("CLUSTER", "SLOTS")]
        if self._find_replicas:
            questions.append(("CLUSTER", "NODES"))  # SLOTS leaves out a replica that is down
        health, ranges, *rest = await self.run(informant, questions)
        followed = {line.split()[3] for reply in rest for line in _checked(reply).splitlines()}  # by their ids
        if isinstance(health, bytes) and b"cluster_state:ok" not in health:  # cut off, it would give its old map
            raise ClusterDownError("this node does not see a working cluster")
        primaries: dict[bytes, Address] = {}
        nodes: list[Address] = []
        replicated: set[Address] = set()
        for first, last, *holders in _checked(ranges):
            addresses = [((host or b"").decode() or informant[0], port) for host, port, *_ in holders]
            primaries |= {key: addresses[0] for key, slot in self._slots.items() if first <= slot <= last}
            nodes += addresses
            if holders[0][2] in followed:
                replicated.add(addresses[0])
        if len(primaries) < len(self._slots):
            raise RedisConnectionError("the cluster does not cover every slot")
        self._informants = list(dict.fromkeys([informant, *nodes, *self._url.addresses]))
        return primaries, replicated
