"""Matches in a local file. All but their logs are in memory too, and nothing is shown until it is on disk."""

import heapq
import itertools
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cardtable.service import metrics
from cardtable.service.stores import base
from cardtable.service.stores.base import Commit, Listed, Store, Stored, partition_of, weight_of
from cardtable.service.stores.keyspace import JOBS, Rank
from cardtable.service.stores.local.clock import LocalClock
from cardtable.service.stores.local.journal import Journal, Row
from cardtable.service.stores.local.keyspace import LocalKeyspace, Room
from cardtable.wire.errors import ServiceError

MOST_MATCHES = 200_000
_MOST_BYTES_IN_KEYS = 512 * 2**20
_NOTE_THE_TIME_MS = 2000  # after a crash, the outage is counted from the last note


@dataclass(slots=True)
class _Kept:
    number: int
    """Its id in the file."""
    match_id: str
    invite: str
    commit_id: bytes = b""
    snapshot: bytes = b""
    version: int = 0
    status: str = ""
    since: int = 0
    expires_at: int = 0
    due_at: int | None = None
    # The rest is not in the file.
    weight: int = 0
    batch: int = 0
    """The journal's, that has its latest commit."""
    tries: int = 0
    alarm: int | None = None
    """The time of its one live entry in the heap of alarms."""

    def row(self) -> Row:
        state = self.commit_id, self.snapshot, self.version, self.status, self.since, self.expires_at, self.due_at
        return self.number, self.match_id, self.invite, *state

    def entry_id(self, version: int) -> int:
        return self.number << 32 | version


