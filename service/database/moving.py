"""Moving all that one database holds into another, as from a SQLite file to PostgreSQL."""

import secrets
from pathlib import Path

from sqlalchemy import func, select

from cardtable.service.database import engines
from cardtable.service.database.schema import deployment, metadata, players

_ROWS_AT_ONCE = 2000


def move_database(source: str | Path, target: str | Path) -> dict[str, int]:
    """Gives the rows in each table. The source keeps them, but gets a new id, so that Redis's instances refuse it."""
    if source == target or (isinstance(source, Path) and not source.is_file()):
        raise ValueError("the source must be a database that exists, and the target another")
    old, new = engines.make_engine(source), engines.make_engine(target)
    engines.migrate(old, source)
    engines.migrate(new, target)
    counts = {}
    with engines.reading(old) as reader, new.begin() as writer:
        if new.name == "sqlite":
            writer.exec_driver_sql("BEGIN IMMEDIATE")
        if writer.scalar(select(func.count()).select_from(players)):
            raise ValueError("the target has players already, so nothing was moved")
        writer.execute(deployment.delete())
        for table in metadata.sorted_tables:
            for rows in (
                reader.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions()
            ):
                writer.execute(table.insert(), [dict(row) for row in rows])
            counts[table.name] = writer.execute(select(func.count()).select_from(table)).scalar_one()
    with engines.writing(old) as writer:
        writer.execute(deployment.update().values(id=secrets.token_hex(16)))
    for engine in (old, new):
        engine.dispose()
    return counts
