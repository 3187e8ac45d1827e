"""Taking a player out of their matches: one who is deleted or banned, or a guest who has been linked."""

import asyncio
import contextlib
import copy
from collections.abc import Iterator

from sqlalchemy import Connection

from cardtable.service.database.schema import blocks, meetings, open_matches, reports
from cardtable.service.live.referee import Referee
from cardtable.service.matches.lifecycle import PlayerErased, PlayerLinked
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.stored_pb2 import Binding
from cardtable.service.players import accounts, archive
from cardtable.service.players.accounts import DELETED, ERASED, Account
from cardtable.service.players.directory import Directory
from cardtable.v1.seat_pb2 import CONTROL_BOT
from cardtable.wire.errors import ServiceError

_MATCHES_AT_ONCE = 50


class Removal:
    def __init__(self, referee: Referee, directory: Directory) -> None:
        self._referee, self._directory, self._database = referee, directory, directory.database

    async def erase(self, account: Account) -> None:
        """All that is left of a player who has been marked as deleted. It needs no room in any store."""
        if account.status != DELETED:
            return
        key, since, heir = account.key, account.since, await self._heir_of(account)
        await self._directory.announce(key)
        held = list(account.open_matches)
        for start in range(0, len(held), _MATCHES_AT_ONCE):
            await asyncio.gather(*(self._unseat(each, key, since, heir) for each in held[start:][:_MATCHES_AT_ONCE]))
        is_done = False
        while not is_done:
            finished = await self._database.read(archive.matches_of, key, _MATCHES_AT_ONCE)
            await asyncio.gather(*(self._unseat(match_id, key, since, None) for match_id in finished))
            is_done = await self._database.write(_forget, key, since, finished, even_if_full=True)

    async def unseat(self, match_id: str, player: Binding) -> None:
        """For a seat whose player turns out to have gone."""
        account = await self._directory.load(player.key)
        # An heir gets only the seats that were listed at the link, which allowed for them.
        heir = await self._heir_of(account) if match_id in account.open_matches else None
        await self._unseat(match_id, player.key, player.since + 1, heir)

    async def withdraw(self, account: Account) -> None:
        """A banned player leaves the matches in which people would wait for them."""

        def seat_in(live: LiveMatch) -> int | None:
            people = sum(control != CONTROL_BOT for control in live.seating.controls)
            return live.seat_of(account.key) if people > 1 else None

        for match_id in account.open_matches:
            with _unless_gone():
                await self._referee.decline(match_id, account.key)
                await self._referee.give_up(match_id, seat_in, even_if_full=True)

    async def _heir_of(self, account: Account) -> Account | None:
        heir = await self._directory.load(account.heir) if account.heir else None
        return heir if heir and heir.id else None

    async def _unseat(self, match_id: str, key: str, deleted_at: int, heir: Account | None) -> None:
        """Pass the seat to an heir who has none. Or else give it up, and take the player's name and tokens from it."""
        is_passed_on = False

        def seat_in(live: LiveMatch) -> int | None:
            role, since = live.seating.players.get(key, (None, 0))
            return role.seat if role and since < deleted_at else None

        async def pass_on(live: LiveMatch) -> PlayerLinked | None:
            nonlocal is_passed_on
            if heir is None or heir.key in live.seating.players or (seat := seat_in(live)) is None:
                return None
            stored, is_passed_on = copy.copy(live.snapshot.seats[seat]), True
            stored.state.ClearField("name")
            accounts.bind(stored, heir, stored.player.version)
            return PlayerLinked(stored)

        async def anonymise(live: LiveMatch) -> PlayerErased | None:
            return None if (seat := seat_in(live)) is None else PlayerErased(seat)

        with _unless_gone():
            live = await self._referee.change(match_id, pass_on, even_if_full=True)
            if heir and is_passed_on and not live.is_over:
                player = Binding(key=heir.key, since=heir.since)
                await self._directory.list_match(player, match_id, rated=bool(live.snapshot.settings.pool))
            if key in live.seating.invited:
                await self._referee.decline(match_id, key)
            if key in live.seating.players:
                await self._referee.give_up(match_id, seat_in, even_if_full=True)
                await self._referee.change(match_id, anonymise, even_if_full=True)


@contextlib.contextmanager
def _unless_gone() -> Iterator[None]:
    try:
        yield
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
    for column in (open_matches.c.player_key, blocks.c.player_key, meetings.c.player_key, meetings.c.opponent):
        connection.execute(column.table.delete().where(column == key))
    connection.execute(reports.update().where(reports.c.reporter_key == key).values(reporter_key=""))
    accounts.change(connection, account, status=ERASED, synthetic=False, finished_matches=0)
    return True
