"""The tables, the same on SQLite and PostgreSQL. Times are milliseconds on the store's clock."""

from functools import cache

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Insert,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)
from sqlalchemy.dialects import postgresql, sqlite

metadata = MetaData(naming_convention={"pk": "%(table_name)s_pk", "fk": "%(table_name)s_%(column_0_name)s_fk"})
_Key = Text().with_variant(Text(collation="C"), "postgresql")  # ordered by its bytes, as SQLite orders text

deployment = Table("deployment", metadata, Column("id", _Key, primary_key=True))
"""One row. Its random id tells this database from any other."""
MOVED = "moved:"
"""It goes before the id once the rows are being moved to another database."""

players = Table(
    "players",
    metadata,
    Column("key", _Key, primary_key=True),  # a digest of the id
    Column("id", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("guest", Boolean, nullable=False),
    Column("synthetic", Boolean, nullable=False),
    Column("status", Text, nullable=False),
    Column("since", BigInteger, nullable=False),
    Column("seen_at", BigInteger, nullable=False),
    Column("finished_matches", BigInteger, nullable=False),
    Index("players_by_idleness", "status", "guest", "seen_at"),
)

name_endings = Table(
    "name_endings",
    metadata,
    Column("ending", _Key, primary_key=True),
    Column("player_key", _Key, primary_key=True),
    sqlite_with_rowid=False,
)
"""Each name from each of its letters on, so that a search for part of a name reads one range."""

ratings = Table(
    "ratings",
    metadata,
    Column("player_key", _Key, ForeignKey("players.key"), primary_key=True),
    Column("pool", _Key, primary_key=True),
    Column("rating", Double, nullable=False),
    Column("deviation", Double, nullable=False),
    Column("matches", Integer, nullable=False),
    Column("wins", Integer, nullable=False),
    Column("ranked", Boolean, nullable=False),
    Index("ratings_in_order", "pool", "ranked", "rating", "player_key"),
)

rating_bands = Table(
    "rating_bands",
    metadata,
    Column("pool", _Key, primary_key=True),
    Column("band", Integer, primary_key=True, autoincrement=False),
    Column("ranked", Integer, nullable=False),
    sqlite_with_rowid=False,
)
"""How many ranked players have each whole rating, so that a rank is a short sum."""

open_matches = Table(
    "open_matches",
    metadata,
    Column("player_key", _Key, ForeignKey("players.key"), primary_key=True),
    Column("match_id", _Key, primary_key=True),
    Column("entered_at", BigInteger, nullable=False),
    Column("rated", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

matches = Table(
    "matches",
    metadata,
    Column("id", _Key, primary_key=True),
    Column("finished_at", BigInteger, nullable=False),
    Column("summary", LargeBinary, nullable=False),  # a MatchSummary, with no player's name or id
    Column("record", LargeBinary, nullable=False),  # a Record with no seats, compressed by zlib
    Index("matches_by_age", "finished_at"),
)

seats = Table(
    "seats",
    metadata,
    Column("match_id", _Key, ForeignKey("matches.id", ondelete="CASCADE"), primary_key=True),
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("player_key", _Key, ForeignKey("players.key"), nullable=False),
    Column("number", BigInteger),  # its place in the player's history, or null if it is not in that
    Column("rating_change", Integer),
    Index("seats_by_player", "player_key", "number"),
    sqlite_with_rowid=False,
)
"""The players' seats in finished matches."""


@cache
def upsert(dialect: str, table: Table, *changed: str, adding: bool = False) -> Insert:
    """An INSERT for a row that may be there. If so, only the `changed` columns are set, or with `adding` added to."""
    insert = postgresql.insert(table) if dialect == "postgresql" else sqlite.insert(table)
    if not changed:
        return insert.on_conflict_do_nothing()
    values = {name: table.c[name] + insert.excluded[name] if adding else insert.excluded[name] for name in changed}
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=values)
