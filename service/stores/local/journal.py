"""The local store's SQLite file. The changes that are waiting share one transaction, which a thread writes."""

import asyncio
import fcntl
import logging
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from cardtable.service import sqlite_files
from cardtable.service.logs import log
from cardtable.wire.errors import ServiceError

_T = TypeVar("_T")
Row = tuple[Any, ...]
"""Its first column is its id."""

FORMAT = 1
# A log entry's id is its match's, shifted left by 32 bits, plus its version.
_SCHEMA = f"""
BEGIN;
CREATE TABLE matches (id INTEGER PRIMARY KEY, match_id, invite, commit_id, snapshot, version, status, since,
                      expires_at, due_at);
CREATE TABLE log (id INTEGER PRIMARY KEY, entry);
CREATE TABLE keys (id TEXT PRIMARY KEY, part, key, value, expires_at);
CREATE TABLE ranks (id TEXT PRIMARY KEY, part, key, member, score) WITHOUT ROWID;
CREATE TABLE clock (id INTEGER PRIMARY KEY, looked_at, time_lost);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_ROWS_AT_ONCE = 100  # a statement for each row would have to win the interpreter back from the event loop each time
_SPELL_SECONDS = 0.1
_CROWD = 12
_LEAST_SPACING_SECONDS, _MOST_SPACING_SECONDS = 0.008, 0.02
_RETRY_SECONDS = 0.25
_TEND_SECONDS = 1


class Batch:
    """One transaction."""

    def __init__(self) -> None:
        self.rows: defaultdict[str, dict[int | str, Row | None]] = defaultdict(dict)
        """By table and id. None deletes the row."""
        self.statements: list[tuple[str, Sequence[int]]] = []
        """They run after the rows have been written."""
        self.waiters: list[asyncio.Future[None]] = []

    def write(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for table, rows in self.rows.items():
                for some in _in_parts([row for row in rows.values() if row]):
                    marks = ",".join([_marks(len(some[0]))] * len(some))
                    connection.execute(f"REPLACE INTO {table} VALUES {marks}", [*chain.from_iterable(some)])
                for ids in _in_parts([row_id for row_id, row in rows.items() if row is None]):
                    connection.execute(f"DELETE FROM {table} WHERE id IN {_marks(len(ids))}", ids)
            for statement in self.statements:
                connection.execute(*statement)


def _in_parts(items: list[_T]) -> Iterator[list[_T]]:
    return (items[start : start + _ROWS_AT_ONCE] for start in range(0, len(items), _ROWS_AT_ONCE))


def _marks(count: int) -> str:
    return f"({','.join('?' * count)})"


def spacing_for(plays: Sequence[int], seconds: float) -> float:
    """The time to leave between transactions, if these matches were played on in the last few `seconds`.

    A transaction costs about as much as a move, so a crowd waits until it has filled one. Fewer would wait for nothing.
    """
    if len(set(plays)) < _CROWD:
        return 0
    return min(max(seconds * _CROWD / len(plays), _LEAST_SPACING_SECONDS), _MOST_SPACING_SECONDS)


class Journal:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.disk = sqlite_files.Disk(path)
        self.failure: ServiceError | None = None
        """Set while a batch cannot be written. It is tried until it can."""
        self.begun = self.written = 0
        """How many batches have been begun, and how many of them are on disk."""
        self._next: Batch | None = None
        self._in_hand: Batch | None = None
        self._writer: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "journal")
        self._held = ExitStack()
        self._tended_at = self._wrote_at = self._spell_began_at = time.monotonic()
        self._plays: list[int] = []
        self._spacing = 0.0

    async def open(self) -> None:
        """Raises ValueError if the file cannot be used."""
        try:
            await self._in_thread(self._open)
        except BlockingIOError:
            problem = f"another server is using {self._path}: stop it, or choose another --data"
            raise ValueError(f"{problem}; servers share matches only through --redis") from None
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", error)
            raise ValueError(f"cannot keep matches in {self._path}: {cause}; choose another --data") from None

    async def close(self) -> None:
        if writer := self._writer:
            await asyncio.wait([writer], timeout=0 if self.failure else None)
            writer.cancel()
        await self._in_thread(self._held.close)
        self._thread.shutdown()

    @property
    def batch(self) -> Batch:
        """The one that is written next, whose number is `begun`."""
        if self._next is None:
            self._next = Batch()
            self.begun += 1
            if self._writer is None:
                self._writer = asyncio.create_task(self._write_all())
        return self._next

    async def saved(self, number: int | None = None) -> None:
        """Wait until that batch is on disk, or by default every change so far."""
        number = self.begun if number is None else number
        if number <= self.written:
            return
        if self.failure:
            raise self.failure.with_traceback(None)
        batch = self._next if self._next and number == self.begun else self._in_hand
        assert batch
        batch.waiters.append(waiter := asyncio.get_running_loop().create_future())
        await waiter

    async def read(self, query: str, *parameters: int) -> list[Row]:
        try:
            return await self._in_thread(lambda: self._connection.execute(query, parameters).fetchall())
        except sqlite3.Error as error:
            raise ServiceError("STORE_UNAVAILABLE", f"the server's file cannot be read: {error}") from error

    def note_play(self, match: int) -> None:
        """A caller has changed it."""
        self._plays.append(match)
        now = time.monotonic()
        if (spell := now - self._spell_began_at) > _SPELL_SECONDS:
            self._spacing = spacing_for(self._plays, spell)
            self._plays, self._spell_began_at = [], now

    def require_room(self, *, even_if_full: bool) -> None:
        """Before a change is made."""
        if self.disk.is_full and (self.failure or not even_if_full):
            raise ServiceError("STORE_FULL", "the server's disk is full, so nothing was changed", retry_after=1)
        if self.failure:
            raise self.failure.with_traceback(None)

    async def tend(self) -> None:
        """Call it often."""
        if time.monotonic() - self._tended_at > _TEND_SECONDS:
            self._tended_at = time.monotonic()
            await self._in_thread(self.disk.tend)

    def _open(self) -> None:
        if self._path:
            sqlite_files.create_private(self._path)
            lock = self._held.enter_context(self._path.with_name(f"{self._path.name}-lock").open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self.disk.tend()
        self._connection = sqlite_files.connect(self._path, busy_seconds=0)  # a backup must not hold up a move
        self._held.callback(self._connection.close)
        [found] = self._connection.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise ValueError(f"{self._path} was written by a newer release of cardtable: upgrade this server")
        if not found:
            self._connection.executescript(_SCHEMA)

    async def _write_all(self) -> None:
        while batch := self._next:
            if (early := self._wrote_at + self._spacing - time.monotonic()) > 0:
                await asyncio.sleep(early)
            self._in_hand, self._next, self._wrote_at = batch, None, time.monotonic()
            while not await self._try_to_write(batch):  # noqa: ASYNC110
                await asyncio.sleep(_RETRY_SECONDS)
            self.written += 1
            self._wake(batch)
        self._writer = self._in_hand = None

    async def _try_to_write(self, batch: Batch) -> bool:
        try:
            await self._in_thread(self._write, batch)
        except (sqlite3.Error, OSError) as error:
            if not self.failure:
                log(logging.ERROR, "the file of matches cannot be written, so changes are refused", cause=str(error))
            self.failure = ServiceError("STORE_UNAVAILABLE", f"the server's file cannot be written: {error}")
            for waiting in filter(None, (batch, self._next)):
                self._wake(waiting)
            return False
        if self.failure:
            log(logging.INFO, "the file of matches can be written again")
            self.failure = None
        return True

    def _write(self, batch: Batch) -> None:
        try:
            batch.write(self._connection)
        except sqlite3.Error as error:
            if not sqlite_files.is_out_of_room(error):
                raise
            self.disk.make_room()
            batch.write(self._connection)

    def _wake(self, batch: Batch) -> None:
        for waiter in batch.waiters:
            if waiter.done():
                continue
            if self.failure:
                waiter.set_exception(self.failure.with_traceback(None))
            else:
                waiter.set_result(None)

    def _in_thread(self, work: Callable[..., _T], *arguments: Any) -> asyncio.Future[_T]:
        return asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
