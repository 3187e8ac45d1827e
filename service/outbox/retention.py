"""Removes from the database what has had its time. Every instance does this, and two may do the same."""

import asyncio
import contextlib
from itertools import starmap

from sqlalchemy import Column, ColumnElement, Connection, select

from cardtable.service.database.schema import players, reports, tournaments
from cardtable.service.live.jobs import Job
from cardtable.service.live.open_matches import OpenMatches
from cardtable.service.live.repository import Repository
from cardtable.service.outbox.removal import Removal
from cardtable.service.players import archive, leaderboards
from cardtable.service.players.accounts import ACTIVE, DELETED, ERASED
from cardtable.service.players.directory import Directory
from cardtable.wire.errors import ServiceError

_LOOK_SECONDS = 2
_AT_ONCE = 100
_YEAR_MS = 366 * 86_400_000  # for reports, closed tournaments, and the markers of old JWTs and linked guests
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
        steps = (
            self._finish_deletions,
            self._remove_idle_guests,
            self._review_ranks,
            self._drop_old_rows,
            self._drop_old_matches,
        )
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            for step in steps:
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

    async def _review_ranks(self) -> None:
        while keys := await self._database.read(leaderboards.due_for_review, self._store.now(), _AT_ONCE):
            await self._database.write(leaderboards.review, keys, self._store.now(), even_if_full=True)

    async def _drop_old_rows(self) -> None:
        now = self._store.now()
        is_not_banned = players.c.banned_until <= now
        for column, is_old in (
            (players.c.key, _last_seen_before(now - _GUESTS_MARKER_MS, ERASED, guest=True) & (players.c.heir == "")),
            (players.c.key, _last_seen_before(now - _YEAR_MS, ERASED, guest=True)),
            (players.c.key, _last_seen_before(now - _YEAR_MS, ERASED, guest=False) & is_not_banned),
            (reports.c.id, reports.c.made_at < now - _YEAR_MS),
            (tournaments.c.id, tournaments.c.closes_at < now - _YEAR_MS),
        ):
            while keys := await self._database.read(_keys_where, is_old, column):
                dropping = column.table.delete().where(column.in_(keys), is_old)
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


def _keys_where(connection: Connection, condition: ColumnElement[bool], key: Column[str] = players.c.key) -> list[str]:
    return list(connection.scalars(select(key).where(condition).limit(_AT_ONCE)))