class LocalStore(Store):
    def __init__(
        self, path: Path | None = None, most_matches: int = MOST_MATCHES, clock: LocalClock | None = None
    ) -> None:
        """With no path, it is a throwaway."""
        super().__init__()
        self._journal, self._clock = Journal(path), clock or LocalClock()
        self._time_lost = self._noted_at = 0
        self._counts: Counter[str] = Counter()
        self._most_matches = most_matches
        self._matches: dict[str, _Kept] = {}
        self._timed: set[str] = set()
        self._weight = 0
        self._invites: dict[str, str] = {}
        self._alarms: list[tuple[int, str]] = []
        self._room = room = Room(_MOST_BYTES_IN_KEYS)
        self.partitions = self._keyspaces = [
            LocalKeyspace(part, self._journal, self.now, self.tell, room) for part in range(base.PARTITIONS)
        ]

    @property
    def share_used(self) -> float:
        in_memory = self._weight / self._most_matches, 1 - self._room.left / _MOST_BYTES_IN_KEYS
        return max(*in_memory, self._journal.disk.share_used)

    async def open(self) -> list[str]:
        await (journal := self._journal).open()
        rows = await journal.read("SELECT * FROM matches ORDER BY id")
        for kept in itertools.starmap(_Kept, rows):
            self._counts[kept.status] += 1
            self._keep(kept)
        self._numbers = itertools.count(rows[-1][0] + 1 if rows else 1)
        for _, part, *value in await journal.read("SELECT * FROM keys"):
            self._keyspaces[part].hold(*value)
        for _, part, *rank in await journal.read("SELECT * FROM ranks"):
            self._keyspaces[part].rank(*rank)
        for _, looked_at, time_lost in await journal.read("SELECT * FROM clock"):
            self._clock.looked_at, self._time_lost = looked_at, time_lost
        await self.count_outage("")
        return []

    async def close(self) -> None:
        await self._journal.close()

    def now(self) -> int:
        return self._clock.now()

    def time_lost(self, match_id: str) -> int:
        return self._time_lost

    def may_have_missed_an_outage(self, match_id: str) -> bool:
        return self._clock.gap() > base.LONGEST_GAP_MS

    async def count_outage(self, match_id: str) -> None:
        if self._refuses_moves:
            return
        gap, now = self._clock.gap(), self.now()
        self._clock.looked_at = now
        if gap > base.LONGEST_GAP_MS:
            self._time_lost += gap + min(gap, base.TIME_TO_RESEND_MS)
            metrics.TIME_LOST.set(self._time_lost / 1000)
        if gap > base.LONGEST_GAP_MS or (self._timed and now - self._noted_at > _NOTE_THE_TIME_MS):
            self._note_the_time(now)

    async def load(self, match_id: str, known: bytes = b"", version: int = 0) -> Stored | None:
        if (kept := self._find(match_id)) is None:
            return None
        stored = Stored(kept.commit_id, kept.snapshot, kept.expires_at)
        await self._journal.saved(kept.batch)
        return stored

    async def read_log(self, match_id: str, first: int, last: int) -> list[bytes]:
        if (kept := self._find(match_id)) is None:
            return []
        await self._journal.saved(kept.batch)
        query = "SELECT entry FROM log WHERE id BETWEEN ? AND ? ORDER BY id"
        return [entry for (entry,) in await self._journal.read(query, kept.entry_id(first), kept.entry_id(last))]

    async def commit(self, commit: Commit) -> int | None:
        kept = self._find(commit.match_id)
        if kept is None or kept.commit_id != commit.commit_id:
            if (kept.commit_id if kept else b"") != commit.parent_id:
                return None
            self._journal.require_room(even_if_full=commit.even_if_full)
            if (kept := kept or self._begin(commit)) is None:
                return None
            self._apply(commit, kept)
        expires_at = kept.expires_at
        await self._journal.saved(kept.batch)
        return expires_at

    async def renew(self, match_id: str, ttl: int) -> int | None:
        if kept := self._find(match_id):
            kept.expires_at = self.now() + ttl
            self._journal.batch.rows["matches"][kept.number] = kept.row()
            return kept.expires_at
        return None

    async def delete(self, match_id: str, only_at: bytes = b"") -> bool:
        if only_at and (kept := self._find(match_id)) and kept.commit_id != only_at:
            return False
        self._journal.require_room(even_if_full=True)
        self._drop(match_id)
        await self.keys(match_id).write([Rank(JOBS, f"notice:{match_id}", self.now(), only_if_ranked=True)])
        return True

    async def find_invite(self, partition: int, invite: str) -> str | None:
        match_id = self._invites.get(invite)
        return match_id if match_id and self._find(match_id) else None

    async def take_due(self, limit: int) -> list[str]:
        await self._journal.tend()
        if not self._journal.disk.is_full:
            self._journal.require_room(even_if_full=True)
        await self.count_outage("")
        now = self.now()
        for number, keyspace in enumerate(self._keyspaces):
            keyspace.drop_expired(now)
            if keyspace.has_due(JOBS, now):
                self.with_jobs.add(number)
        taken: list[str] = []
        while self._alarms and self._alarms[0][0] <= now and len(taken) < limit:
            alarm, match_id = heapq.heappop(self._alarms)
            kept = self._find(match_id)
            if kept is None or kept.alarm != alarm:
                continue
            if kept.due_at is not None and kept.due_at <= now:
                kept.due_at = now + min(base.LEASE_MS << min(max(kept.tries - 1, 0), 16), base.LONGEST_LEASE_MS)
                if not self._refuses_moves:
                    kept.tries += 1
                    taken.append(match_id)
            kept.alarm = None
            self._set_alarm(kept)
        if len(self._alarms) > 4 * len(self._matches) + 1000:  # most are for times that no longer matter
            self._alarms = sorted((kept.alarm or 0, match_id) for match_id, kept in self._matches.items())
        return taken

    async def list_by_status(self, status: str, after: Listed, limit: int) -> list[Listed]:
        began = self.now()
        indexed = (Listed(kept.since, match_id) for match_id, kept in self._matches.items() if kept.status == status)
        return heapq.nsmallest(limit, (entry for entry in indexed if after < entry and entry.since < began))

    async def count_by_status(self) -> dict[str, int]:
        return {status: self._counts[status] for status in base.STATUSES}

    def _set_listening(self, topic: str, listening: bool) -> None:
        pass  # there are no other instances

    @property
    def _refuses_moves(self) -> bool:
        return self._journal.disk.is_full or self._journal.failure is not None

    def _note_the_time(self, now: int) -> None:
        self._noted_at = now
        self._journal.batch.rows["clock"][0] = 0, now, self._time_lost

    def _begin(self, commit: Commit) -> _Kept | None:
        """None if the match whose log it copies has gone."""
        copied, source = commit.version - len(commit.entries) if commit.log_of else 0, self._find(commit.log_of)
        if copied > (source.version if source else 0):
            return None
        if self._weight + weight_of(commit.snapshot, commit.version) > self._most_matches:
            message = f"a server with no Redis holds at most {self._most_matches} matches"
            raise ServiceError("STORE_FULL", message, retry_after=5)
        kept = _Kept(next(self._numbers), commit.match_id, commit.invite)
        if source:
            copy = "INSERT INTO log SELECT id + ?, entry FROM log WHERE id BETWEEN ? AND ?"
            places = kept.entry_id(0) - source.entry_id(0), source.entry_id(1), source.entry_id(copied)
            self._journal.batch.statements.append((copy, places))
        return kept

    def _apply(self, commit: Commit, kept: _Kept) -> None:
        now, rows = self.now(), self._journal.batch.rows
        kept.commit_id, kept.snapshot, kept.version = commit.commit_id, commit.snapshot, commit.version
        kept.batch, kept.tries = self._journal.begun, 0
        if commit.parent_id and commit.ttl is not None:  # a bot's move or a timer's does not renew the match
            self._journal.note_play(kept.number)
        if kept.status != commit.status:
            self._counts[kept.status] -= 1
            self._counts[commit.status] += 1
            kept.status, kept.since = commit.status, now
        if commit.ttl is not None:
            kept.expires_at = now + commit.ttl
        kept.due_at = None if commit.due_in is None else now + commit.due_in
        self._keep(kept)
        if self._timed and now - self._noted_at > _NOTE_THE_TIME_MS:
            self._note_the_time(self._clock.looked_at)
        rows["matches"][kept.number] = kept.row()
        for entry_id, entry in enumerate(commit.entries, kept.entry_id(commit.version) - len(commit.entries) + 1):
            rows["log"][entry_id] = entry_id, entry
        if commit.writes:
            self._keyspaces[partition_of(commit.match_id)].apply(commit.writes)
        self.tell("match:" + commit.match_id, commit.commit_id)

    def _keep(self, kept: _Kept) -> None:
        """It is new to memory, or has changed."""
        self._matches[kept.match_id] = kept
        if kept.invite:
            self._invites[kept.invite] = kept.match_id
        weight = weight_of(kept.snapshot, kept.version)
        self._weight += weight - kept.weight
        kept.weight = weight
        (self._timed.discard if kept.due_at is None else self._timed.add)(kept.match_id)
        self._set_alarm(kept)

    def _find(self, match_id: str) -> _Kept | None:
        kept = self._matches.get(match_id)
        if kept and kept.expires_at <= self.now():
            metrics.EXPIRED.inc()
            self._drop(match_id)
            return None
        return kept

    def _drop(self, match_id: str) -> None:
        if kept := self._matches.pop(match_id, None):
            self._weight -= kept.weight
            self._counts[kept.status] -= 1
            self._invites.pop(kept.invite, None)
            self._timed.discard(match_id)
            batch, entries = self._journal.batch, (kept.entry_id(1), kept.entry_id(kept.version))
            batch.rows["matches"][kept.number] = None
            batch.statements.append(("DELETE FROM log WHERE id BETWEEN ? AND ?", entries))
            self.tell("match:" + match_id)

    def _set_alarm(self, kept: _Kept) -> None:
        """An alarm that rings early is just set again, so only a sooner time needs a new one."""
        alarm = kept.expires_at if kept.due_at is None else min(kept.due_at, kept.expires_at)
        if kept.alarm is None or alarm < kept.alarm:
            kept.alarm = alarm
            heapq.heappush(self._alarms, (alarm, kept.match_id))
