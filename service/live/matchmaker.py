"""Keeps a player's ticket in its queue until it is paired, and then makes the match."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Iterator

from cardtable.engine import Match
from cardtable.service import metrics
from cardtable.service.callers.access import Access, Caller, Identity
from cardtable.service.callers.allowance import Allowance
from cardtable.service.live.open_matches import OpenMatches
from cardtable.service.live.referee import Referee
from cardtable.service.live.repository import Repository
from cardtable.service.live.waits import Waits
from cardtable.service.matches.lifecycle import first_version
from cardtable.service.matches.stored_pb2 import Binding
from cardtable.service.overload.in_flight import InFlight
from cardtable.service.players.directory import Directory, dead_token
from cardtable.service.players.pools import POOLS, Pool
from cardtable.service.players.queues import Queue, window_of
from cardtable.service.players.rated import match_id_of, rated_table
from cardtable.service.players.ratings import skill_in
from cardtable.service.players.stored_pb2 import Pairing, Ticket
from cardtable.v1 import player_service_pb2 as api
from cardtable.wire.errors import ServiceError

TICKETS_FOR_AN_ADDRESS = 200
_SHORTEST_PAUSE_MS = 1000
_LONGEST_PAUSE_MS = 4000
_SPARE_LEASE_MS = 3000
_PATIENCE_SECONDS = 1


class Matchmaker:
    def __init__(
        self,
        repository: Repository,
        directory: Directory,
        open_matches: OpenMatches,
        referee: Referee,
        access: Access,
        allowance: Allowance,
        waits: Waits,
        ttl: int,
    ) -> None:
        self._repository, self._store, self._referee = repository, repository.store, referee
        self._directory, self._open_matches = directory, open_matches
        self._access, self._allowance, self._waits, self._ttl = access, allowance, waits, ttl
        self._queues = {
            (name, synthetic): Queue(self._store, pool, synthetic=synthetic)
            for name, pool in POOLS.items()
            for synthetic in (False, True)
        }
        self._by_address = InFlight()
        self._leaving: set[asyncio.Task[None]] = set()

    async def queue(
        self, who: Identity, pool: Pool, ticket: Ticket, caller: Caller
    ) -> AsyncGenerator[api.FindMatchResponse, None]:
        changed, account_changed = asyncio.Event(), asyncio.Event()
        if (pairing := await self._queues[pool.name, False].pairing_of(ticket)) is None:  # from either queue
            queue = self._queues[pool.name, (await self._directory.sign_in(who)).synthetic]
            with (
                self._holding(queue, ticket, caller),
                self._store.listen(queue.topic_of(ticket), lambda _: changed.set()),
                self._store.listen(f"player:{who.key}", lambda _: account_changed.set()),
            ):
                first = True
                while (pairing := await queue.pairing_of(ticket)) is None:
                    if self._waits.draining:
                        raise ServiceError("DRAINING", "this instance is shutting down: send the same request again")
                    if first or account_changed.is_set():
                        account_changed.clear()
                        await self._fill_in(ticket, who, pool)
                    if first:
                        self._allowance.charge(caller, 1)
                    await self._directory.database.require()  # nobody is paired who could not then be seated
                    pause = _pause_for(ticket, self._store.now())
                    queued = await queue.renew(ticket, pause + _SPARE_LEASE_MS, first=first)
                    first = False
                    if queued and not await queue.look(ticket, _PATIENCE_SECONDS):
                        yield self._progress(ticket, waiting=await queue.length())
                        await self._waits.sleep(changed, pause / 1000)
                ticket.good_until = 0
        metrics.QUEUE_SECONDS.observe((self._store.now() - ticket.queued_at) / 1000)
        yield self._progress(ticket, match_id=await self._seat(pool, pairing, who))

    async def _fill_in(self, ticket: Ticket, who: Identity, pool: Pool) -> None:
        account = await self._directory.sign_in(who)
        await self._open_matches.require_room_for_rated(account)
        ticket.player.CopyFrom(Binding(key=who.key, since=account.since))
        ticket.skill.CopyFrom(skill_in(account, pool.name))

    @contextlib.contextmanager
    def _holding(self, queue: Queue, ticket: Ticket, caller: Caller) -> Iterator[None]:
        """However the call ends, its ticket leaves the queue. If the store is away, the ticket lapses."""
        if self._access.is_limited(caller) and self._by_address[caller.peer] >= TICKETS_FOR_AN_ADDRESS:
            message = f"an address may have {TICKETS_FOR_AN_ADDRESS} players waiting for a match"
            raise ServiceError("OVERLOADED", message, retry_after=1)

        async def leave() -> None:
            with contextlib.suppress(ServiceError):
                await queue.leave(ticket)

        with self._waits.place(), metrics.QUEUED.track_inprogress(), self._by_address.counting(caller.peer):
            try:
                yield
            finally:
                if ticket.good_until:
                    self._leaving.add(task := asyncio.create_task(leave()))
                    task.add_done_callback(self._leaving.discard)

    async def close(self) -> None:
        await asyncio.gather(*self._leaving)

    async def _seat(self, pool: Pool, pairing: Pairing, who: Identity) -> str:
        """Once the match is made its clock runs, so the player is told of it even while the database is away."""
        if (live := await self._repository.find(match_id_of(pairing), only_intact=True)) is None:
            accounts = await self._directory.load_all(ticket.player.key for ticket in pairing.tickets)
            snapshot = rated_table(pool, pairing, accounts, self._ttl)
            snapshot.created_at = self._store.now()
            first = first_version(match_id_of(pairing), snapshot, Match(pool.rules, pool.players))
            live = await self._referee.create(first)
        [own] = [ticket.player for ticket in pairing.tickets if ticket.player.key == who.key]
        is_there = True
        with contextlib.suppress(ServiceError):  # the relay lists it later
            is_there = who.issued_at > own.since and await self._open_matches.note_seated(live, own)
        if not is_there:
            raise dead_token()
        return live.id

    def _progress(self, ticket: Ticket, *, waiting: int = 0, match_id: str = "") -> api.FindMatchResponse:
        now = self._store.now()
        reply = api.FindMatchResponse(match_id=match_id, waiting=waiting, rating_window=window_of(ticket, now))
        reply.waited.FromMilliseconds(max(now - ticket.queued_at, 0))
        return reply


def _pause_for(ticket: Ticket, now: int) -> int:
    """Until its next look. A newcomer looks at once, so these only find what the wait has brought into reach."""
    waited = now - ticket.queued_at
    pause = min(max(waited // 4, _SHORTEST_PAUSE_MS), _LONGEST_PAUSE_MS)
    return min(pause, ticket.bot_after - waited + 5) if ticket.bot_after > waited else pause
