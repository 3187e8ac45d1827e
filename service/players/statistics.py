"""What a player's history adds up to: their statistics, and the people whom they have played."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection, Select, select

from cardtable.service.database.schema import players, seats
from cardtable.service.players import accounts, blocks, ratings
from cardtable.v1.player_service_pb2 import PastRating, RecentPlayer, Statistics

_MATCHES_IN_STATISTICS = 10_000
_RECENT_MATCHES = 1000
_DAY_MS = 86_400_000


def of_player(connection: Connection, key: str) -> list[Statistics]:
    by_preset: dict[str, Statistics] = {}
    streaks: Counter[str] = Counter()
    last_of_day: dict[tuple[str, int], PastRating] = {}
    for row in reversed(connection.execute(_latest(key, _MATCHES_IN_STATISTICS)).all()):
        if row.won is None:
            continue
        found = by_preset[row.preset] = by_preset.get(row.preset) or Statistics(preset=row.preset)
        streaks[row.preset] = streaks[row.preset] + 1 if row.won else 0
        found.matches += 1
        found.wins += row.won
        found.best_streak = max(found.best_streak, streaks[row.preset])
        if row.rating is not None:
            day = row.pool, row.finished_at // _DAY_MS
            point = last_of_day[day] = last_of_day.get(day) or found.ratings.add(pool=row.pool)
            point.rating = row.rating
            point.time.FromMilliseconds(row.finished_at)
    return [by_preset[preset] for preset in sorted(by_preset)]


def recent_players(connection: Connection, key: str, start: int, limit: int, now: int) -> dict[str, RecentPlayer]:
    """By their keys, the latest first."""
    own = _latest(key, _RECENT_MATCHES).subquery()
    shared = (
        select(seats.c.player_key, seats.c.won, own.c.won, own.c.finished_at)
        .join(own, own.c.match_id == seats.c.match_id)
        .join(players, players.c.key == seats.c.player_key)
        .where(seats.c.player_key != key, players.c.status == accounts.ACTIVE)
        .order_by(own.c.number.desc(), seats.c.seat)
    )
    found: dict[str, RecentPlayer] = {}
    for other, they_won, won, finished_at in connection.execute(shared):
        if other not in found:
            found[other] = RecentPlayer()
            found[other].last_played_at.FromMilliseconds(finished_at)
        if won is not None and they_won is not None:
            found[other].matches += 1
            found[other].wins += won and not they_won
            found[other].losses += they_won and not won
    apart = blocks.kept_from(connection, key, list(found))
    page = [other for other in found if other not in apart][start : start + limit]
    for other, account in accounts.load(connection, page).items():
        found[other].player.CopyFrom(ratings.describe(account, now))
    return {other: found[other] for other in page}


def _latest(key: str, limit: int) -> Select[*tuple[Any, ...]]:
    columns = seats.c["match_id", "number", "finished_at", "preset", "pool", "won", "rating"]
    own = seats.c.player_key == key, seats.c.number > 0
    return select(*columns).where(*own).order_by(seats.c.number.desc()).limit(limit)
