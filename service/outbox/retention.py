"""Removes from the database what has had its time. Every instance does this, and two may do the same."""

import asyncio
import contextlib
from itertools import starmap

from sqlalchemy import ColumnElement, Connection, select

from cardtable.service.database.schema import players
from cardtable.service.live.jobs import Job
from cardtable.service.live.open_matches import OpenMatches
from cardtable.service.live.repository import Repository
from cardtable.service.outbox.removal import Removal
from cardtable.service.players import archive
from cardtable.service.players.accounts import ACTIVE, DELETED, ERASED
from cardtable.service.players.directory import Directory
from cardtable.wire.errors import ServiceError

_LOOK_SECONDS = 2
_AT_ONCE = 100
_MARKER_MS = 366 * 86_400_000  # for which a deleted player's old JWTs are remembered to be dead
_GUESTS_MARKER_MS = 86_400_000  # a guest's token is dead without one, which only stops a late resend from reviving it


class Retention:
    def __init__(
        self,
        repository: Repository,
        directory: Directory,
        open_matches: OpenMatches,
        removal: Removal,
        history_ttl: int | None,
    ) -> None:
        self._repository, self._store, self._history_ttl = repository, repository.store, history_ttl
        self._directory, self._database = directory, directory.database
        self._open_matches, self._removal = open_matches, removal

    async def run_forever(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            for step in (self._finish_deletions, self._remove_idle_guests, self._drop_markers, self._drop_old_matches):
                with contextlib.suppress(ServiceError):  # outages are reported where they are found
                    if self._database.is_in_use:
                        await step()

    async def _finish_deletions(self) -> None:
        for key in await self._database.read(_keys_where, players.c.status == DELETED):
            await self._removal.erase(await self._directory.load(key))

    async def _remove_idle_guests(self) -> None:
        long_ago = self._store.now() - self._directory.guest_ttl
        while keys := await self._database.read(_keys_where, _last_seen_before(long_ago, ACTIVE, guest=True)):
            for key in keys:
                if await self._open_matches.of(await self._directory.load(key)):
                    await self._directory.note_seen(key)
                else:
                    marking = self._directory.mark_deleted(key, only_if=lambda account: account.seen_at < long_ago)
                    await self._removal.erase(await marking)

    async def _drop_markers(self) -> None:
        for guest, kept_for in ((True, _GUESTS_MARKER_MS), (False, _MARKER_MS)):
            is_old = _last_seen_before(self._store.now() - kept_for, ERASED, guest=guest)
            while keys := await self._database.read(_keys_where, is_old):
                dropping = players.delete().where(players.c.key.in_(keys), is_old)
                await self._database.write(Connection.execute, dropping, even_if_full=True)

    async def _drop_old_matches(self) -> None:
        """From the store too, where a name could otherwise outlast its player."""
        if self._history_ttl is None:
            return
        long_ago = self._store.now() - self._history_ttl
        while finished := await self._database.read(archive.finished_before, long_ago, _AT_ONCE):
            await asyncio.gather(*starmap(self._drop_from_store, finished.items()))
            await self._database.write(archive.forget_matches, list(finished), even_if_full=True)

    async def _drop_from_store(self, match_id: str, finished_at: int) -> None:
        """A request_id that is used again gives its id to a later match, which stays."""
        live = await self._repository.find(match_id, only_intact=True)
        if live is None or live.snapshot.created_at <= finished_at:  # one that is not found may only be damaged
            await self._store.delete(match_id, writes=[Job.MATCH.due(match_id, self._store.now(), only_if_ranked=True)])


def _last_seen_before(time: int, status: str, *, guest: bool) -> ColumnElement[bool]:
    return (players.c.status == status) & (players.c.guest == guest) & (players.c.seen_at < time)


def _keys_where(connection: Connection, condition: ColumnElement[bool]) -> list[str]:
    return list(connection.scalars(select(players.c.key).where(condition).limit(_AT_ONCE)))
