"""Storing ratings, and each pool's ranked players in order: the highest rating first, and then the highest key."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, Connection, func, select, true, tuple_

from cardtable.service.database.schema import players, rating_bands, ratings, upsert
from cardtable.service.players import accounts
from cardtable.service.players.accounts import Account
from cardtable.service.players.ratings import describe, sure_until
from cardtable.service.players.stored_pb2 import Skill
from cardtable.v1.player_service_pb2 import LeaderboardEntry, Player

_BEST_FIRST = ratings.c.rating.desc(), ratings.c.player_key.desc()


def set_skills(connection: Connection, changes: Iterable[tuple[Account, str, Skill | None]], now: int) -> None:
    """Each is a locked account, a pool, and its new skill there, or None. Call this once in a transaction."""
    moves: Counter[tuple[str, int]] = Counter()
    for account, pool, skill in changes:
        own = ratings.c.player_key == account.key, ratings.c.pool == pool
        if account.skills.pop(pool, None) is not None:
            old = connection.execute(ratings.delete().where(*own).returning(ratings.c.rating, ratings.c.ranked)).one()
            moves[pool, math.floor(old.rating)] -= old.ranked
        if skill is not None:
            account.skills[pool] = skill
            may_rank_until = 0 if account.synthetic else sure_until(skill)
            ranked = account.banned_until <= now < may_rank_until
            review_at = may_rank_until if ranked else account.banned_until if now < may_rank_until else None
            row = {"player_key": account.key, "pool": pool, "ranked": ranked, "review_at": review_at}
            connection.execute(ratings.insert(), row | {name: getattr(skill, name) for name in accounts.SKILL_COLUMNS})
            moves[pool, math.floor(skill.rating)] += ranked
    # In order, so that no two transactions deadlock.
    if rows := [{"pool": pool, "band": band, "ranked": step} for (pool, band), step in sorted(moves.items()) if step]:
        connection.execute(upsert(connection.dialect.name, rating_bands, "ranked", adding=True), rows)


def review(connection: Connection, keys: Collection[str], now: int) -> None:
    """Brings these players' places on the boards up to date with the time, and with their bans."""
    locked = accounts.lock(connection, keys).values()
    set_skills(connection, [(account, *each) for account in locked for each in account.skills.items()], now)


def due_for_review(connection: Connection, now: int, limit: int) -> set[str]:
    return set(connection.scalars(select(ratings.c.player_key).where(ratings.c.review_at <= now).limit(limit)))


def with_ranks(connection: Connection, account: Account, now: int) -> Player:
    player = describe(account, now)
    for rating in (each for each in player.ratings if not each.provisional):
        if (place := place_of(connection, rating.pool, account.key)) is not None:
            rating.rank = place + 1
    return player


def page(connection: Connection, pool: str, start: int, size: int, now: int) -> tuple[list[LeaderboardEntry], bool]:
    """From the place `start`, which counts from 0. Also gives whether more follow."""
    so_far = func.sum(rating_bands.c.ranked).over(order_by=rating_bands.c.band.desc(), rows=(None, 0)).label("so_far")
    bands = select(rating_bands, so_far).where(rating_bands.c.pool == pool).subquery()
    band = connection.execute(
        select(bands).where(bands.c.so_far > start).order_by(bands.c.band.desc()).limit(1)
    ).first()
    if band is None:
        return [], False
    found = (
        select(ratings.c.player_key)
        .where(_is_on_board(pool), ratings.c.rating < band.band + 1)
        .order_by(*_BEST_FIRST)
        .offset(start - (band.so_far - band.ranked))
        .limit(size + 1)
    )
    described = select(players.c.id, players.c.name, ratings).join(ratings).order_by(*_BEST_FIRST)
    rows = connection.execute(described.where(ratings.c.pool == pool, ratings.c.player_key.in_(found))).all()
    entries = []
    for rank, row in enumerate(rows[:size], start + 1):
        player = describe(Account(row.player_key, row.id, row.name, skills={pool: accounts.skill_from(row)}), now)
        player.ratings[0].rank = rank
        entries.append(LeaderboardEntry(rank=rank, player=player))
    return entries, len(rows) > size


def place_of(connection: Connection, pool: str, key: str) -> int | None:
    """As `page` counts it. None if the player is not ranked."""
    rating = connection.scalar(select(ratings.c.rating).where(_is_on_board(pool), ratings.c.player_key == key))
    if rating is None:
        return None
    band = math.floor(rating)
    in_higher_bands = select(func.coalesce(func.sum(rating_bands.c.ranked), 0)).where(
        rating_bands.c.pool == pool, rating_bands.c.band > band
    )
    is_ahead = tuple_(ratings.c.rating, ratings.c.player_key) > tuple_(rating, key)
    in_own_band = select(func.count()).where(
        _is_on_board(pool), ratings.c.rating >= rating, ratings.c.rating < band + 1, is_ahead
    )
    return int(
        connection.execute(select(in_higher_bands.scalar_subquery() + in_own_band.scalar_subquery())).scalar_one()
    )


def _is_on_board(pool: str) -> ColumnElement[bool]:
    return (ratings.c.pool == pool) & (ratings.c.ranked == true())
