"""Players' reports of each other, which are kept for the operator."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select, tuple_

from cardtable.service.callers.identities import key_of
from cardtable.service.database.schema import players, reports, upsert
from cardtable.service.players import accounts
from cardtable.service.players.directory import dead_token, no_such_player
from cardtable.v1.player_service_pb2 import Report
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import seconds_and_nanos
from cardtable.wire.limits import MAX_REPORTS_A_DAY

_DAY_MS = 86_400_000
_WITH_REPORTER = select(reports, players.c.id.label("reporter_id")).outerjoin(
    players, players.c.key == reports.c.reporter_key
)


class Place(NamedTuple):
    """In the list of reports."""

    made_at: int
    id: str


def add(connection: Connection, key: str, player_id: str, match_id: str, reason: str, now: int) -> Report:
    """Gives the first report of that player and match. With no match, that is the first of the day."""
    known = accounts.lock(connection, [key, other := key_of(player_id)])
    if not known[key].id:
        raise dead_token()
    if not known[other].was_ever_a_player:
        raise no_such_player()
    report_id = key_of(f"{key} {other} {match_id or now // _DAY_MS}")[:24]
    row = {"id": report_id, "reporter_key": key, "player_id": player_id, "match_id": match_id, "reason": reason}
    connection.execute(upsert(connection.dialect.name, reports), row | {"made_at": now})
    recent = select(func.count()).where(reports.c.reporter_key == key, reports.c.made_at > now - _DAY_MS)
    if connection.execute(recent).scalar_one() > MAX_REPORTS_A_DAY:
        raise ServiceError("OVER_LIMIT", f"a player may make {MAX_REPORTS_A_DAY} reports in a day")
    return _report(connection.execute(_WITH_REPORTER.where(reports.c.id == report_id)).one())


def page(connection: Connection, player_id: str, before: Place | None, limit: int) -> list[Report]:
    """The latest first."""
    found = _WITH_REPORTER.order_by(reports.c.made_at.desc(), reports.c.id.desc()).limit(limit)
    if player_id:
        found = found.where(reports.c.player_id == player_id)
    if before:
        found = found.where(tuple_(reports.c.made_at, reports.c.id) < before)
    return list(map(_report, connection.execute(found)))


def _report(row: Row[Any]) -> Report:
    fields = {name: getattr(row, name) for name in ("id", "reporter_id", "player_id", "match_id", "reason")}
    fields["made_at"] = seconds_and_nanos(row.made_at)
    return Report(**fields)
