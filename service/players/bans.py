"""Setting a ban, and bringing it to every instance. It is kept on the row that outlives a deleted player."""

import asyncio
import contextlib

from sqlalchemy import Connection, select

from cardtable.service.callers.bans import Ban, Bans
from cardtable.service.database.schema import players
from cardtable.service.players import accounts, leaderboards
from cardtable.service.players.accounts import Account
from cardtable.service.players.directory import no_such_player
from cardtable.service.players.shared import SharedDatabase
from cardtable.service.stores.base import Store
from cardtable.wire.errors import ServiceError

_LOOK_SECONDS = 1
_OVERLAP_MS = 60_000  # far longer than a transaction can take to be seen


def set_ban(connection: Connection, key: str, ban: Ban, now: int) -> Account:
    account = accounts.lock(connection, [key])[key]
    if not account.was_ever_a_player:
        raise no_such_player()
    accounts.change(connection, account, banned_until=ban.until, ban_reason=ban.reason, ban_set_at=now)
    leaderboards.review(connection, [key], now)
    return account


class BanFollower:
    def __init__(self, bans: Bans, database: SharedDatabase, store: Store) -> None:
        self._bans, self._database, self._store = bans, database, store
        self._known_up_to = 0

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            await self.look()

    async def look(self) -> None:
        """While the database is away, the bans that are known stay in force."""
        now = self._store.now()
        self._bans.lift_those_ended(now)
        with contextlib.suppress(ServiceError):  # outages are reported where they are found
            if self._database.is_in_use:
                for key, ban in await self._database.read(_set_since, self._known_up_to):
                    self._bans.note(key, ban, now)
                self._known_up_to = now - _OVERLAP_MS


def _set_since(connection: Connection, time: int) -> list[tuple[str, Ban]]:
    changed = select(*players.c["key", "banned_until", "ban_reason"]).where(players.c.ban_set_at > time)
    return [(key, Ban(until, reason)) for key, until, reason in connection.execute(changed)]
