"""Making, renaming and deleting players, and keeping each one's list of unfinished matches."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from sqlalchemy import Connection

from cardtable.service.callers.access import Identity
from cardtable.service.callers.identities import key_of
from cardtable.service.database.schema import open_matches, upsert
from cardtable.service.matches.stored_pb2 import Binding
from cardtable.service.players import accounts, archive, leaderboards
from cardtable.service.players.accounts import ACTIVE, DELETED, ERASED, Account, OpenMatch, is_bound_to
from cardtable.service.players.shared import SharedDatabase
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Publish
from cardtable.wire.errors import ServiceError

Listing = Literal["listed", "deleted player", "finished match"]


def no_such_player() -> ServiceError:
    return ServiceError("PLAYER_NOT_FOUND", "there is no such player: they may have been deleted")


def dead_token() -> ServiceError:
    return ServiceError("TOKEN_WRONG", "this token's player has been deleted, or has expired, or never was")


class Directory:
    def __init__(self, database: SharedDatabase, store: Store, guest_ttl: int) -> None:
        self.database, self._store = database, store
        self.guest_ttl = guest_ttl

    async def load(self, key: str) -> Account:
        return (await self.load_all([key]))[key]

    async def load_by_id(self, player_id: str) -> Account:
        """A linked guest's id, which others may still have, stands for their heir."""
        account = await self.load(key_of(player_id))
        return await self.load(account.heir) if account.heir else account

    async def load_all(self, keys: Iterable[str]) -> dict[str, Account]:
        distinct = set(keys)
        return await self.database.read(accounts.load, distinct) if distinct else {}

    async def sign_in(
        self, who: Identity, *, new_guest: bool = False, name: str = "", synthetic: bool = False
    ) -> Account:
        """The account of a token that is still good. A JWT's is made on first use. `name` is for one that has none."""

        def is_complete(account: Account) -> bool:
            may_be_made = account.status == ERASED and (new_guest and not account.since if who.guest else True)
            if who.issued_at <= account.since or not (account.id or may_be_made):
                raise dead_token()
            return bool(account.id and (account.name or not name))

        def complete(connection: Connection) -> Account:
            account = accounts.lock_or_make(connection, [who.key])[who.key]
            if not is_complete(account):
                kind = {"guest": who.guest, "synthetic": account.synthetic or synthetic}
                accounts.change(connection, account, id=who.id, name=name, status=ACTIVE, seen_at=now, **kind)
            return account

        account, now = await self.load(who.key), self._store.now()
        if not is_complete(account):
            account = await self.database.write(complete)
            if name and not new_guest:
                await self.announce(who.key)
            return account
        if account.guest and now - account.seen_at > self.guest_ttl // 1000:
            with contextlib.suppress(ServiceError):  # they can still read
                await self.note_seen(who.key)
        return account

    async def note_seen(self, key: str) -> None:
        """It puts off a guest's removal."""

        def note(connection: Connection) -> None:
            if (account := accounts.lock(connection, [key])[key]).id:
                accounts.change(connection, account, seen_at=now)

        now = self._store.now()
        await self.database.write(note, even_if_full=True)

    async def rename(self, key: str, name: str) -> Account:
        def rename(connection: Connection) -> Account:
            if not (account := accounts.lock(connection, [key])[key]).id:
                raise dead_token()
            accounts.change(connection, account, name=name)
            return account

        account = await self.database.write(rename)
        await self.announce(key)
        return account

    async def mark_deleted(
        self, key: str, *, dead_up_to: int = 0, only_if: Callable[[Account], bool] = lambda _: True
    ) -> Account:
        """Their tokens die, and their name and ratings go. `Removal.erase` does the rest."""

        def mark(connection: Connection) -> Account:
            account = accounts.lock(connection, [key])[key]
            if account.id and only_if(account):
                since = max(now, dead_up_to, account.since + 1)
                accounts.change(connection, account, id="", name="", status=DELETED, since=since, seen_at=now)
                leaderboards.set_skills(connection, [(account, pool, None) for pool in account.skills], now)
            return account

        now = self._store.now()
        return await self.database.write(mark, even_if_full=True)

    async def list_match(
        self, player: Binding, match_id: str, *, rated: bool, check: Callable[[Account], None] = lambda _: None
    ) -> Listing:
        """Unless `check` raises."""

        def add(connection: Connection) -> Listing:
            account = accounts.lock(connection, [player.key])[player.key]
            if not is_bound_to(account, player):
                return "deleted player"
            if archive.is_stored(connection, match_id):
                return "finished match"
            check(account)
            row = {"player_key": player.key, "match_id": match_id, "entered_at": now, "rated": rated}
            connection.execute(upsert(connection.dialect.name, open_matches, "entered_at", "rated"), row)
            return "listed"

        now = self._store.now()
        listing = await self.database.write(add)
        await self.announce(player.key)
        return listing

    async def unlist_matches(self, key: str, entries: Mapping[str, OpenMatch | None]) -> None:
        """An entry that is given stays if it has been entered again since."""

        def remove(connection: Connection) -> None:
            listed = accounts.lock(connection, [key])[key].open_matches
            gone = [match_id for match_id, entry in entries.items() if entry in (None, listed.get(match_id))]
            accounts.unlist(connection, [key], gone)

        await self.database.write(remove, even_if_full=True)
        await self.announce(key)

    async def announce(self, key: str) -> None:
        """Tell the player's open calls, on every instance, that the account has changed."""
        with contextlib.suppress(ServiceError):  # they look again when the store is back
            await self._store.keys(key).write([Publish(f"player:{key}")], durable=False)
