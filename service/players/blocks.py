"""Who has blocked whom. A block works both ways, and outlasts the deletion of the one who is blocked."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select, union

from cardtable.service.database.schema import blocks, players, upsert
from cardtable.service.players import accounts
from cardtable.service.players.accounts import ACTIVE, Account
from cardtable.service.players.directory import dead_token, no_such_player
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_BLOCKS


def add(connection: Connection, key: str, other: str) -> None:
    known = accounts.lock(connection, [key, other])
    if not known[key].id:
        raise dead_token()
    if not known[other].was_ever_a_player:
        raise no_such_player()
    connection.execute(upsert(connection.dialect.name, blocks), {"player_key": key, "blocked_key": other})
    if connection.execute(select(func.count()).where(blocks.c.player_key == key)).scalar_one() > MAX_BLOCKS:
        raise ServiceError("OVER_LIMIT", f"a player may block {MAX_BLOCKS} others: lift a block first")


def lift(connection: Connection, key: str, other: str) -> None:
    connection.execute(blocks.delete().where(blocks.c.player_key == key, blocks.c.blocked_key == other))


def keys_blocked_by(connection: Connection, key: str) -> list[str]:
    return list(connection.scalars(select(blocks.c.blocked_key).where(blocks.c.player_key == key)))


def page(connection: Connection, key: str, start: int, limit: int) -> list[Account]:
    blocked = select(players.c.key).join(blocks, blocks.c.blocked_key == players.c.key)
    listed = blocked.where(blocks.c.player_key == key, players.c.status == ACTIVE).order_by(players.c.key)
    return list(accounts.load(connection, connection.scalars(listed.offset(start).limit(limit)).all()).values())


def kept_from(connection: Connection, key: str, others: Collection[str]) -> set[str]:
    """Those of the others who have blocked the player, or whom the player has."""
    blocked = select(blocks.c.blocked_key).where(blocks.c.player_key == key, blocks.c.blocked_key.in_(others))
    blockers = select(blocks.c.player_key).where(blocks.c.blocked_key == key, blocks.c.player_key.in_(others))
    return set(connection.scalars(union(blocked, blockers)))
