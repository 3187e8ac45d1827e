"""Loading and committing matches. An instance owns none: what it caches is only a guess."""

import logging
from collections.abc import Sequence
from functools import cache

from prometheus_client import Counter

from cardtable.service import metrics
from cardtable.service.callers.tokens import check_match_id
from cardtable.service.live.cache import MatchCache
from cardtable.service.live.jobs import Job, presence_key, result_key
from cardtable.service.logs import log
from cardtable.service.matches import history
from cardtable.service.matches.lifecycle import OutageEnded, Transition, advance
from cardtable.service.matches.match import STATUS_NAMES, LiveMatch, Phase, Step
from cardtable.service.matches.stored_form import corrupt, decode, encode
from cardtable.service.matches.stored_pb2 import DealMark, FinishedMatch
from cardtable.service.stores.base import Changes, Commit, Store, weight_of
from cardtable.service.stores.keyspace import Put, Write
from cardtable.v1.event_pb2 import MovedBy
from cardtable.wire.errors import ServiceError


class Repository:
    def __init__(self, store: Store, cached_matches: int, *, webhooks: bool = False, keeps_all: bool = False) -> None:
        """With `keeps_all`, a match that has no player is passed on to the database too."""
        self.store, self.cache = store, MatchCache(cached_matches)
        self._webhooks, self._keeps_all = webhooks, keeps_all

    async def load(self, match_id: str) -> LiveMatch:
        known = self.cache.get(match_id)
        stored = await self.store.load(check_match_id(match_id), *(known.commit_id, known.version) if known else ())
        if stored is None:
            raise self._gone(match_id)
        live = self.cache.get(match_id)  # another call may have decoded it meanwhile
        if live is None or live.commit_id != stored.commit_id:
            live = (known and history.catch_up(known, stored)) or decode(match_id, stored)
        live.expires_at = stored.expires_at
        self.cache.put(live, weight_of(stored.snapshot))
        return await self._give_time_back(live) if self.is_owed_time(live) else live

    async def load_after(self, seen: LiveMatch, changes: Changes) -> LiveMatch:
        """For a waiter who has just been woken. If that was by one commit, which is cached, the store is not asked."""
        live = self.cache.get(seen.id)
        if live and live.commit_id == changes.commit_id and live.version > seen.version and not self.is_owed_time(live):
            return live
        return await self.load(seen.id)

    async def find(self, match_id: str, *, only_intact: bool = False) -> LiveMatch | None:
        """None if it has gone. With `only_intact`, one damaged match does not keep a player from the rest."""
        try:
            return await self.load(match_id)
        except ServiceError as error:
            if error.reason == "MATCH_NOT_FOUND" or (only_intact and error.reason == "MATCH_CORRUPT"):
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

    async def renew(self, live: LiveMatch) -> None:
        """For a client's call that commits nothing. A renewal that would gain next to nothing is skipped."""
        ttl = live.kept_for
        if self.store.now() + ttl - live.expires_at > min(ttl // 100, 1000):
            if (expires_at := await self.store.renew(live.id, ttl)) is None:
                raise self._gone(live.id)
            live.expires_at = expires_at

    async def commit(
        self,
        made: Transition,
        *,
        renew: bool,
        invite: str = "",
        earlier: Sequence[bytes] = (),
        log_of: str = "",
        even_if_full: bool = False,
    ) -> bool:
        """Returns False if `made.before` is no longer the latest commit.

        A fork's log begins with `earlier` entries, and an undo's with those of the match `log_of`.
        """
        (before, after), step = made, made.step
        snapshot, was = after.snapshot, before.snapshot
        is_timed = after.seating.turn_timeout or after.seating.clocked
        if is_timed and (snapshot.turn_deadline, snapshot.bank_ends) != (was.turn_deadline, was.bank_ends):
            snapshot.time_lost = self.store.time_lost(after.id)
        has_players = before.seating.players or after.seating.players
        is_followed = self._webhooks or has_players or (self._keeps_all and made.finishes)
        commit = Commit(
            after.id,
            before.commit_id,
            after.commit_id,
            encode(snapshot),
            after.version,
            (*earlier, step.entry) if step else (),
            STATUS_NAMES[after.status],
            after.due_in(self.store.now()) if after.has_timer else None,
            after.kept_for if renew else None,
            invite,
            await self._for_the_outbox(made) if is_followed else (),
            log_of,
            even_if_full,
        )
        if (expires_at := await self.store.commit(commit)) is None:
            metrics.CONFLICTS.inc()
            return False
        after.expires_at = expires_at
        self.cache.put(after, weight_of(commit.snapshot))
        if step:
            _report(made, step)
        return True

    async def delete(self, match_id: str, only_at: bytes = b"") -> bool:
        """False if it has gone on from the commit `only_at`, and so stays."""
        job = Job.MATCH.due(check_match_id(match_id), self.store.now(), only_if_ranked=True)
        if deleted := await self.store.delete(match_id, only_at, [job]):
            self.cache.drop(match_id)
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

    async def _for_the_outbox(self, made: Transition) -> list[Write]:
        """For `Relay._pass_on`. It is written with the commit, or not at all. Most moves leave nothing."""
        before, after = made
        if made.finishes:
            entries = [*await self.store.read_log(before.id, 1, before.version), after.recent[-1].entry]
            finished = FinishedMatch(snapshot=encode(after.snapshot), log=entries, finished_at=self.store.now())
            return [Job.MATCH.due(after.id, self.store.now()), Put(result_key(after.id), finished.SerializeToString())]
        if before.is_over:
            return []
        if made.changes_listing or (self._webhooks and before.snapshot.undone != after.snapshot.undone):
            return [Job.MATCH.due(after.id, self.store.now())]
        if self._webhooks and (seat := made.newly_to_move) is not None:
            return [Job.MATCH.due(after.id, self.store.now(), unless_filled=presence_key(after.id, seat))]
        return []

    async def _give_time_back(self, live: LiveMatch) -> LiveMatch:
        """This commit sets no alarm, so a deadline that is near is left to the sweep."""
        made = advance(live, OutageEnded(self.store.time_lost(live.id)), self.store.now())
        try:
            committed = await self.commit(made, renew=False)
        except ServiceError:
            return live  # it can still be read, and its clock does not run out while it is owed time
        return made.after if committed else await self.load(live.id)

    def _gone(self, match_id: str) -> ServiceError:
        self.cache.drop(match_id)
        return ServiceError("MATCH_NOT_FOUND", f"there is no match {match_id}: it may have expired or been deleted")


@cache
def _moves_by(by: MovedBy.ValueType) -> Counter:
    return metrics.MOVES.labels(MovedBy.Name(by).removeprefix("MOVED_BY_").lower())


def _report(made: Transition, step: Step) -> None:
    match_id, match = made.after.id, made.after.match
    if made.before.phase is Phase.NEW:
        metrics.MATCHES.labels(match.rules.game, "created").inc()
        log(logging.INFO, "match created", match_id=match_id, game=match.rules.game, players=match.players)
    elif step.by:
        _moves_by(step.by).inc()
    if made.after.phase is Phase.ABORTED:
        metrics.MATCHES.labels(match.rules.game, "aborted").inc()
        log(logging.INFO, "match aborted", match_id=match_id)
    elif made.after.to_move is None and (result := match.result):
        metrics.MATCHES.labels(match.rules.game, "finished").inc()
        log(logging.INFO, "match finished", match_id=match_id, winners=result.winners, ending=result.reason)
