"""A pool's queue. It is all in one partition, so tickets are paired in one write, and none twice.

A player has at most one ticket in it. Its open call renews it, and looks for company among the nearest ratings.
"""

import asyncio

from cardtable.service.players.pairing import are_kept_apart, choose_table
from cardtable.service.players.pools import Pool
from cardtable.service.players.stored_pb2 import Pairing, Ticket
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Drop, Holds, Publish, Put, Rank, Unrank, Write
from cardtable.wire.errors import ServiceError

_NEIGHBOURS = 6, 24, 96  # on each side. It looks further only past blocks and parties.
_PAIRING_KEPT_MS = 600_000  # for resends


class Queue:
    def __init__(self, store: Store, pool: Pool, *, synthetic: bool = False) -> None:
        """A load test's guests wait in a queue of their own."""
        self._store, self._pool = store, pool
        self._keys = store.keys(pool.name)
        self._queue = f"synthetic-queue:{pool.name}" if synthetic else f"queue:{pool.name}"
        self._pairing = asyncio.Lock()  # in a rush, this instance's tickets would all reach for the same neighbour

    async def pairing_of(self, ticket: Ticket) -> Pairing | None:
        [stored] = await self._keys.get(self._paired(ticket))
        if stored is None:
            return None
        await self._keys.confirm()
        return Pairing.FromString(stored)

    async def recall(self, ticket: Ticket) -> None:
        """A resend takes up the wait from when it was first sent, even if its ticket has lapsed meanwhile."""
        [stored] = await self._keys.get(key := f"asked:{self._pool.name}:{ticket.id}")
        if stored:
            first = Ticket.FromString(stored)
            ticket.queued_at, ticket.last_start = first.queued_at, first.last_start
        else:
            first = Ticket(queued_at=ticket.queued_at, last_start=ticket.last_start)
            await self._keys.write([Put(key, first.SerializeToString(), _PAIRING_KEPT_MS)], durable=False)

    async def renew(self, ticket: Ticket, ms: int, *, first: bool) -> bool:
        """Join the queue or stay in it. False if the ticket has been paired. Only the `first` time replaces another."""
        place, paired = self._place(ticket.player.key), self._paired(ticket)
        while True:
            stored, pairing = await self._keys.get(place, paired)
            if pairing:
                return False
            held = Ticket.FromString(stored or b"")
            writes: list[Write] = [Rank(self._queue, ticket.player.key, ticket.skill.rating)]
            if held.id == ticket.id:
                ticket.queued_at, ticket.last_start = held.queued_at, held.last_start
            elif stored and not first:
                raise ServiceError("TICKET_REPLACED", "this player has joined the same queue by another call")
            elif stored:
                writes.append(self._wake(held))
            ticket.good_until = self._store.now() + ms
            writes.append(Put(place, ticket.SerializeToString(), ms))
            guards = [Holds(place, stored), Holds(paired, None)]
            if ticket.party:
                [members] = await self._keys.get(party := self._party(ticket))
                others = await self._others_in_party(ticket, members)
                writes.append(Put(party, _party_with(ticket, others), _PAIRING_KEPT_MS))
                if held.id != ticket.id:
                    writes += map(self._wake, others)
                guards.append(Holds(party, members))
            if await self._keys.write(writes, guards, durable=False):
                return True

    async def unpair(self, ticket: Ticket) -> None:
        """Its pairing has come to nothing, so it may be renewed."""
        await self._keys.write([Drop(self._paired(ticket))], durable=False)

    async def leave(self, ticket: Ticket) -> None:
        """A resend that has taken the ticket up is woken, and puts it back."""
        [stored] = await self._keys.get(place := self._place(ticket.player.key))
        if Ticket.FromString(stored or b"").id == ticket.id:
            writes = [*self._removal(ticket.player.key), self._wake(ticket)]
            if partner := await self.partner_of(ticket):
                writes.append(self._wake(partner))
            await self._keys.write(writes, [Holds(place, stored)], durable=False)

    async def partner_of(self, ticket: Ticket) -> Ticket | None:
        """The other of its party, if they are in the queue."""
        if not ticket.party:
            return None
        [members] = await self._keys.get(self._party(ticket))
        return next(iter(await self._others_in_party(ticket, members)), None)

    async def length(self) -> int:
        return (await self._keys.count(self._queue))[0]

    async def look(self, ticket: Ticket, patience: float) -> bool:
        """Try to pair the ticket. Returns whether it may have left the queue, in this way or another."""
        try:
            async with asyncio.timeout(patience):
                await self._pairing.acquire()
        except TimeoutError:
            return False
        try:
            return await self._pair(ticket)
        finally:
            self._pairing.release()

    async def _pair(self, own: Ticket) -> bool:
        reaches = iter(_NEIGHBOURS)
        reach = next(reaches)
        while True:
            stored, may_be_more = await self._tickets_near(own, reach)
            tickets = {key: Ticket.FromString(data) for key, data in stored.items() if data}
            if tickets.pop(own.player.key, Ticket()).id != own.id:
                return True
            if lapsed := [key for key, data in stored.items() if not data]:
                writes = [write for key in lapsed for write in self._removal(key)]
                await self._keys.write(writes, [Holds(self._place(key), None) for key in lapsed], durable=False)
                continue
            table = choose_table(own, list(tickets.values()), self._pool.players, self._store.now())
            if table is None:
                any_passed_over = any(other.party or are_kept_apart(own, other) for other in tickets.values())
                if any_passed_over and may_be_more and (reach := next(reaches, 0)):
                    continue
                return False
            pairing, writes = Pairing(tickets=table).SerializeToString(), []
            for ticket in table:
                writes += self._removal(ticket.player.key)
                writes += Put(self._paired(ticket), pairing, _PAIRING_KEPT_MS), self._wake(ticket)
            guards = [Holds(self._place(ticket.player.key), stored[ticket.player.key]) for ticket in table]
            if await self._keys.write(writes, guards):
                return True

    async def _tickets_near(self, own: Ticket, reach: int) -> tuple[dict[str, bytes | None], bool]:
        """With its own and any partners', by their players' keys. Also gives whether the queue may go on beyond."""
        above, below = await asyncio.gather(
            self._keys.above(self._queue, own.skill.rating, reach + 1),
            self._keys.below(self._queue, own.skill.rating, reach),
        )
        stored = await self._tickets_of({own.player.key, *(key for key, _ in above + below)})
        if self._pool.rules.partnerships:
            tickets = (Ticket.FromString(data) for data in stored.values() if data)
            if parties := {self._party(ticket) for ticket in tickets if ticket.party}:
                members = {key for each in await self._keys.get(*parties) for key in (each or b"").decode().split()}
                partners = await self._tickets_of(members - stored.keys())
                stored |= {key: data for key, data in partners.items() if data}
        return stored, len(above) > reach or len(below) == reach

    async def _tickets_of(self, keys: set[str]) -> dict[str, bytes | None]:
        return dict(zip(keys, await self._keys.get(*map(self._place, keys)), strict=True)) if keys else {}

    async def _others_in_party(self, ticket: Ticket, members: bytes | None) -> list[Ticket]:
        """Those of the members who still wait with the ticket's secret."""
        others = await self._tickets_of(set((members or b"").decode().split()) - {ticket.player.key})
        tickets = (Ticket.FromString(data or b"") for data in others.values())
        return [other for other in tickets if other.party == ticket.party]

    def _party(self, ticket: Ticket) -> str:
        return f"party:{self._queue}:{ticket.party}"

    def topic_of(self, ticket: Ticket) -> str:
        return f"ticket-{ticket.id}:{self._pool.name}"

    def _wake(self, ticket: Ticket) -> Publish:
        return Publish(self.topic_of(ticket))

    def _place(self, player_key: str) -> str:
        return f"ticket:{self._pool.name}:{player_key}"

    def _paired(self, ticket: Ticket) -> str:
        return f"paired:{self._pool.name}:{ticket.id}"

    def _removal(self, player_key: str) -> list[Write]:
        return [Drop(self._place(player_key)), Unrank(self._queue, player_key)]


def _party_with(ticket: Ticket, others: list[Ticket]) -> bytes:
    """The keys of a party's members, once the ticket has joined the others."""
    if any(are_kept_apart(ticket, other) for other in others):
        raise ServiceError("PLAYER_UNAVAILABLE", "the player who waits with this party's secret cannot be a partner")
    if len(others) > 1:
        raise ServiceError("SEAT_TAKEN", "two players are waiting with this party's secret already")
    return " ".join(sorted(each.player.key for each in (ticket, *others))).encode()
