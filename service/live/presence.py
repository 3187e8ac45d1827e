"""Which seats and players have a watch open, on any instance.

An instance lists its own in the store as they come and go, and renews one lease for them all. So an idle watch costs
nothing, and when an instance dies, another clears its list.
"""

import asyncio
import contextlib
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator

from cardtable.service.live.jobs import Job, presence_key
from cardtable.service.matches.match import LiveMatch
from cardtable.service.stores.base import Store, partition_of
from cardtable.service.stores.keyspace import JOBS, Keyspace, Lease, Publish, Rank, Unrank, Write
from cardtable.wire.errors import ServiceError

_LINGER_SECONDS = 2  # so that a reconnection does not flicker
_RENEW_SECONDS = 0.75
_LEASE_MS = 2500
_TIME_TO_LIST_AGAIN_MS = 1500  # for an instance that was only cut off, as all are in an outage
_AT_ONCE = 200

_Place = tuple[str, int]


class Presence:
    def __init__(self, store: Store, *, webhooks: bool) -> None:
        self._store, self._webhooks = store, webhooks
        self._watches: Counter[_Place] = Counter()
        self._changed: set[_Place] = set()
        self._to_list = asyncio.Event()
        self._to_renew = asyncio.Event()
        self._name = ""
        self._lease: Lease | None = None

    @contextlib.contextmanager
    def attending(self, match_id: str, seat: int) -> Iterator[None]:
        self._count((match_id, seat), 1)
        try:
            yield
        finally:
            asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._count, (match_id, seat), -1)

    def online(self, player_key: str) -> contextlib.AbstractContextManager[None]:
        """A player is listed as if they were a match's one seat."""
        return self.attending(player_key, 0)

    async def is_online(self, player_key: str) -> bool:
        [count] = await self._store.keys(player_key).count(presence_key(player_key, 0))
        return bool(count) or (player_key, 0) in self._watches

    async def connected(self, live: LiveMatch) -> list[int]:
        seats = range(live.match.players)
        counts = await self._store.keys(live.id).count(*(presence_key(live.id, seat) for seat in seats))
        return [seat for seat in seats if counts[seat] or (live.id, seat) in self._watches]

    async def renew_forever(self) -> None:
        while True:
            await self._to_renew.wait()
            with contextlib.suppress(ServiceError):
                await self._renew()
            await asyncio.sleep(_RENEW_SECONDS)
            if not self._watches and not self._changed:
                self._to_renew.clear()
                self._lease = None

    async def list_forever(self) -> None:
        while True:
            await self._to_list.wait()
            self._to_list.clear()
            if self._lease is None:
                continue
            by_partition = defaultdict(list)
            while self._changed and (place := self._changed.pop()):
                by_partition[partition_of(place[0])].append(place)
            await asyncio.gather(*(self._list(self._store.partitions[n], places) for n, places in by_partition.items()))

    async def suspect(self, name: str, lease: Lease) -> None:
        """The job of an instance whose lease has run out."""
        later = Job.DEPARTED.due(name, self._store.now() + _TIME_TO_LIST_AGAIN_MS)
        await self._store.keys(name).write([Unrank(JOBS, lease.member), later], durable=False)

    async def clear(self, name: str, lease: Lease) -> None:
        async def clear_in(keys: Keyspace) -> None:
            while members := await keys.above(f"attends:{name}", 0, _AT_ONCE):
                places = [(match_id, int(seat)) for match_id, seat in (member.split(":") for member, _ in members)]
                await keys.write([write for place in places for write in self._going(name, place)], durable=False)

        await asyncio.gather(*map(clear_in, self._store.partitions))
        await self._store.keys(name).write([Unrank(JOBS, lease.member)], durable=False)

    def _count(self, place: _Place, step: int) -> None:
        self._watches[place] += step
        if self._watches[place] == max(step, 0):  # the first to come, or the last to go
            self._changed.add(place)
            self._to_list.set()
            self._to_renew.set()
        if not self._watches[place]:
            del self._watches[place]

    async def _renew(self) -> None:
        """Once its lease is lost, an instance lists everything again under a new name, and the old one is cleared."""
        until = self._store.now() + _LEASE_MS
        if lease := self._lease:
            renewal = Rank(JOBS, lease.member, until)
            if await self._store.keys(self._name).write([renewal], [lease], durable=False):
                self._lease = lease._replace(score=until)
                self._to_list.set()  # for any that could not be listed
                return
        self._lease, name = None, secrets.token_hex(8)
        await self._store.keys(name).write([job := Job.INSTANCE.due(name, until)], durable=False)
        self._name, self._lease = name, Lease(JOBS, job.member, until)
        self._changed.update(self._watches)
        self._to_list.set()

    async def _list(self, keys: Keyspace, places: list[_Place]) -> None:
        writes: list[Write] = []
        for place in places:
            writes += self._coming(self._name, place) if place in self._watches else self._going(self._name, place)
        try:
            await keys.write(writes, durable=False)
        except ServiceError:
            self._changed.update(places)

    def _coming(self, name: str, place: _Place) -> list[Write]:
        match_id, seat = place
        listed = Rank(f"attends:{name}", f"{match_id}:{seat}", 0)
        return [listed, Rank(presence_key(match_id, seat), name, 0), Publish(f"signals:{match_id}")]

    def _going(self, name: str, place: _Place) -> list[Write]:
        """It may be that seat's turn, which the webhook has then to announce."""
        match_id, seat = place
        unlisted = Unrank(f"attends:{name}", f"{match_id}:{seat}")
        writes: list[Write] = [unlisted, Unrank(presence_key(match_id, seat), name), Publish(f"signals:{match_id}")]
        return [*writes, Job.MATCH.due(match_id, self._store.now(), only_if_ranked=True)] if self._webhooks else writes
