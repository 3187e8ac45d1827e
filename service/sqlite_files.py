"""How a SQLite file is opened, and how room is kept on its disk."""

import contextlib
import os
import shutil
import sqlite3
import time
from pathlib import Path

LOG_EMPTIED_EVERY_SECONDS = 60
_RESERVE_BYTES = 8 * 2**20  # twice what SQLite's write-ahead log grows to
_PIECE_BYTES = 2**20
_LEAST_FREE_BYTES = 4 * 2**20
_AMPLE_BYTES = 5 * 2**30
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # a commit survives a power cut
    "secure_delete = ON",
    "foreign_keys = ON",
)


def connect(path: Path | None, busy_seconds: float) -> sqlite3.Connection:
    """With no path, it is in memory. The caller begins its own transactions."""
    connection = sqlite3.connect(
        path or ":memory:", busy_seconds, isolation_level=None, check_same_thread=False, cached_statements=512
    )
    if connection.execute("PRAGMA page_count").fetchall() == [(0,)]:
        connection.execute("PRAGMA auto_vacuum = FULL")  # what is deleted goes back to the disk
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    return connection


def create_private(path: Path) -> None:
    """Unless it is there. Only its owner can read it, and SQLite gives its log the same mode."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)


def is_out_of_room(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL


class Disk:
    """SQLite needs room even to delete. So a reserve file holds some, which is given up a piece at a time.

    With no path, the disk is never full.
    """

    def __init__(self, path: Path | None) -> None:
        self._path, self._reserve = path, path and path.with_name(f"{path.name}-reserve")
        self._log_emptied_at = time.monotonic()
        self.is_full = False
        self.share_used = 0.0
        """A large disk counts as empty while it has 5 GB free."""

    def tend(self) -> None:
        """Call it every second, in a thread."""
        if not (self._path and self._reserve):
            return
        total, _, free = shutil.disk_usage(self._path.parent)
        missing = _RESERVE_BYTES - (self._reserve.stat().st_size if self._reserve.exists() else 0)
        is_full = free < missing + _LEAST_FREE_BYTES * (2 if self.is_full else 1)
        if missing and not is_full:
            with contextlib.suppress(OSError):  # the next look finds the disk full
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # zeros might take no room
        self.is_full, self.share_used = is_full, 1 if is_full else max(1 - free / min(total, _AMPLE_BYTES), 0)
        if is_full:
            self._checkpoint("RESTART")  # the log keeps its room, which whatever is filling the disk would take
        elif time.monotonic() - self._log_emptied_at > LOG_EMPTIED_EVERY_SECONDS and self._checkpoint("TRUNCATE"):
            self._log_emptied_at = time.monotonic()  # what was deleted stays in the log until then

    def make_room(self) -> None:
        """For a write that has just run out of it, and is about to be tried again."""
        if self._reserve:
            self.is_full = True
            with contextlib.suppress(OSError):
                os.truncate(self._reserve, max(self._reserve.stat().st_size - _PIECE_BYTES, 0))

    def _checkpoint(self, mode: str) -> bool:
        """It waits for nobody, such as a backup."""
        with contextlib.suppress(sqlite3.Error), contextlib.closing(connect(self._path, busy_seconds=0)) as connection:
            [(is_busy, *_)] = connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchall()
            return not is_busy
        return False
