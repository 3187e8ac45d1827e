"""Bans, blocks, reports, tournaments, statistics, and what keeps ratings honest."""

import time

import sqlalchemy as sa
from alembic import op

from cardtable.service.database.outcomes import outcome_of
from cardtable.v1.match_pb2 import MatchSummary

revision = "2"
down_revision = "1"

_Key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_SEATS_AT_ONCE = 5000


def upgrade() -> None:
    _add_columns()
    _add_tables_of_players()
    _add_tables_of_tournaments()
    # Ratings keep their ranks, and begin to age now. The first review works out when each will lose its rank.
    op.execute(
        sa.text(
            "UPDATE ratings SET opponents = matches, rated_at = :now, review_at = CASE WHEN ranked THEN 0 END"
        ).bindparams(sa.bindparam("now", time.time_ns() // 1_000_000, sa.BigInteger))
    )
    _fill_seats(op.get_bind())


def _add_columns() -> None:
    required: dict[str, dict[str, type[sa.Integer] | type[sa.Text]]] = {
        "deployment": {"exported": sa.BigInteger},
        "players": {
            "banned_until": sa.BigInteger,
            "ban_reason": sa.Text,
            "ban_set_at": sa.BigInteger,
            "no_shows": sa.Integer,
            "no_show_at": sa.BigInteger,
            "heir": sa.Text,
        },
        "ratings": {"opponents": sa.Integer, "rated_at": sa.BigInteger},
        "seats": {"finished_at": sa.BigInteger, "preset": sa.Text, "pool": sa.Text},
    }
    for table, columns in required.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind, nullable=False, server_default="" if kind is sa.Text else "0"))
    op.add_column("players", sa.Column("bequest", sa.LargeBinary))
    op.add_column("ratings", sa.Column("review_at", sa.BigInteger))
    op.add_column("matches", sa.Column("export_number", sa.BigInteger))
    op.add_column("seats", sa.Column("won", sa.Boolean))
    op.add_column("seats", sa.Column("rating", sa.Integer))
    op.add_column("seats", sa.Column("gain", sa.Double))
    op.add_column("seats", sa.Column("precision_gain", sa.Double))
    op.create_index("players_by_ban", "players", ["ban_set_at"])
    op.create_index("ratings_to_review", "ratings", ["review_at"])
    op.create_index("matches_to_export", "matches", ["export_number", "finished_at"])


def _add_tables_of_players() -> None:
    op.create_table(
        "meetings",
        sa.Column("player_key", _Key, sa.ForeignKey("players.key", name="meetings_player_key_fk")),
        sa.Column("pool", _Key),
        sa.Column("opponent", _Key),
        sa.Column("times", sa.Integer, nullable=False),
        sa.Column("since", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("player_key", "pool", "opponent", name="meetings_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("meetings_by_opponent", "meetings", ["opponent"])
    op.create_table(
        "blocks",
        sa.Column("player_key", _Key, sa.ForeignKey("players.key", name="blocks_player_key_fk")),
        sa.Column("blocked_key", _Key, sa.ForeignKey("players.key", name="blocks_blocked_key_fk", ondelete="CASCADE")),
        sa.PrimaryKeyConstraint("player_key", "blocked_key", name="blocks_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("blocks_by_blocked", "blocks", ["blocked_key"])
    op.create_table(
        "reports",
        sa.Column("id", _Key),
        sa.Column("reporter_key", _Key, nullable=False),
        sa.Column("player_id", _Key, nullable=False),
        sa.Column("match_id", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("made_at", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="reports_pk"),
    )
    op.create_index("reports_by_age", "reports", ["made_at", "id"])
    op.create_index("reports_by_player", "reports", ["player_id", "made_at", "id"])
    op.create_index("reports_by_reporter", "reports", ["reporter_key", "made_at"])


def _add_tables_of_tournaments() -> None:
    def tournament_id(table: str) -> sa.Column[str]:
        owner = sa.ForeignKey("tournaments.id", name=f"{table}_tournament_id_fk", ondelete="CASCADE")
        return sa.Column("tournament_id", _Key, owner)

    op.create_table(
        "tournaments",
        sa.Column("id", _Key),
        sa.Column("description", sa.LargeBinary, nullable=False),
        sa.Column("secret", sa.LargeBinary, nullable=False),
        sa.Column("code", _Key, nullable=False),
        sa.Column("creator_key", _Key, nullable=False),
        sa.Column("listed", sa.Boolean, nullable=False),
        sa.Column("closes_at", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="tournaments_pk"),
    )
    op.create_index("tournaments_by_code", "tournaments", ["code"])
    op.create_index("tournaments_by_creator", "tournaments", ["creator_key", "closes_at"])
    op.create_index("tournaments_by_closing", "tournaments", ["closes_at"])
    op.create_table(
        "plays",
        tournament_id("plays"),
        sa.Column("player_key", _Key),
        sa.Column("board", sa.Integer, autoincrement=False),
        sa.Column("match_id", _Key, nullable=False),
        sa.Column("began_at", sa.BigInteger, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("score", sa.Integer),
        sa.Column("edition", _Key, nullable=False),
        sa.PrimaryKeyConstraint("tournament_id", "player_key", "board", name="plays_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("plays_by_player", "plays", ["player_key"])
    op.create_index("plays_by_match", "plays", ["match_id"])
    op.create_table(
        "pars",
        tournament_id("pars"),
        sa.Column("board", sa.Integer, autoincrement=False),
        sa.Column("edition", _Key),
        sa.Column("score", sa.Integer),
        sa.PrimaryKeyConstraint("tournament_id", "board", "edition", name="pars_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("pars_to_play", "pars", ["edition", "score"])


def _fill_seats(connection: sa.Connection) -> None:
    reading = sa.text(
        "SELECT match_id, seat, summary FROM seats JOIN matches ON id = match_id"
        " WHERE (match_id, seat) > (:match_id, :seat) ORDER BY match_id, seat LIMIT :most"
    )
    filling = sa.text(
        "UPDATE seats SET finished_at = :finished_at, preset = :preset, pool = :pool, won = :won, gain = rating_change"
        " WHERE match_id = :match_id AND seat = :seat"
    )
    last = {"match_id": "", "seat": 0}
    while rows := connection.execute(reading, last | {"most": _SEATS_AT_ONCE}).all():
        filled = [
            {"match_id": match_id, "seat": seat, **outcome_of(MatchSummary.FromString(summary), seat)}
            for match_id, seat, summary in rows
        ]
        connection.execute(filling, filled)
        last = filled[-1]
