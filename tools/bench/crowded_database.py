"""A schema of its own in PostgreSQL, filled with players and matches by SQL."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from sqlalchemy import make_url

from cardtable.v1.match_pb2 import STATUS_FINISHED, MatchSummary
from cardtable.v1.seat_pb2 import SeatState

POOL = "tabinet/2"
MATCHES_FOR_A_PLAYER = 5
_RECORD_BYTES = 1000
_KEY = "left(encode(sha256(({})::text::bytea), 'hex'), 32)"
_MATCH_ID = "lpad(to_hex(n), 24, '0')"
# Player n has the id n, a name of ten letters, and a rating from a bell curve. Their matches are far apart.
_FILLING = (
    "ALTER TABLE seats DROP CONSTRAINT seats_match_id_fk, DROP CONSTRAINT seats_player_key_fk",  # slow to check
    f"""INSERT INTO players SELECT {_KEY.format("n")}, n,
          translate(left(md5(n::text), 10), '0123456789abcdef', 'aeioulmnrstkdbvg'), false, false, 'active', 0, 0, 10
        FROM generate_series(0, %(players)s - 1) n ORDER BY 1""",
    """INSERT INTO name_endings SELECT DISTINCT substr(name, start) COLLATE "C", key
        FROM players, generate_series(1, 10) start WHERE NOT guest ORDER BY 1, 2""",
    f"""INSERT INTO ratings SELECT key, '{POOL}', 1000 + 200 * sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()),
          60, 10, 5, true, 10, 1000 * extract(epoch FROM now()) FROM players""",
    "INSERT INTO rating_bands SELECT pool, floor(rating), count(*) FROM ratings GROUP BY 1, 2",
    f"""INSERT INTO matches SELECT {_MATCH_ID}, n, %(summary)s, %(record)s
        FROM generate_series(0, %(matches)s - 1) n""",
    f"""INSERT INTO seats SELECT {_MATCH_ID}, seat, {_KEY.format("(n + seat * (1 + n / %(players)s)) %% %(players)s")},
          1 + seat + 2 * (n / %(players)s), 8
        FROM generate_series(0, %(matches)s - 1) n, generate_series(0, 1) seat ORDER BY n""",
    "VACUUM ANALYZE players, name_endings, ratings, rating_bands, matches, seats",
)


@contextmanager
def own_schema(url: str) -> Iterator[str]:
    """Gives a URL that leads to it. It is dropped afterwards."""
    name = f"cardtable_bench_{secrets.token_hex(4)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
        try:
            yield make_url(url).update_query_dict({"options": f"-csearch_path={name}"}).render_as_string(False)
        finally:
            connection.execute(f"DROP SCHEMA {name} CASCADE")


def fill(url: str, players: int) -> list[str]:
    """A server must have made the tables. Gives some of the names."""
    summary = MatchSummary(match_id="0" * 24, status=STATUS_FINISHED, pool=POOL, seats=[SeatState(verified=True)] * 2)
    values = {
        "players": players,
        "matches": MATCHES_FOR_A_PLAYER * players,
        "summary": summary.SerializeToString(),
        "record": secrets.token_bytes(_RECORD_BYTES),
    }
    with psycopg.connect(url, autocommit=True, cursor_factory=psycopg.ClientCursor) as connection:
        for statement in _FILLING:
            connection.execute(statement, values)
        return [name for (name,) in connection.execute("SELECT name FROM players ORDER BY random() LIMIT 1000")]
