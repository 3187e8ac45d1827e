"""Matches in a local file. All but their logs are in memory too, and nothing is shown until it is on disk."""

import heapq
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cardtable.service import metrics
from cardtable.service.stores import base
from cardtable.service.stores.base import Commit, Listed, Store, Stored, partition_of, weight_of
from cardtable.service.stores.keyspace import JOBS, Write
from cardtable.service.stores.local.clock import LocalClock
from cardtable.service.stores.local.journal import Journal, Row
from cardtable.service.stores.local.keyspace import LocalKeyspace, Room
from cardtable.wire.errors import ServiceError

MOST_MATCHES = 200_000
_MOST_BYTES_IN_KEYS = 512 * 2**20
_NOTE_THE_TIME_MS = 2000  # after a crash, the outage is counted from the last note


@dataclass(slots=True)
class _StoredMatch:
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
        self._matches: dict[str, _StoredMatch] = {}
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
        for match in itertools.starmap(_StoredMatch, rows):
            self._counts[match.status] += 1
            self._keep(match)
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
        if (match := self._find(match_id)) is None:
            return None
        stored = Stored(match.commit_id, match.snapshot, match.expires_at)
        await self._journal.saved(match.batch)
        return stored

    async def read_log(self, match_id: str, first: int, last: int) -> list[bytes]:
        if (match := self._find(match_id)) is None:
            return []
        await self._journal.saved(match.batch)
        query = "SELECT entry FROM log WHERE id BETWEEN ? AND ? ORDER BY id"
        return [entry for (entry,) in await self._journal.read(query, match.entry_id(first), match.entry_id(last))]

    async def commit(self, commit: Commit) -> int | None:
        match = self._find(commit.match_id)
        if match is None or match.commit_id != commit.commit_id:
            if (match.commit_id if match else b"") != commit.parent_id:
                return None
            self._journal.require_room(even_if_full=commit.even_if_full)
            if (match := match or self._begin(commit)) is None:
                return None
            self._apply(commit, match)
        expires_at = match.expires_at
        await self._journal.saved(match.batch)
        return expires_at

    async def renew(self, match_id: str, ttl: int) -> int | None:
        if match := self._find(match_id):
            match.expires_at = self.now() + ttl
            self._journal.batch.rows["matches"][match.number] = match.row()
            return match.expires_at
        return None

    async def delete(self, match_id: str, only_at: bytes = b"", writes: Sequence[Write] = ()) -> bool:
        if only_at and (match := self._find(match_id)) and match.commit_id != only_at:
            return False
        self._journal.require_room(even_if_full=True)
        self._drop(match_id)
        await self.keys(match_id).write(writes)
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
            match = self._find(match_id)
            if match is None or match.alarm != alarm:
                continue
            if match.due_at is not None and match.due_at <= now:
                match.due_at = now + min(base.LEASE_MS << min(max(match.tries - 1, 0), 16), base.LONGEST_LEASE_MS)
                if not self._refuses_moves:
                    match.tries += 1
                    taken.append(match_id)
            match.alarm = None
            self._set_alarm(match)
        if len(self._alarms) > 4 * len(self._matches) + 1000:  # most are for times that no longer matter
            self._alarms = sorted((match.alarm or 0, match_id) for match_id, match in self._matches.items())
        return taken

    async def list_by_status(self, status: str, after: Listed, limit: int) -> list[Listed]:
        began = self.now()
        indexed = (Listed(match.since, match_id) for match_id, match in self._matches.items() if match.status == status)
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

    def _begin(self, commit: Commit) -> _StoredMatch | None:
        """None if the match whose log it copies has gone."""
        copied, source = commit.version - len(commit.entries) if commit.log_of else 0, self._find(commit.log_of)
        if copied > (source.version if source else 0):
            return None
        if self._weight + weight_of(commit.snapshot, commit.version) > self._most_matches:
            message = f"a server with no Redis holds at most {self._most_matches} matches"
            raise ServiceError("STORE_FULL", message, retry_after=5)
        match = _StoredMatch(next(self._numbers), commit.match_id, commit.invite)
        if source:
            copy = "INSERT INTO log SELECT id + ?, entry FROM log WHERE id BETWEEN ? AND ?"
            places = match.entry_id(0) - source.entry_id(0), source.entry_id(1), source.entry_id(copied)
            self._journal.batch.statements.append((copy, places))
        return match

    def _apply(self, commit: Commit, match: _StoredMatch) -> None:
        now, rows = self.now(), self._journal.batch.rows
        match.commit_id, match.snapshot, match.version = commit.commit_id, commit.snapshot, commit.version
        match.batch, match.tries = self._journal.begun, 0
        if commit.parent_id and commit.ttl is not None:  # a bot's move or a timer's does not renew the match
            self._journal.note_play(match.number)
        if match.status != commit.status:
            self._counts[match.status] -= 1
            self._counts[commit.status] += 1
            match.status, match.since = commit.status, now
        if commit.ttl is not None:
            match.expires_at = now + commit.ttl
        match.due_at = None if commit.due_in is None else now + commit.due_in
        self._keep(match)
        if self._timed and now - self._noted_at > _NOTE_THE_TIME_MS:
            self._note_the_time(self._clock.looked_at)
        rows["matches"][match.number] = match.row()
        for entry_id, entry in enumerate(commit.entries, match.entry_id(commit.version) - len(commit.entries) + 1):
            rows["log"][entry_id] = entry_id, entry
        if commit.writes:
            self._keyspaces[partition_of(commit.match_id)].apply(commit.writes)
        self.tell("match:" + commit.match_id, commit.commit_id)

    def _keep(self, match: _StoredMatch) -> None:
        """It is new to memory, or has changed."""
        self._matches[match.match_id] = match
        if match.invite:
            self._invites[match.invite] = match.match_id
        weight = weight_of(match.snapshot, match.version)
        self._weight += weight - match.weight
        match.weight = weight
        (self._timed.discard if match.due_at is None else self._timed.add)(match.match_id)
        self._set_alarm(match)

    def _find(self, match_id: str) -> _StoredMatch | None:
        match = self._matches.get(match_id)
        if match and match.expires_at <= self.now():
            metrics.EXPIRED.inc()
            self._drop(match_id)
            return None
        return match

    def _drop(self, match_id: str) -> None:
        if match := self._matches.pop(match_id, None):
            self._weight -= match.weight
            self._counts[match.status] -= 1
            self._invites.pop(match.invite, None)
            self._timed.discard(match_id)
            batch, entries = self._journal.batch, (match.entry_id(1), match.entry_id(match.version))
            batch.rows["matches"][match.number] = None
            batch.statements.append(("DELETE FROM log WHERE id BETWEEN ? AND ?", entries))
            self.tell("match:" + match_id)

    def _set_alarm(self, match: _StoredMatch) -> None:
        """An alarm that rings early is just set again, so only a sooner time needs a new one."""
        alarm = match.expires_at if match.due_at is None else min(match.due_at, match.expires_at)
        if match.alarm is None or alarm < match.alarm:
            match.alarm = alarm
            heapq.heappush(self._alarms, (alarm, match.match_id))
