"""Removing a player who was deleted, or a guest who has long been idle."""

import asyncio

from cardtable.service.matches.draft import Draft
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.seats import give_up
from cardtable.service.players.archive import Archive
from cardtable.service.players.directory import Directory
from cardtable.service.players.leaderboards import Leaderboards
from cardtable.service.players.stored_pb2 import Account
from cardtable.service.stores.keyspace import JOBS, Rank, Scores, Unrank, Write
from cardtable.wire.errors import ServiceError


class Removal:
    def __init__(
        self, repository: Repository, directory: Directory, archive: Archive, leaderboards: Leaderboards
    ) -> None:
        self._repository, self._store = repository, repository.store
        self._directory, self._archive, self._leaderboards = directory, archive, leaderboards

    async def remove_if_due(self, key: str, lease: Scores) -> None:
        def edit(account: Account) -> list[Write] | None:
            if not account.id or not account.guest:
                return None
            if account.open_matches:
                return self._directory.note_seen(key, account)
            if (idle_at := account.seen_at + self._directory.guest_ttl) > self._store.now():
                return [Rank(JOBS, lease.member, idle_at)]
            return self._directory.mark_deleted(key, account)

        await self.erase(key, await self._directory.change(key, edit))
        await self._store.keys(key).write([Unrank(JOBS, lease.member)], [lease])

    async def erase(self, key: str, account: Account) -> None:
        """All that is left of a player who has been marked as deleted."""
        if not account.deleted or account.erased:
            return
        since = account.since
        await asyncio.gather(*(self.unseat(match_id, key, since) for match_id in account.open_matches))
        while finished := [match_id for match_id, _ in await self._archive.history(key)]:
            await asyncio.gather(*(self.unseat(match_id, key, since) for match_id in finished))
            if (await self._directory.load(key)) != account:  # another instance has finished, and the id may be back
                return
            await self._archive.drop(key, finished)
        for pool in account.skills:
            await self._leaderboards.follow(pool, key, account)

        def leave_a_marker(account: Account) -> list[Write] | None:
            if not account.deleted or account.since != since:
                return None
            account.CopyFrom(Account(deleted=True, erased=True, guest=account.guest, since=since))
            return [Unrank(JOBS, f"remove:{key}")]

        await self._directory.change(key, leave_a_marker)

    async def unseat(self, match_id: str, key: str, deleted_at: int) -> None:
        """Give up the player's seat, and take their name and tokens from it."""

        def seat_in(live: LiveMatch) -> int | None:
            role, since = live.seating.players.get(key, (None, 0))
            return role.seat if role and since < deleted_at else None

        async def anonymise(live: LiveMatch) -> LiveMatch | None:
            if (seat := seat_in(live)) is None:
                return None
            draft = Draft(live)
            draft.anonymise(seat)
            return draft.finish(self._store.now())

        try:
            await give_up(self._repository, match_id, seat_in)
            await self._repository.change(match_id, anonymise)
        except ServiceError as error:
            if error.reason not in ("MATCH_NOT_FOUND", "MATCH_CORRUPT"):
                raise
