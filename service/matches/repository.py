"""Loading and committing matches. An instance owns none: what it caches is only a guess."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import cache

from prometheus_client import Counter

from cardtable.service import metrics
from cardtable.service.access import Caller
from cardtable.service.chores import Chores
from cardtable.service.logs import log
from cardtable.service.matches import history
from cardtable.service.matches.cache import MatchCache
from cardtable.service.matches.clocks import give_time_back
from cardtable.service.matches.draft import Draft
from cardtable.service.matches.live import RECENT_STEPS, STATUS_NAMES, LiveMatch, Step, corrupt, decode, encode
from cardtable.service.matches.notices import ending_key, notice_of
from cardtable.service.matches.stored_pb2 import DealMark, Ending
from cardtable.service.matches.tokens import MATCH_ID
from cardtable.service.stores.base import Changes, Commit, Store, weight_of
from cardtable.service.stores.keyspace import Put, Write
from cardtable.v1.event_pb2 import MovedBy
from cardtable.v1.match_pb2 import STATUS_FINISHED, Record
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_VERSIONS_BEHIND

_COMMIT_ATTEMPTS = 20


class Repository:
    def __init__(
        self, store: Store, chores: Chores, cached_matches: int, *, webhooks: bool = False, keeps_all: bool = False
    ) -> None:
        """With `keeps_all`, a match that has no player is passed on to the database too."""
        self.store = store
        self._webhooks, self._keeps_all = webhooks, keeps_all
        self._chores = chores
        self.on_commit: Callable[[LiveMatch], None] = lambda live: None
        self._cache = MatchCache(cached_matches)

    async def load(self, match_id: str) -> LiveMatch:
        known = self._cache.get(match_id)
        stored = await self.store.load(check_id(match_id), *(known.commit_id, known.version) if known else ())
        if stored is None:
            raise self._gone(match_id)
        live = self._cache.get(match_id)  # another call may have decoded it meanwhile
        if live is None or live.commit_id != stored.commit_id:
            live = (known and history.catch_up(known, stored)) or decode(match_id, stored)
        live.expires_at = stored.expires_at
        self._cache.put(live, weight_of(stored.snapshot))
        return await self._give_time_back(live) if self.is_owed_time(live) else live

    async def load_after(self, seen: LiveMatch, changes: Changes) -> LiveMatch:
        """For a waiter who has just been woken. If that was by one commit, which is cached, the store is not asked."""
        live = self._cache.get(seen.id)
        if live and live.commit_id == changes.commit_id and live.version > seen.version and not self.is_owed_time(live):
            return live
        return await self.load(seen.id)

    async def find(self, match_id: str) -> LiveMatch | None:
        """None if it has gone."""
        try:
            return await self.load(match_id)
        except ServiceError as error:
            if error.reason == "MATCH_NOT_FOUND":
                return None
            raise

    async def with_true_clock(self, live: LiveMatch) -> LiveMatch:
        """Before time is charged to anyone, an outage that has only just ended must be counted."""
        if live.turn_deadline and self.store.may_have_missed_an_outage(live.id):
            await self.store.count_outage(live.id)
        return await self.load(live.id) if self.is_owed_time(live) else live

    def is_owed_time(self, live: LiveMatch) -> bool:
        """Whether there has been an outage since the running clock was set."""
        return bool(live.turn_deadline) and self.store.time_lost(live.id) > live.snapshot.time_lost

    def forget_stale(self) -> None:
        self._cache.forget_stale(self.store.now())

    async def renew(self, live: LiveMatch) -> None:
        """For a client's call that commits nothing. A renewal that would gain next to nothing is skipped."""
        ttl = live.kept_for
        if self.store.now() + ttl - live.expires_at > min(ttl // 100, 1000):
            if (expires_at := await self.store.renew(live.id, ttl)) is None:
                raise self._gone(live.id)
            live.expires_at = expires_at

    async def change(
        self, match_id: str, decide: Callable[[LiveMatch], Awaitable[LiveMatch | None]], *, even_if_full: bool = False
    ) -> LiveMatch:
        """Commit what `decide` makes of the match, for a client. It returns None if there is nothing to do.

        The cached match is tried first, which saves a read. But only the store can confirm a
        refusal, or that there is nothing to do.
        """
        guess = self._cache.get(match_id)
        for _ in range(_COMMIT_ATTEMPTS):
            live = guess or await self.load(match_id)
            if live.turn_deadline:
                live = await self.with_true_clock(live)
            try:
                after = await decide(live)
            except (ServiceError, ValueError):
                if guess is None:
                    raise
                after = None
            if after is not None and await self.commit(live, after, renew=True, even_if_full=even_if_full):
                return after
            if after is None and guess is None:
                await self.renew(live)
                return live
            guess = None
        raise ServiceError("OVERLOADED", "the match is changing too fast to commit to: resend", retry_after=0.1)

    async def commit(
        self,
        before: LiveMatch,
        after: LiveMatch,
        *,
        renew: bool,
        invite: str = "",
        earlier: Sequence[bytes] = (),
        log_of: str = "",
        even_if_full: bool = False,
    ) -> bool:
        """Returns False if `before` is no longer the latest commit.

        A fork's log begins with `earlier` entries, and an undo's with those of the match `log_of`.
        """
        snapshot, was = after.snapshot, before.snapshot
        if snapshot.turn_deadline != was.turn_deadline or snapshot.bank_ends != was.bank_ends:
            snapshot.time_lost = self.store.time_lost(after.id)
        step = after.recent[-1] if after.version > before.version else None
        is_to_be_kept = self._keeps_all and after.status == STATUS_FINISHED
        is_followed = self._webhooks or after.seating.players or before.seating.players or is_to_be_kept
        commit = Commit(
            after.id,
            before.commit_id,
            after.commit_id,
            encode(snapshot),
            after.version,
            (*earlier, step.entry) if step else (),
            STATUS_NAMES[after.status],
            after.due_in(self.store.now()) if after.bot_to_move or after.deadline else None,
            after.kept_for if renew else None,
            invite,
            await self._notice(before, after) if is_followed and before.status != STATUS_FINISHED else (),
            log_of,
            even_if_full,
        )
        if (expires_at := await self.store.commit(commit)) is None:
            metrics.CONFLICTS.inc()
            return False
        after.expires_at = expires_at
        self._cache.put(after, weight_of(commit.snapshot))
        if step:
            _report(after, step, created=not before.commit_id)
        self.on_commit(after)
        return True

    async def delete(self, match_id: str, only_at: bytes = b"") -> bool:
        """False if it has gone on from the commit `only_at`, and so stays."""
        if deleted := await self.store.delete(check_id(match_id), only_at):
            self._cache.drop(match_id)
            log(logging.INFO, "match deleted", match_id=match_id)
        return deleted

    async def read_log(self, live: LiveMatch, start: DealMark) -> list[bytes]:
        """The entries from `start` up to `live`, checked to be of the same history."""
        entries = await self.store.read_log(live.id, start.version, live.version)
        if history.extend_chain(start.chain, entries) == live.snapshot.chain:
            return entries
        if (await self.load(live.id)).commit_id == live.commit_id:
            raise corrupt(live.id)
        raise ServiceError("STORE_UNAVAILABLE", "the match's log does not agree with it, as after a failover: resend")

    async def replay_after(self, live: LiveMatch, version: int, caller: Caller) -> list[Step] | None:
        """None if `version` is ahead of the match or too far behind it."""
        if not 0 <= live.version - version <= MAX_VERSIONS_BEHIND:
            return None
        start = history.replay_point(live, version)
        replay = history.replay(live, start, await self.read_log(live, start), version)
        steps = await self._chores.run_in_slices(caller.party, caller.token, replay)
        live.recent = tuple(steps[-RECENT_STEPS:])
        return steps

    async def record(self, live: LiveMatch, caller: Caller, *, with_deal_in_play: bool = False) -> Record:
        entries = await self.read_log(live, DealMark(version=1))
        making = history.make_record(live, entries, with_deal_in_play=with_deal_in_play)
        return await self._chores.run_in_slices(caller.party, caller.token, making)

    async def _notice(self, before: LiveMatch, after: LiveMatch) -> list[Write]:
        writes = notice_of(before, after, self.store.now(), webhooks=self._webhooks)
        if after.status == STATUS_FINISHED:
            entries = await self.store.read_log(before.id, 1, before.version)
            ending = Ending(snapshot=encode(after.snapshot), log=entries, finished_at=self.store.now())
            ending.log.append(after.recent[-1].entry)
            writes.append(Put(ending_key(after.id), ending.SerializeToString()))
        return writes

    async def _give_time_back(self, live: LiveMatch) -> LiveMatch:
        draft, now = Draft(live), self.store.now()
        give_time_back(live, draft.edit(), self.store.time_lost(live.id), now)
        try:
            committed = await self.commit(live, after := draft.finish(now), renew=False)
        except ServiceError:
            return live  # it can still be read, and its clock does not run out while it is owed time
        return after if committed else await self.load(live.id)

    def _gone(self, match_id: str) -> ServiceError:
        self._cache.drop(match_id)
        return ServiceError("MATCH_NOT_FOUND", f"there is no match {match_id}: it may have expired or been deleted")


def check_id(match_id: str) -> str:
    """Only an id of the right form may go into a key, a message or a log."""
    if not match_id:
        raise ServiceError("BAD_REQUEST", "match_id is required")
    if not MATCH_ID.fullmatch(match_id):
        raise ServiceError("MATCH_NOT_FOUND", "there is no such match: an id is 24 hexadecimal digits")
    return match_id


@cache
def _moves_by(by: MovedBy.ValueType) -> Counter:
    return metrics.MOVES.labels(MovedBy.Name(by).removeprefix("MOVED_BY_").lower())


def _report(live: LiveMatch, step: Step, *, created: bool) -> None:
    game = live.match.rules.game
    if created:
        metrics.MATCHES.labels(game, "created").inc()
        log(logging.INFO, "match created", match_id=live.id, game=game, players=live.match.players)
    elif step.by:
        _moves_by(step.by).inc()
    if live.to_move is None and (result := live.match.result):
        metrics.MATCHES.labels(game, "finished").inc()
        log(logging.INFO, "match finished", match_id=live.id, winners=result.winners, ending=result.reason)
