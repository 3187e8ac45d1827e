"""The deployment's one database. An instance that has another, or none, refuses whatever needs it.

The store holds the id of the first database to be given a player.
"""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from typing import Any, TypeVar

from cardtable.service import metrics
from cardtable.service.database.database import Database
from cardtable.service.logs import log
from cardtable.service.stores.base import Store
from cardtable.wire.errors import ServiceError

_T = TypeVar("_T")

ID_KEY = "database"
_LOOK_SECONDS = 1
_OFF = "this server has no database, so it has matches and no players: start it with --database"
_ANOTHER = (
    "the deployment's players are in another database than this server's:"
    " give every instance that one as --database, or copy it with `cardtable move-database`"
)


class SharedDatabase:
    def __init__(self, database: Database | None, store: Store, *, on_redis: bool) -> None:
        self._database, self._keys = database, store.keys(ID_KEY)
        self.is_off = database is None
        self._outage: ServiceError | None = None
        self._own_id = self._agreed_id = ""
        self.is_upgraded = not on_redis
        """False until Redis is known to hold no players from version 0.2."""

    @property
    def share_used(self) -> float:
        return self._database.disk.share_used if self._database else 0

    @property
    def is_in_use(self) -> bool:
        """Whether it answers, and is known to be the deployment's."""
        return bool(self._own_id) and self._own_id == self._agreed_id and self.is_upgraded and not self._outage

    async def read(self, work: Callable[..., _T], *arguments: Any) -> _T:
        return await (await self.require()).read(work, *arguments)

    async def write(self, work: Callable[..., _T], *arguments: Any, even_if_full: bool = False) -> _T:
        return await (await self.require(claim=True)).write(work, *arguments, even_if_full=even_if_full)

    async def require(self, *, claim: bool = False, upgrading: bool = False) -> Database:
        """With `claim`, it becomes the deployment's unless another has."""
        if self._database is None:
            raise ServiceError("NO_DATABASE", _OFF)
        if self._outage:
            raise ServiceError(self._outage.reason, str(self._outage))
        if not self._agreed_id:
            await self._agree(claim=claim)
        if self._agreed_id not in ("", self._own_id):
            raise ServiceError("NO_DATABASE", _ANOTHER)
        if not (self.is_upgraded or upgrading):
            raise ServiceError("STORE_UNAVAILABLE", "the players are being brought over from Redis", retry_after=1)
        return self._database

    async def look(self) -> None:
        """Raises ValueError if the database will be of no use until somebody acts."""
        if self._database is None:
            self._note(None)
            return
        try:
            self._own_id, has_players = await self._database.probe()
        except ServiceError as error:
            self._note(error, str(getattr(error.__cause__, "orig", "")).partition("\n")[0])  # libpq's own words
            return
        self._note(None)
        with contextlib.suppress(ServiceError):  # the sweep reports the store's outages
            await self._agree(claim=has_players)

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            try:
                await self.look()
            except ValueError as error:
                self._note(ServiceError("STORE_UNAVAILABLE", "the database cannot be used"), str(error))

    async def _agree(self, *, claim: bool) -> None:
        """After Redis has been wiped, an instance that knew of another database does not put its own in that place."""
        [found] = await self._keys.get(ID_KEY)
        if found is None and (self._agreed_id == self._own_id if self._agreed_id else claim):
            found = await self._keys.keep_first(ID_KEY, self._own_id.encode(), even_if_full=True)
        if found and found.decode() != self._agreed_id:
            self._agreed_id = found.decode()
            if self._agreed_id != self._own_id:
                log(logging.WARNING, f"the players' calls are refused, since {_ANOTHER}")

    def _note(self, outage: ServiceError | None, detail: str = "") -> None:
        metrics.DATABASE_UP.set(outage is None)
        if outage and (str(outage) != str(self._outage)):
            log(logging.ERROR, "the database is down, so the players' calls are refused", cause=detail or str(outage))
        elif self._outage and not outage:
            log(logging.INFO, "the database is back")
        self._outage = outage
