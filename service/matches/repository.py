"""Loading and committing matches. An instance owns none: what it caches is only a guess."""

import logging
from collections.abc import Awaitable, Callable, Hashable
from functools import cache, partial

from prometheus_client import Counter

from cardtable.service import metrics
from cardtable.service.chores import Chores
from cardtable.service.logs import log
from cardtable.service.matches import history
from cardtable.service.matches.cache import MatchCache
from cardtable.service.matches.draft import RECENT_STEPS, Draft
from cardtable.service.matches.live import STATUS_NAMES, LiveMatch, Step, corrupt, decode, encode
from cardtable.service.matches.stored_pb2 import DealMark
from cardtable.service.matches.tokens import MATCH_ID
from cardtable.service.stores.base import Commit, Store, weight_of
from cardtable.v1.event_pb2 import MovedBy
from cardtable.v1.match_pb2 import Record
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_VERSIONS_BEHIND

_COMMIT_ATTEMPTS = 20


class Repository:
    def __init__(self, store: Store, chores: Chores, cached_matches: int) -> None:
        self.store = store
        self._chores = chores
        self.on_commit: Callable[[LiveMatch], None] = lambda live: None
        self._cache = MatchCache(cached_matches)

    async def load(self, match_id: str) -> LiveMatch:
        live = self._cache.get(match_id)
        stored = await self.store.load(check_id(match_id), live.commit_id if live else b"")
        if stored is None:
            raise self._gone(match_id)
        live = self._cache.get(match_id)  # another call may have decoded it meanwhile
        if live is None or live.commit_id != stored.commit_id:
            live = decode(match_id, stored)
        live.expires_at = stored.expires_at
        self._cache.put(live, weight_of(stored.snapshot))
        return await self._give_time_back(live) if self.is_owed_time(live) else live

    def is_owed_time(self, live: LiveMatch) -> bool:
        """Whether there has been an outage since the running clock was set."""
        return bool(live.turn_deadline) and self.store.time_lost(live.id) > live.snapshot.time_lost

    def forget_stale(self) -> None:
        self._cache.forget_stale(self.store.now())

    async def renew(self, live: LiveMatch) -> None:
        """For a client's call that commits nothing. A renewal that would gain next to nothing is skipped."""
        ttl = live.seating.ttl
        if self.store.now() + ttl - live.expires_at > min(ttl // 100, 1000):
            if (expires_at := await self.store.renew(live.id, ttl)) is None:
                raise self._gone(live.id)
            live.expires_at = expires_at

    async def change(self, match_id: str, decide: Callable[[LiveMatch], Awaitable[LiveMatch | None]]) -> LiveMatch:
        """Commit what `decide` makes of the match, for a client. It returns None if there is nothing to do.

        The cached match is tried first, which saves a read. But only the store can confirm a
        refusal, or that there is nothing to do.
        """
        guess = self._cache.get(match_id)
        for _ in range(_COMMIT_ATTEMPTS):
            live = guess or await self.load(match_id)
            try:
                after = await decide(live)
            except (ServiceError, ValueError):
                if guess is None:
                    raise
                after = None
            if after is not None and await self.commit(live, after, renew=True):
                return after
            if after is None and guess is None:
                await self.renew(live)
                return live
            guess = None
        raise ServiceError("OVERLOADED", "the match is changing too fast to commit to: resend", retry_after=0.1)

    async def commit(self, before: LiveMatch, after: LiveMatch, *, renew: bool, invite: str = "") -> bool:
        """Returns False if `before` is no longer the latest commit."""
        if after.snapshot.turn_deadline != before.snapshot.turn_deadline:
            after.snapshot.time_lost = self.store.time_lost(after.id)
        step = after.recent[-1] if after.version > before.version else None
        commit = Commit(
            after.id,
            before.commit_id,
            after.commit_id,
            encode(after.snapshot),
            after.version,
            step.entry if step else None,
            STATUS_NAMES[after.status],
            after.due_in(self.store.now()),
            after.seating.ttl if renew else None,
            invite,
        )
        if (expires_at := await self.store.commit(commit)) is None:
            metrics.CONFLICTS.inc()
            return False
        after.expires_at = expires_at
        self._cache.put(after, weight_of(commit.snapshot))
        if step:
            _report(after, step)
        self.on_commit(after)
        return True

    async def delete(self, match_id: str) -> None:
        await self.store.delete(check_id(match_id))
        self._cache.drop(match_id)
        log(logging.INFO, "match deleted", match_id=match_id)

    async def read_log(self, live: LiveMatch, start: DealMark) -> list[bytes]:
        """The entries from `start` up to `live`, checked to be of the same history."""
        entries = await self.store.read_log(live.id, start.version, live.version)
        if history.extend_chain(start.chain, entries) == live.snapshot.chain:
            return entries
        if (await self.load(live.id)).commit_id == live.commit_id:
            raise corrupt(live.id)
        raise ServiceError("STORE_UNAVAILABLE", "the match's log does not agree with it, as after a failover: resend")

    async def steps_after(self, live: LiveMatch, version: int, party: Hashable) -> list[Step] | None:
        """None if `version` is ahead of the match or too far behind it."""
        count = live.version - version
        if not 0 <= count <= MAX_VERSIONS_BEHIND:
            return None
        if count <= len(live.recent):
            return list(live.recent[len(live.recent) - count :])
        start = history.replay_point(live, version)
        replay = partial(history.replay, live, start, await self.read_log(live, start), version)
        steps = await self._chores.run(party, count * history.SECONDS_FOR_A_STEP, replay)
        live.recent = tuple(steps[-RECENT_STEPS:])
        return steps

    async def record(self, live: LiveMatch, party: Hashable) -> Record:
        make = partial(history.make_record, live, await self.read_log(live, DealMark(version=1)))
        return await self._chores.run(party, live.version * history.SECONDS_FOR_A_STEP, make)

    async def _give_time_back(self, live: LiveMatch) -> LiveMatch:
        """Nobody gets more than a whole turn."""
        draft, now, lost = Draft(live), self.store.now(), self.store.time_lost(live.id)
        snapshot = draft.edit()
        deadline = min(snapshot.turn_deadline + lost - snapshot.time_lost, now + live.seating.turn_timeout)
        snapshot.turn_deadline, snapshot.time_lost = max(deadline, snapshot.turn_deadline), lost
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


def _report(live: LiveMatch, step: Step) -> None:
    game = live.match.rules.game
    if step.version == 1:
        metrics.MATCHES.labels(game, "created").inc()
        log(logging.INFO, "match created", match_id=live.id, game=game, players=live.match.players)
    if step.by:
        _moves_by(step.by).inc()
    if live.to_move is None and (result := live.match.result):
        metrics.MATCHES.labels(game, "finished").inc()
        log(logging.INFO, "match finished", match_id=live.id, winners=result.winners, ending=result.reason)
