"""Keeps a player's ticket in its queue until it is paired, and then makes the match."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Iterable, Iterator

from cardtable.engine import Match
from cardtable.service import metrics
from cardtable.service.callers.access import Access, Caller, Identity
from cardtable.service.callers.allowance import Allowance
from cardtable.service.live.open_matches import OpenMatches
from cardtable.service.live.referee import Referee
from cardtable.service.live.repository import Repository
from cardtable.service.live.starts import Starts
from cardtable.service.live.waits import Waits
from cardtable.service.matches.lifecycle import first_version
from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.matches.stored_pb2 import Binding
from cardtable.service.overload.in_flight import InFlight
from cardtable.service.players import blocks, fair_play
from cardtable.service.players.directory import Directory, dead_token
from cardtable.service.players.pairing import bots_due, short_key, window_of
from cardtable.service.players.pools import Pool
from cardtable.service.players.queues import Queue
from cardtable.service.players.ratings import skill_in
from cardtable.service.players.stored_pb2 import Pairing, Ticket
from cardtable.service.players.tables import match_id_of, table_of
from cardtable.v1 import player_service_pb2 as api
from cardtable.v1.seat_pb2 import CONTROL_RESIGNED
from cardtable.wire.errors import ServiceError

TICKETS_FOR_AN_ADDRESS = 200
_SHORTEST_PAUSE_MS = 1000
_LONGEST_PAUSE_MS = 4000
_SPARE_LEASE_MS = 3000
_PATIENCE_SECONDS = 1
_PLACE_KEPT_MS = 120_000


class Matchmaker:
    def __init__(
        self,
        pools: Iterable[Pool],
        repository: Repository,
        directory: Directory,
        open_matches: OpenMatches,
        referee: Referee,
        starts: Starts,
        access: Access,
        allowance: Allowance,
        waits: Waits,
        ttl: int,
    ) -> None:
        self._repository, self._store, self._referee, self._starts = repository, repository.store, referee, starts
        self._directory, self._open_matches = directory, open_matches
        self._access, self._allowance, self._waits, self._ttl = access, allowance, waits, ttl
        self._queues = {
            (pool.name, synthetic): Queue(self._store, pool, synthetic=synthetic)
            for pool in pools
            for synthetic in (False, True)
        }
        self._by_address = InFlight()
        self._leaving: set[asyncio.Task[None]] = set()

    async def queue(
        self, who: Identity, pool: Pool, ticket: Ticket, caller: Caller
    ) -> AsyncGenerator[api.FindMatchResponse, None]:
        pairings = self._queues[pool.name, False]  # it has those of either queue
        await self._take_up_place(ticket, who, pool)
        await pairings.recall(ticket)
        while True:
            if (pairing := await pairings.pairing_of(ticket)) is None:
                async with contextlib.aclosing(self._wait(who, pool, ticket, caller)) as reports:
                    async for report in reports:
                        yield report
            elif live := await self._table(pool, pairing):
                break
            else:  # somebody in it has started another match, so the rest wait on
                ticket.CopyFrom(next(each for each in pairing.tickets if each.id == ticket.id))
                if await self._starts.last_of(who.key) == match_id_of(pairing):
                    ticket.last_start = match_id_of(pairing)
                await pairings.unpair(ticket)
        await self._note_seated(live, pairing, who)
        metrics.QUEUE_SECONDS.observe((self._store.now() - ticket.queued_at) / 1000)
        yield self._reply(ticket, match_id=live.id)

    async def _take_up_place(self, ticket: Ticket, who: Identity, pool: Pool) -> None:
        """One whose last pairing was called off by somebody else waits on from where they were."""
        ticket.last_start = await self._starts.last_of(who.key)
        last = await self._repository.find(ticket.last_start, only_intact=True) if ticket.last_start else None
        if last is None or last.phase is not Phase.ABORTED or (seat := last.seat_of(who.key)) is None:
            return
        stored, snapshot = last.snapshot.seats[seat], last.snapshot
        is_in_time = ticket.queued_at - snapshot.created_at < _PLACE_KEPT_MS
        if is_in_time and snapshot.settings.pool == pool.name and stored.state.control != CONTROL_RESIGNED:
            ticket.queued_at = stored.queued_at or ticket.queued_at

    async def _wait(
        self, who: Identity, pool: Pool, ticket: Ticket, caller: Caller
    ) -> AsyncGenerator[api.FindMatchResponse, None]:
        """Until the ticket has been paired."""
        changed, account_changed = asyncio.Event(), asyncio.Event()
        queue = self._queues[pool.name, (await self._directory.sign_in(who)).synthetic]

        def hear_of_account(_: bytes) -> None:
            account_changed.set()
            changed.set()

        with (
            self._holding(queue, ticket, caller),
            self._store.listen(queue.topic_of(ticket), lambda _: changed.set()),
            self._store.listen(f"player:{who.key}", hear_of_account),
        ):
            is_new, penalty_ends = True, None
            while await queue.pairing_of(ticket) is None:
                if self._waits.draining:
                    raise ServiceError("DRAINING", "this instance is shutting down: send the same request again")
                if penalty_ends is None or account_changed.is_set():
                    account_changed.clear()
                    try:
                        penalty_ends = await self._fill_in(ticket, who, pool)
                    except ServiceError:
                        if await queue.pairing_of(ticket):  # it is this ticket's own match that has begun
                            break
                        raise
                if (penalty := penalty_ends - self._store.now()) > 0:
                    await queue.leave(ticket)
                    ticket.queued_at, is_new = penalty_ends, True
                    yield self._progress(ticket, await queue.partner_of(ticket), await queue.length(), penalty)
                    await self._waits.sleep(changed, min(penalty, _LONGEST_PAUSE_MS) / 1000, caller)
                    continue
                if is_new:
                    self._allowance.charge(caller, 1)
                await self._directory.database.require()  # nobody is paired who could not then be seated
                pause = _pause_for(ticket, now := self._store.now())
                queued = await queue.renew(ticket, pause + _SPARE_LEASE_MS, first=is_new)
                is_new = False
                partner = await queue.partner_of(ticket)  # before the look, or one just paired would seem to have left
                if queued and not await queue.look(ticket, _PATIENCE_SECONDS):
                    yield self._progress(ticket, partner, await queue.length())
                    if (due := _bots_due(ticket, partner)) and due > now:
                        pause = min(pause, due - now + 5)
                    await self._waits.sleep(changed, pause / 1000, caller)
            ticket.good_until = 0

    async def _fill_in(self, ticket: Ticket, who: Identity, pool: Pool) -> int:
        """Gives the time until which the player is kept out of the queue."""
        if await self._starts.last_of(who.key) not in ("", ticket.last_start):
            raise ServiceError("TICKET_REPLACED", "this player has started another match, and so has left this queue")
        account = await self._directory.sign_in(who)
        await self._open_matches.require_room_for_rated(account)
        ticket.player.CopyFrom(Binding(key=who.key, since=account.since))
        ticket.skill.CopyFrom(skill_in(account, pool.name, self._store.now()))
        ticket.blocked[:] = map(short_key, await self._directory.database.read(blocks.keys_blocked_by, who.key))
        return fair_play.penalty_ends(account)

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

    async def _table(self, pool: Pool, pairing: Pairing) -> LiveMatch | None:
        """None if somebody has started another match."""
        match_id = match_id_of(pairing)
        if live := await self._repository.find(match_id, only_intact=True):
            return live
        accounts = await self._directory.load_all(ticket.player.key for ticket in pairing.tickets)
        if await self._starts.claim(match_id, {ticket.player.key: ticket.last_start for ticket in pairing.tickets}):
            return await self._repository.find(match_id, only_intact=True)  # it may have come and gone meanwhile
        snapshot = table_of(pool, pairing, accounts, self._ttl)
        snapshot.created_at = self._store.now()
        live = await self._referee.create(first_version(match_id, snapshot, Match(pool.rules, pool.players)))
        await self._starts.withdraw_others(match_id, accounts.values())
        return live

    async def _note_seated(self, live: LiveMatch, pairing: Pairing, who: Identity) -> None:
        """The match waits only for seconds, so the player is told of it even while the database is away."""
        [own] = [ticket.player for ticket in pairing.tickets if ticket.player.key == who.key]
        is_there = True
        with contextlib.suppress(ServiceError):  # the relay lists it later
            is_there = who.issued_at > own.since and await self._open_matches.note_seated(live, own)
        if not is_there:
            raise dead_token()

    def _progress(
        self, ticket: Ticket, partner: Ticket | None, waiting: int, penalty: int = 0
    ) -> api.FindMatchResponse:
        reply = self._reply(ticket)
        reply.waiting, reply.awaiting_partner = waiting, bool(ticket.party) and partner is None
        if penalty:
            reply.penalty.FromMilliseconds(penalty)
        if due := _bots_due(ticket, partner):
            reply.bot_in.FromMilliseconds(max(due - self._store.now(), 0))
        return reply

    def _reply(self, ticket: Ticket, *, match_id: str = "") -> api.FindMatchResponse:
        now = self._store.now()
        reply = api.FindMatchResponse(match_id=match_id, rating_window=window_of(ticket, now))
        reply.waited.FromMilliseconds(max(now - ticket.queued_at, 0))
        return reply


def _bots_due(ticket: Ticket, partner: Ticket | None) -> int | None:
    if partner:
        return bots_due([ticket, partner])
    return None if ticket.party else bots_due([ticket])


def _pause_for(ticket: Ticket, now: int) -> int:
    """Until its next look. A newcomer looks at once, so these only find what the wait has brought into reach."""
    return min(max((now - ticket.queued_at) // 4, _SHORTEST_PAUSE_MS), _LONGEST_PAUSE_MS)
