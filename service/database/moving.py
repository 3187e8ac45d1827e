"""Moving all that one database holds into another, as from a SQLite file to PostgreSQL."""

import time
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import Engine, func, inspect, select

from cardtable.service.database import engines
from cardtable.service.database.schema import MOVED, deployment, metadata, players

_ROWS_AT_ONCE = 2000
_TIME_TO_NOTICE_SECONDS = 2.5  # a running instance looks at the id every second


def move_database(source: str | Path, target: str | Path) -> dict[str, int]:
    """Gives the rows in each table. The source keeps them, but is marked first, so that no server changes it again."""
    if source == target:
        raise ValueError("the source and the target are the same")
    if isinstance(source, Path) and not source.is_file():
        raise ValueError(f"there is no file {source}")
    with ExitStack() as stack:
        old, new = engines.make_engine(source), engines.make_engine(target)
        stack.callback(old.dispose)
        stack.callback(new.dispose)
        if not inspect(old).has_table(players.name):
            raise ValueError("the source is not a database of players, such as players.sqlite")
        engines.migrate(old, source)
        engines.migrate(new, target)
        with engines.reading(old) as reader, engines.reading(new) as checker:
            if checker.scalar(select(func.count()).select_from(players)):
                raise ValueError("the target has players already, so nothing was moved")
            was = reader.execute(select(deployment.c.id)).scalar_one()
        own_id = was.removeprefix(MOVED)  # a move that was killed can be run again
        _set_id(old, MOVED + own_id)
        try:
            time.sleep(_TIME_TO_NOTICE_SECONDS)
            return _copy(old, new, own_id)
        except BaseException:
            _set_id(old, was)
            raise


def _set_id(engine: Engine, own_id: str) -> None:
    with engines.writing(engine) as writer:
        writer.execute(deployment.update().values(id=own_id))


def _copy(old: Engine, new: Engine, own_id: str) -> dict[str, int]:
    counts = {}
    with engines.reading(old) as reader, engines.writing(new) as writer:
        writer.execute(deployment.update().values(id=own_id, exported=reader.scalar(select(deployment.c.exported))))
        for table in (table for table in metadata.sorted_tables if table is not deployment):
            found = reader.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
            for rows in found.mappings().partitions():
                writer.execute(table.insert(), [dict(row) for row in rows])
            counts[table.name] = writer.execute(select(func.count()).select_from(table)).scalar_one()
    return counts
