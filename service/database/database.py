"""Runs transactions off the event loop, and gives up on a database that is slow or away."""

import asyncio
import os
import re
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

from sqlalchemy import Connection, Engine, event, exists, select
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError

from cardtable.service import sqlite_files
from cardtable.service.database import engines
from cardtable.service.database.schema import MOVED, deployment, players
from cardtable.wire.errors import ServiceError

_T = TypeVar("_T")
_Transaction = Callable[[Engine], AbstractContextManager[Connection]]

_THREADS = (engines.CONNECTIONS - 1) // 2  # for reading, and as many for writing
_DISK_FULL, _READ_ONLY = "53100", "25006"
# libpq gives no code for a failure to connect.
_WILL_NOT_PASS = re.compile(r"authentication failed|no password|does not exist|pg_hba|certificate|invalid |support SSL")


class Database:
    """A call raises ServiceError if the database cannot be used. A write that timed out may yet be made."""

    def __init__(self, address: engines.Address, most_waiting: int = 500) -> None:
        self._address, self._engine = address, engines.make_engine(address)
        self.disk = sqlite_files.Disk(address if isinstance(address, Path) else None)
        self._writers = ThreadPoolExecutor(_THREADS if isinstance(address, str) else 1, "database")
        # A throwaway has one connection.
        self._readers = ThreadPoolExecutor(_THREADS, "database") if address else self._writers
        self._prober = ThreadPoolExecutor(1, "database") if address else self._writers
        self._places = most_waiting
        self._is_migrated = False
        self._connections: WeakSet[Any] = WeakSet()
        if isinstance(address, str):
            event.listen(self._engine, "connect", lambda connection, _: self._connections.add(connection))

    async def probe(self) -> tuple[str, bool]:
        """Its id, and whether it has any player. The first to succeed migrates the schema.

        Raises ValueError if the database will be of no use until somebody acts.
        """
        if not self._is_migrated:
            await asyncio.get_running_loop().run_in_executor(self._prober, self._migrate)
            self._is_migrated = True
        return await self._run(self._prober, engines.reading, self._look)

    async def read(self, work: Callable[..., _T], *arguments: Any) -> _T:
        """`work` is given a connection, and then the arguments."""
        return await self._queue(self._readers, engines.reading, work, *arguments)

    async def write(self, work: Callable[..., _T], *arguments: Any, even_if_full: bool = False) -> _T:
        """As `read`, all or nothing."""
        if self.disk.is_full and not even_if_full:
            raise _full()
        try:
            return await self._queue(self._writers, engines.writing, work, *arguments)
        except ServiceError as error:
            if error.reason != "STORE_FULL" or not even_if_full:
                raise
        await asyncio.to_thread(self.disk.make_room)
        return await self._queue(self._writers, engines.writing, work, *arguments)

    async def close(self) -> None:
        for connection in list(self._connections):  # a thread that waits on a frozen server would keep the process
            with suppress(Exception), socket.socket(fileno=os.dup(connection.fileno())) as line:
                line.shutdown(socket.SHUT_RDWR)
        self._writers.submit(self._engine.dispose)
        for threads in (self._readers, self._prober, self._writers):
            threads.shutdown(wait=False)

    def _migrate(self) -> None:
        try:
            if isinstance(self._address, Path):
                sqlite_files.create_private(self._address)
            self.disk.tend()
            engines.migrate(self._engine, self._address)
        except OSError as error:
            raise ValueError(f"cannot use {self._address}: {error.strerror}; choose another --database") from None
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            if not isinstance(self._address, str):
                raise ValueError(f"cannot use {self._address}: {cause}; choose another --database") from None
            code = getattr(error.orig, "sqlstate", None) or ""
            if code.startswith(("3F", "42")) or _WILL_NOT_PASS.search(cause):  # no schema, a clash, or no right
                raise ValueError(
                    f"PostgreSQL cannot be used ({cause.rpartition('FATAL:')[2].strip()}): check --database"
                ) from None
            raise self._explain(error) from error

    def _look(self, connection: Connection) -> tuple[str, bool]:
        self.disk.tend()
        database_id, has_players = connection.execute(select(deployment.c.id, exists(select(players.c.key)))).one()
        if database_id.startswith(MOVED):
            raise ValueError("this database has been moved by move-database: give its target as --database")
        return database_id, has_players

    async def _queue(
        self, threads: ThreadPoolExecutor, transaction: _Transaction, work: Callable[..., _T], *arguments: Any
    ) -> _T:
        """The calls that wait here are limited, so that they cannot take the places that moves need."""
        if not self._places:
            raise ServiceError("OVERLOADED", "too many calls are waiting for the database", retry_after=0.5)
        self._places -= 1
        try:
            return await self._run(threads, transaction, work, *arguments)
        finally:
            self._places += 1

    async def _run(
        self, threads: ThreadPoolExecutor, transaction: _Transaction, work: Callable[..., _T], *arguments: Any
    ) -> _T:
        def in_thread() -> _T:
            try:
                with transaction(self._engine) as connection:
                    return work(connection, *arguments)
            except (DataError, IntegrityError):
                raise  # a fault of ours
            except DBAPIError as error:
                raise self._explain(error) from error

        try:
            async with asyncio.timeout(engines.PATIENCE_SECONDS):
                return await asyncio.get_running_loop().run_in_executor(threads, in_thread)
        except TimeoutError:
            raise ServiceError("STORE_UNAVAILABLE", "the database did not answer in time") from None

    def _explain(self, error: DBAPIError) -> ServiceError:
        """The database's own words are left out: they can hold addresses and names."""
        code = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", None)
        if code == _DISK_FULL or sqlite_files.is_out_of_room(error.orig):
            return _full()
        if code == _READ_ONLY:  # after a failover, the same address may lead to the new primary
            self._engine.dispose()
        is_away = error.connection_invalidated or not code
        cause = "cannot be reached" if is_away else f"refused a query ({code})"
        return ServiceError("STORE_UNAVAILABLE", f"the database {cause}")


def _full() -> ServiceError:
    return ServiceError("STORE_FULL", "the database's disk is full, so nothing was changed", retry_after=1)
