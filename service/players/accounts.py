"""A player's account, and the queries that read and change one. Each runs inside its caller's transaction."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import BindParameter, Connection, Row, bindparam, select

from cardtable.service.database.schema import open_matches, players, ratings, upsert
from cardtable.service.matches.seating import show_player
from cardtable.service.matches.stored_pb2 import Binding, StoredSeat
from cardtable.service.players import names
from cardtable.service.players.stored_pb2 import Skill

ACTIVE, DELETED, ERASED = "active", "deleted", "erased"
"""A deleted player has lost their id and name. An erased one has lost the rest, and the row is only a marker."""
SKILL_COLUMNS = [each.name for each in Skill.DESCRIPTOR.fields]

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
    """Whether it is a pool's."""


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
    banned_until: int = 0
    ban_reason: str = ""
    ban_set_at: int = 0
    no_shows: int = 0
    """The pairings that they have left or missed, with less than a day between one and the next."""
    no_show_at: int = 0
    heir: str = ""
    """The key of the player to whom this guest was linked."""
    bequest: bytes | None = None
    """The LinkPlayerResponse that said what was kept, for a resend."""
    skills: dict[str, Skill] = field(default_factory=dict)
    """By pool."""
    open_matches: dict[str, OpenMatch] = field(default_factory=dict)
    """By match id. An entry is made before the seat is taken, so some come to nothing."""

    @property
    def was_ever_a_player(self) -> bool:
        return bool(self.id or self.since)


def is_bound_to(account: Account, player: Binding) -> bool:
    """False once that player is deleted, even if their id has come back."""
    return bool(account.id) and account.since == player.since


def bind(stored: StoredSeat, account: Account, version: int) -> None:
    """`version` is the one that is being made. A name that the seat has already is kept."""
    stored.player.CopyFrom(Binding(key=account.key, since=account.since, version=version))
    show_player(stored.state, account.id, stored.state.name or account.name)
    stored.state.verified = True


def skill_from(row: Row[Any]) -> Skill:
    return Skill(**{name: getattr(row, name) for name in SKILL_COLUMNS})


def load(connection: Connection, keys: Collection[str]) -> dict[str, Account]:
    found: dict[str, Account] = {}
    for row in connection.execute(_WITH_RATINGS, {"keys": list(keys)}):
        account = found.setdefault(row.key, Account(*row[: len(players.c)]))
        if row.pool:
            account.skills[row.pool] = skill_from(row)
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
