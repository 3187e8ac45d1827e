"""SQLAlchemy's engine for each kind of database, its transactions, and bringing its schema up to date."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine, QueuePool, StaticPool, create_engine, func, make_url, select
from sqlalchemy.exc import ArgumentError

from cardtable.service import sqlite_files

if TYPE_CHECKING:
    from alembic.config import Config

PATIENCE_SECONDS = 5
CONNECTIONS = 9
_MIGRATION_LOCK = int.from_bytes(b"cardtabl")
_LIBPQ_DEFAULTS = {
    "application_name": "cardtable",
    "connect_timeout": "3",
    "keepalives_idle": "5",
    "keepalives_interval": "1",
    "tcp_user_timeout": "10000",
}
# For one transaction, which PgBouncer allows. An instance that is frozen must not hold rows against the others.
_TIME_LIMITS = (
    f"SELECT set_config('lock_timeout', '{PATIENCE_SECONDS}s', true),"
    f" set_config('idle_in_transaction_session_timeout', '{2 * PATIENCE_SECONDS}s', true)"
)
_alembic_in_use = threading.Lock()  # it keeps its context in a module

Address = str | Path | None
"""A PostgreSQL URL, a SQLite file, or None for a throwaway."""


def make_engine(address: Address) -> Engine:
    """It connects to nothing yet. No error of its has a query's values, which may be names."""
    if not isinstance(address, str):
        pool = {"poolclass": QueuePool, "pool_size": CONNECTIONS} if address else {"poolclass": StaticPool}
        connect = partial(sqlite_files.connect, address, PATIENCE_SECONDS)
        return create_engine("sqlite://", creator=connect, hide_parameters=True, **pool)
    try:
        url = make_url(address).set(drivername="postgresql+psycopg")
        return create_engine(
            url.set(query={**_LIBPQ_DEFAULTS, **url.query}),
            connect_args={"prepare_threshold": None, "client_encoding": "utf8"},  # PgBouncer may lose a prepared one
            pool_size=CONNECTIONS,
            hide_parameters=True,
        )
    except (ArgumentError, ValueError):
        raise ValueError("--database is not a URL like postgresql://USER:PASSWORD@HOST:PORT/NAME") from None


@contextmanager
def reading(engine: Engine) -> Iterator[Connection]:
    """Its queries all see one moment."""
    with engine.connect() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """SQLite has one writer at a time. On PostgreSQL, lock the rows that a change depends on."""
    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if engine.name == "sqlite" else _TIME_LIMITS)
        yield connection


def alembic_on(connection: Connection) -> "Config":
    from alembic.config import Config  # it takes a while to import

    settings = Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "cardtable.service.database:migrations")
    return settings


def migrate(engine: Engine, address: Address) -> None:
    """All or nothing, and one instance at a time. Raises ValueError if the database is not fit for this release."""
    from alembic import command, util

    with ExitStack() as stack:
        stack.enter_context(_alembic_in_use)
        if isinstance(address, Path):
            sqlite_files.create_private(address)
            stack.callback(os.close, folder := os.open(address.parent, os.O_RDONLY))
            fcntl.flock(folder, fcntl.LOCK_EX)  # SQLite does not wait for another who is setting up a new file
        connection = stack.enter_context(engine.begin())
        if engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            if (encoding := connection.scalar(select(func.current_setting("server_encoding")))) != "UTF8":
                raise ValueError(f"the database's encoding is {encoding}, and must be UTF8 to hold every name")
        try:
            command.upgrade(alembic_on(connection), "head")
        except util.CommandError:
            raise ValueError("the database was set up by a newer release of cardtable: upgrade this server") from None
