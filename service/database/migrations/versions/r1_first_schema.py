"""Players, their ratings, and finished matches."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_Key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    deployment = op.create_table(
        "deployment", sa.Column("id", _Key), sa.PrimaryKeyConstraint("id", name="deployment_pk")
    )
    op.bulk_insert(deployment, [{"id": secrets.token_hex(16)}])
    op.create_table(
        "players",
        sa.Column("key", _Key),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("guest", sa.Boolean, nullable=False),
        sa.Column("synthetic", sa.Boolean, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("since", sa.BigInteger, nullable=False),
        sa.Column("seen_at", sa.BigInteger, nullable=False),
        sa.Column("finished_matches", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("key", name="players_pk"),
    )
    op.create_index("players_by_idleness", "players", ["status", "guest", "seen_at"])
    op.create_table(
        "name_endings",
        sa.Column("ending", _Key),
        sa.Column("player_key", _Key),
        sa.PrimaryKeyConstraint("ending", "player_key", name="name_endings_pk"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "ratings",
        sa.Column("player_key", _Key, sa.ForeignKey("players.key", name="ratings_player_key_fk")),
        sa.Column("pool", _Key),
        sa.Column("rating", sa.Double, nullable=False),
        sa.Column("deviation", sa.Double, nullable=False),
        sa.Column("matches", sa.Integer, nullable=False),
        sa.Column("wins", sa.Integer, nullable=False),
        sa.Column("ranked", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("player_key", "pool", name="ratings_pk"),
    )
    op.create_index("ratings_in_order", "ratings", ["pool", "ranked", "rating", "player_key"])
    op.create_table(
        "rating_bands",
        sa.Column("pool", _Key),
        sa.Column("band", sa.Integer, autoincrement=False),
        sa.Column("ranked", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("pool", "band", name="rating_bands_pk"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "open_matches",
        sa.Column("player_key", _Key, sa.ForeignKey("players.key", name="open_matches_player_key_fk")),
        sa.Column("match_id", _Key),
        sa.Column("entered_at", sa.BigInteger, nullable=False),
        sa.Column("rated", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("player_key", "match_id", name="open_matches_pk"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "matches",
        sa.Column("id", _Key),
        sa.Column("finished_at", sa.BigInteger, nullable=False),
        sa.Column("summary", sa.LargeBinary, nullable=False),
        sa.Column("record", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="matches_pk"),
    )
    op.create_index("matches_by_age", "matches", ["finished_at"])
    op.create_table(
        "seats",
        sa.Column("match_id", _Key, sa.ForeignKey("matches.id", name="seats_match_id_fk", ondelete="CASCADE")),
        sa.Column("seat", sa.Integer, autoincrement=False),
        sa.Column("player_key", _Key, sa.ForeignKey("players.key", name="seats_player_key_fk"), nullable=False),
        sa.Column("number", sa.BigInteger),
        sa.Column("rating_change", sa.Integer),
        sa.PrimaryKeyConstraint("match_id", "seat", name="seats_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("seats_by_player", "seats", ["player_key", "number"])
