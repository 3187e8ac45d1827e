"""Removing all that is left of a deleted player."""

import asyncio

from sqlalchemy import Connection

from cardtable.service.database.schema import open_matches
from cardtable.service.live.referee import Referee
from cardtable.service.matches.lifecycle import PlayerErased
from cardtable.service.matches.match import LiveMatch
from cardtable.service.players import accounts, archive
from cardtable.service.players.accounts import DELETED, ERASED, Account
from cardtable.service.players.directory import Directory
from cardtable.wire.errors import ServiceError

_MATCHES_AT_ONCE = 50


class Removal:
    def __init__(self, referee: Referee, directory: Directory) -> None:
        self._referee, self._directory, self._database = referee, directory, directory.database

    async def erase(self, account: Account) -> None:
        """All that is left of a player who has been marked as deleted. It needs no room in any store."""
        if account.status != DELETED:
            return
        key, since = account.key, account.since
        await self._directory.announce(key)
        await asyncio.gather(*(self.unseat(match_id, key, since) for match_id in account.open_matches))
        is_done = False
        while not is_done:
            finished = await self._database.read(archive.matches_of, key, _MATCHES_AT_ONCE)
            await asyncio.gather(*(self.unseat(match_id, key, since) for match_id in finished))
            is_done = await self._database.write(_forget, key, since, finished, even_if_full=True)

    async def unseat(self, match_id: str, key: str, deleted_at: int) -> None:
        """Give up the player's seat, and take their name and tokens from it."""

        def seat_in(live: LiveMatch) -> int | None:
            role, since = live.seating.players.get(key, (None, 0))
            return role.seat if role and since < deleted_at else None

        async def anonymise(live: LiveMatch) -> PlayerErased | None:
            return None if (seat := seat_in(live)) is None else PlayerErased(seat)

        try:
            await self._referee.give_up(match_id, seat_in, even_if_full=True)
            await self._referee.change(match_id, anonymise, even_if_full=True)
        except ServiceError as error:
            if error.reason not in ("MATCH_NOT_FOUND", "MATCH_CORRUPT"):
                raise


def _forget(connection: Connection, key: str, since: int, finished: list[str]) -> bool:
    """Returns whether only a marker is left."""
    account = accounts.lock(connection, [key])[key]
    if (account.status, account.since) != (DELETED, since):  # another instance has finished, and the id may be back
        return True
    archive.forget_seats(connection, key, finished)
    if len(finished) == _MATCHES_AT_ONCE:
        return False
    connection.execute(open_matches.delete().where(open_matches.c.player_key == key))
    accounts.change(connection, account, status=ERASED, synthetic=False, finished_matches=0)
    return True
