"""The keyspace of the local store. It is read from memory, and each change goes into the journal too."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from sortedcontainers import SortedList

from cardtable.service.stores.keyspace import Drop, Guard, Holds, Keyspace, Lease, Publish, Put, Rank, Unrank, Write
from cardtable.service.stores.local.journal import Journal
from cardtable.wire.errors import ServiceError

_BYTES_FOR_A_KEY = 300


@dataclass(slots=True)
class Room:
    """The bytes left for values, which the partitions share."""

    left: int


class _Ranking:
    __slots__ = ("order", "scores")

    def __init__(self) -> None:
        self.scores: dict[str, float] = {}
        self.order: SortedList[tuple[float, str]] = SortedList()

    def add(self, member: str, score: float) -> None:
        self.discard(member)
        self.scores[member] = score
        self.order.add((score, member))

    def discard(self, member: str) -> None:
        if member in self.scores:
            self.order.remove((self.scores.pop(member), member))

    def due(self, now: int, limit: int | None) -> list[str]:
        return [member for _, member in islice(self.order.irange(maximum=(now + 0.5, "")), limit)]


_EMPTY = _Ranking()


class LocalKeyspace(Keyspace):
    def __init__(
        self, part: int, journal: Journal, now: Callable[[], int], publish: Callable[[str, bytes], None], room: Room
    ) -> None:
        self._part, self._journal, self._now, self._publish, self._room = part, journal, now, publish, room
        self._values: dict[str, bytes] = {}
        self._expiries = _Ranking()
        self._rankings: dict[str, _Ranking] = {}

    async def get(self, *keys: str) -> list[bytes | None]:
        return [self._get(key) for key in keys]

    async def count(self, *keys: str) -> list[int]:
        return [len(self._ranking(key).scores) for key in keys]

    async def above(self, key: str, score: float, limit: int) -> list[tuple[str, float]]:
        found = self._ranking(key).order.irange(minimum=(score, ""))
        return [(member, its_score) for its_score, member in islice(found, limit)]

    async def below(self, key: str, score: float, limit: int) -> list[tuple[str, float]]:
        found = self._ranking(key).order.irange(maximum=(score, ""), reverse=True)
        return [(member, its_score) for its_score, member in islice(found, limit)]

    async def write(
        self, writes: Sequence[Write], guards: Sequence[Guard] = (), *, durable: bool = True, even_if_full: bool = False
    ) -> bool:
        if not all(map(self._holds, guards)):
            return False
        needs_room = not even_if_full and any(isinstance(write, Put) for write in writes)
        if needs_room and self._room.left < 0:
            raise ServiceError("STORE_FULL", "too many results and webhooks are waiting", retry_after=5)
        self._journal.require_room(even_if_full=not needs_room)
        self.apply(writes)
        if durable:
            await self._journal.saved()
        return True

    async def lease(self, key: str, limit: int, ms: int) -> list[Lease]:
        now = self._now()
        leases = [Lease(key, member, now + ms) for member in self._ranking(key).due(now, limit)]
        for lease in leases:  # not in the file, since a lease ends with its process
            self.rank(*lease)
        if leases:  # what is about to be passed on must not be lost in a crash
            await self._journal.saved()
        return leases

    def apply(self, writes: Sequence[Write]) -> None:
        for write in writes:
            match write:
                case Put(key, value, ttl):
                    self._drop(key)
                    self.hold(key, value, expires_at := ttl and self._now() + ttl)
                    self._save("keys", key, key, value, expires_at)
                case Drop(key):
                    self._drop(key)
                case Rank(key, member, score, only_if_ranked, unless_filled):
                    passed_over = only_if_ranked and member not in self._ranking(key).scores
                    if not passed_over and unless_filled not in self._rankings:
                        self.rank(key, member, score)
                        self._save("ranks", f"{key} {member}", key, member, score)
                case Unrank(key, member) if member in self._ranking(key).scores:
                    self._rankings[key].discard(member)
                    if not self._rankings[key].scores:
                        del self._rankings[key]
                    self._save("ranks", f"{key} {member}")
                case Publish(topic, message):
                    self._publish(topic, message)

    def hold(self, key: str, value: bytes, expires_at: int) -> None:
        """In memory alone."""
        self._values[key] = value
        self._room.left -= len(value) + _BYTES_FOR_A_KEY
        if expires_at:
            self._expiries.add(key, expires_at)

    def rank(self, key: str, member: str, score: float) -> None:
        """In memory alone."""
        if key not in self._rankings:
            self._rankings[key] = _Ranking()
        self._rankings[key].add(member, score)

    def has_due(self, key: str, now: int) -> bool:
        return key in self._rankings and self._rankings[key].order[0][0] <= now

    def drop_expired(self, now: int) -> None:
        for key in self._expiries.due(now, None) if self._expiries.scores else ():
            self._drop(key)

    def _ranking(self, key: str) -> _Ranking:
        return self._rankings.get(key, _EMPTY)

    def _get(self, key: str) -> bytes | None:
        return self._values.get(key) if self._expiries.scores.get(key, math.inf) > self._now() else None

    def _holds(self, guard: Guard) -> bool:
        if isinstance(guard, Holds):
            return self._get(guard.key) == guard.value
        return self._ranking(guard.key).scores.get(guard.member) == guard.score

    def _drop(self, key: str) -> None:
        if key in self._values:
            self._expiries.discard(key)
            self._room.left += len(self._values.pop(key)) + _BYTES_FOR_A_KEY
            self._save("keys", key)

    def _save(self, table: str, name: str, *columns: str | bytes | float) -> None:
        """With no columns, the row is deleted."""
        row_id = f"{self._part} {name}"
        self._journal.batch.rows[table][row_id] = (row_id, self._part, *columns) if columns else None
