"""A player's account, and the queries that read and change one. Each runs inside its caller's transaction."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import BindParameter, Connection, bindparam, select

from cardtable.service.database.schema import open_matches, players, ratings, upsert
from cardtable.service.matches.stored_pb2 import Binding, StoredSeat
from cardtable.service.players import names
from cardtable.service.players.stored_pb2 import Skill
from cardtable.wire.limits import MAX_NAME_LENGTH, check_line

ACTIVE, DELETED, ERASED = "active", "deleted", "erased"
"""A deleted player has lost their id and name. An erased one has lost the rest, and the row is only a marker."""

_KEYS: BindParameter[str] = bindparam("keys", expanding=True)
_WITH_RATINGS = select(players, ratings).outerjoin(ratings).where(players.c.key.in_(_KEYS))
_OPEN_MATCHES = select(open_matches).where(open_matches.c.player_key.in_(_KEYS))
_LOCK = select(players.c.key).where(players.c.key.in_(_KEYS)).order_by(players.c.key).with_for_update()
_UNLIST = open_matches.delete().where(
    open_matches.c.player_key.in_(_KEYS), open_matches.c.match_id.in_(bindparam("match_ids", expanding=True))
)
_CHANGE = players.update().where(players.c.key == bindparam("player_key"))


class OpenMatch(NamedTuple):
    entered_at: int
    rated: bool


@dataclass(slots=True)
class Account:
    """With no id, there is no such player."""

    key: str
    id: str = ""
    name: str = ""
    guest: bool = False
    synthetic: bool = False
    status: str = ERASED
    since: int = 0
    """When the last player with this id was deleted. Tokens from before then are dead."""
    seen_at: int = 0
    finished_matches: int = 0
    """It numbers the entries of their history."""
    skills: dict[str, Skill] = field(default_factory=dict)
    """By pool."""
    open_matches: dict[str, OpenMatch] = field(default_factory=dict)
    """By match id. An entry is made before the seat is taken, so some come to nothing."""


def is_bound_to(account: Account, player: Binding) -> bool:
    """False once that player is deleted, even if their id has come back."""
    return bool(account.id) and account.since == player.since


def bind(stored: StoredSeat, account: Account, version: int) -> None:
    """`version` is the one that is being made. A name that the seat has already is kept."""
    check_line("name", stored.state.name, MAX_NAME_LENGTH)
    stored.player.CopyFrom(Binding(key=account.key, since=account.since, version=version))
    stored.state.player_id, stored.state.verified = account.id, True
    stored.state.name = stored.state.name or account.name


def load(connection: Connection, keys: Collection[str]) -> dict[str, Account]:
    found: dict[str, Account] = {}
    for row in connection.execute(_WITH_RATINGS, {"keys": list(keys)}):
        account = found.setdefault(row.key, Account(*row[: len(players.c)]))
        if row.pool:
            skill = Skill(rating=row.rating, deviation=row.deviation, matches=row.matches, wins=row.wins)
            account.skills[row.pool] = skill
    for row in connection.execute(_OPEN_MATCHES, {"keys": list(found)}) if found else ():
        found[row.player_key].open_matches[row.match_id] = OpenMatch(row.entered_at, row.rated)
    return {key: found.get(key) or Account(key) for key in keys}


def lock(connection: Connection, keys: Collection[str]) -> dict[str, Account]:
    """Every change to a player begins with this. The rows are taken in order, so that no two changes deadlock."""
    connection.execute(_LOCK, {"keys": list(keys)})
    return load(connection, keys)


def lock_or_make(connection: Connection, keys: Collection[str]) -> dict[str, Account]:
    blanks = [{column.name: getattr(Account(key), column.name) for column in players.c} for key in sorted(keys)]
    connection.execute(upsert(connection.dialect.name, players), blanks)
    return lock(connection, keys)


def unlist(connection: Connection, keys: list[str], match_ids: list[str]) -> None:
    connection.execute(_UNLIST, {"keys": keys, "match_ids": match_ids})


def change(connection: Connection, account: Account, **columns: Any) -> None:
    """In its row, and in `account` too."""
    if "name" in columns:
        names.replace(connection, account.key, account.name, columns["name"])
    connection.execute(_CHANGE, {"player_key": account.key, **columns})
    for name, value in columns.items():
        setattr(account, name, value)
