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
    text,
)
from sqlalchemy.dialects import postgresql, sqlite

metadata = MetaData(naming_convention={"pk": "%(table_name)s_pk", "fk": "%(table_name)s_%(column_0_name)s_fk"})
_Key = Text().with_variant(Text(collation="C"), "postgresql")  # ordered by its bytes, as SQLite orders text
_EMPTY = text("''")

deployment = Table(
    "deployment",
    metadata,
    Column("id", _Key, primary_key=True),
    Column("exported", BigInteger, nullable=False, server_default="0"),  # the last export_number that was given out
)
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
    Column("banned_until", BigInteger, nullable=False, server_default="0"),
    Column("ban_reason", Text, nullable=False, server_default=_EMPTY),
    Column("ban_set_at", BigInteger, nullable=False, server_default="0"),
    Column("no_shows", Integer, nullable=False, server_default="0"),
    Column("no_show_at", BigInteger, nullable=False, server_default="0"),
    Column("heir", Text, nullable=False, server_default=_EMPTY),
    Column("bequest", LargeBinary),
    Index("players_by_idleness", "status", "guest", "seen_at"),
    Index("players_by_ban", "ban_set_at"),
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
    Column("opponents", Integer, nullable=False, server_default="0"),
    Column("rated_at", BigInteger, nullable=False, server_default="0"),
    Column("review_at", BigInteger),  # when time alone will change `ranked`
    Index("ratings_in_order", "pool", "ranked", "rating", "player_key"),
    Index("ratings_to_review", "review_at"),
)

meetings = Table(
    "meetings",
    metadata,
    Column("player_key", _Key, ForeignKey("players.key"), primary_key=True),
    Column("pool", _Key, primary_key=True),
    Column("opponent", _Key, primary_key=True),  # a player's key, a bot's name, or "newcomers"
    Column("times", Integer, nullable=False),
    Column("since", BigInteger, nullable=False),
    Index("meetings_by_opponent", "opponent"),
    sqlite_with_rowid=False,
)
"""Whom each player has really played for a rating, and how often of late."""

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
    Column("export_number", BigInteger),  # null until an export comes to it, and again once it is voided
    Index("matches_by_age", "finished_at"),
    Index("matches_to_export", "export_number", "finished_at"),
)

seats = Table(
    "seats",
    metadata,
    Column("match_id", _Key, ForeignKey("matches.id", ondelete="CASCADE"), primary_key=True),
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("player_key", _Key, ForeignKey("players.key"), nullable=False),
    Column("number", BigInteger),  # its place in the player's history, or null if it is not in that
    Column("rating_change", Integer),
    Column("finished_at", BigInteger, nullable=False, server_default="0"),
    Column("preset", Text, nullable=False, server_default=_EMPTY),
    Column("pool", Text, nullable=False, server_default=_EMPTY),
    Column("won", Boolean),  # null if the match is left out of statistics
    Column("rating", Integer),  # after it
    # What it added to the rating and to 1 / deviation ** 2, for as long as that can be taken back.
    Column("gain", Double),
    Column("precision_gain", Double),
    Index("seats_by_player", "player_key", "number"),
    sqlite_with_rowid=False,
)
"""The players' seats in finished matches."""

blocks = Table(
    "blocks",
    metadata,
    Column("player_key", _Key, ForeignKey("players.key"), primary_key=True),
    Column("blocked_key", _Key, ForeignKey("players.key", ondelete="CASCADE"), primary_key=True),
    Index("blocks_by_blocked", "blocked_key"),
    sqlite_with_rowid=False,
)

reports = Table(
    "reports",
    metadata,
    Column("id", _Key, primary_key=True),
    Column("reporter_key", _Key, nullable=False),
    Column("player_id", _Key, nullable=False),  # not a key, so that they can be banned after deleting themselves
    Column("match_id", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("made_at", BigInteger, nullable=False),
    Index("reports_by_age", "made_at", "id"),
    Index("reports_by_player", "player_id", "made_at", "id"),
    Index("reports_by_reporter", "reporter_key", "made_at"),
)

tournaments = Table(
    "tournaments",
    metadata,
    Column("id", _Key, primary_key=True),
    Column("description", LargeBinary, nullable=False),  # a Tournament, with nobody's progress
    Column("secret", LargeBinary, nullable=False),
    Column("code", _Key, nullable=False),  # a digest of it, or if there is none, of the request
    Column("creator_key", _Key, nullable=False),
    Column("listed", Boolean, nullable=False),  # for everyone. The daily deals are listed without their rows.
    Column("closes_at", BigInteger, nullable=False),
    Index("tournaments_by_code", "code"),
    Index("tournaments_by_creator", "creator_key", "closes_at"),
    Index("tournaments_by_closing", "closes_at"),
)

plays = Table(
    "plays",
    metadata,
    Column("tournament_id", _Key, ForeignKey("tournaments.id", ondelete="CASCADE"), primary_key=True),
    Column("player_key", _Key, primary_key=True),
    Column("board", Integer, primary_key=True, autoincrement=False),
    Column("match_id", _Key, nullable=False),
    Column("began_at", BigInteger, nullable=False),
    Column("finished", Boolean, nullable=False),
    Column("score", Integer),
    Column("edition", _Key, nullable=False),  # of the bots that it met
    Index("plays_by_player", "player_key"),
    Index("plays_by_match", "match_id"),
    sqlite_with_rowid=False,
)
"""Each player's one try at a board. It outlives its player, so that signing up again gives no second try."""

pars = Table(
    "pars",
    metadata,
    Column("tournament_id", _Key, ForeignKey("tournaments.id", ondelete="CASCADE"), primary_key=True),
    Column("board", Integer, primary_key=True, autoincrement=False),
    Column("edition", _Key, primary_key=True),
    Column("score", Integer),
    Index("pars_to_play", "edition", "score"),
    sqlite_with_rowid=False,
)
"""What `expert` scores on a board that somebody has a score on. It is null until it has played."""


@cache
def upsert(dialect: str, table: Table, *changed: str, adding: bool = False) -> Insert:
    """An INSERT for a row that may be there. If so, only the `changed` columns are set, or with `adding` added to."""
    insert = postgresql.insert(table) if dialect == "postgresql" else sqlite.insert(table)
    if not changed:
        return insert.on_conflict_do_nothing()
    values = {name: table.c[name] + insert.excluded[name] if adding else insert.excluded[name] for name in changed}
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=values)
