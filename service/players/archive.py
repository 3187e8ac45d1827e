"""Finished matches, each stored once, and the players' histories of them. Each query runs in its caller's transaction.

A match is stored with no player's name or id. Those are looked up when it is read, so a deleted player's are gone.
"""

import zlib
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, select

from cardtable.service.database.outcomes import outcome_of
from cardtable.service.database.schema import deployment, matches, players, seats, upsert
from cardtable.service.matches.seating import show_player
from cardtable.service.players import accounts
from cardtable.service.players.accounts import Account, is_bound_to
from cardtable.service.players.stored_pb2 import AnonymousSummary
from cardtable.v1.admin_service_pb2 import ExportMatchesResponse
from cardtable.v1.match_pb2 import MatchSummary, Record

RATED_COLUMNS = "rating_change", "rating", "gain", "precision_gain"
_COUNTED = select(seats.c.seat).where(seats.c.match_id == bindparam("match_id"), seats.c.number > 0)
_STORED = select(matches.c.id).where(matches.c.id == bindparam("match_id"))


class Entry(NamedTuple):
    """In a player's history."""

    number: int
    summary: MatchSummary


def pack(record: Record) -> bytes:
    """Without its seats, which the summary has."""
    bare = Record()
    bare.CopyFrom(record)
    bare.ClearField("seats")
    return zlib.compress(bare.SerializeToString())


def with_names(anonymous: AnonymousSummary, known: Mapping[str, Account]) -> MatchSummary:
    for seat, player in zip(anonymous.summary.seats, anonymous.players, strict=True):
        seat.verified = bool(player.key) and is_bound_to(known[player.key], player)
        if seat.verified:
            show_player(seat, known[player.key].id, known[player.key].name)
    return anonymous.summary


def match_row(summary: MatchSummary, packed_record: bytes) -> dict[str, object]:
    return {
        "id": summary.match_id,
        "finished_at": summary.finished_at.ToMilliseconds(),
        "summary": summary.SerializeToString(),
        "record": packed_record,
    }


def seat_row(
    summary: MatchSummary, seat: int, key: str, number: int | None, **columns: float | None
) -> dict[str, object]:
    row = {"match_id": summary.match_id, "seat": seat, "player_key": key, "number": number}
    return row | outcome_of(summary, seat) | dict.fromkeys(RATED_COLUMNS) | columns


def add_match(connection: Connection, summary: MatchSummary, packed_record: bytes) -> None:
    connection.execute(upsert(connection.dialect.name, matches), match_row(summary, packed_record))


def seats_in_histories(connection: Connection, match_id: str) -> set[int]:
    return set(connection.scalars(_COUNTED, {"match_id": match_id}))


def add_to_history(
    connection: Connection, account: Account, summary: MatchSummary, seat: int, now: int, **columns: float | None
) -> None:
    accounts.change(connection, account, finished_matches=account.finished_matches + 1, seen_at=now)
    row = seat_row(summary, seat, account.key, account.finished_matches, **columns)
    connection.execute(upsert(connection.dialect.name, seats, "number", *RATED_COLUMNS), row)


def history(connection: Connection, key: str, before: int, limit: int) -> list[Entry]:
    """Those with a number below `before`, the latest first."""
    rows = connection.execute(
        select(seats, matches.c.summary)
        .join(matches)
        .where(seats.c.player_key == key, seats.c.number < before)
        .order_by(seats.c.number.desc())
        .limit(limit)
    ).all()
    summaries = _named(connection, {row.match_id: row.summary for row in rows})
    for row in rows:
        summaries[row.match_id].MergeFrom(MatchSummary(seat=row.seat, rating_change=row.rating_change))
    return [Entry(row.number, summaries[row.match_id]) for row in rows]


def record_of(connection: Connection, match_id: str, key: str) -> tuple[Record, int | None] | None:
    """With the seat of the player `key`, if they had one."""
    row = connection.execute(select(matches).where(matches.c.id == match_id)).first()
    if row is None:
        return None
    record = _unpack(row.record, _named(connection, {match_id: row.summary})[match_id])
    own = seats.c.match_id == match_id, seats.c.player_key == key
    return record, connection.scalar(select(seats.c.seat).where(*own))


def with_players(connection: Connection, anonymous: MatchSummary) -> MatchSummary:
    return _named(connection, {anonymous.match_id: anonymous.SerializeToString()})[anonymous.match_id]


def summary_of(connection: Connection, match_id: str) -> MatchSummary | None:
    stored = connection.scalar(select(matches.c.summary).where(matches.c.id == match_id))
    return None if stored is None else _named(connection, {match_id: stored})[match_id]


def number_for_export(connection: Connection, limit: int) -> int:
    """Returns how many it has numbered.

    Numbers are given out under one lock, so no match can later turn up before one that has been exported.
    """
    last = connection.execute(select(deployment.c.exported).with_for_update()).scalar_one()
    new = select(matches.c.id).where(matches.c.export_number.is_(None)).order_by(matches.c.finished_at).limit(limit)
    if ids := connection.scalars(new.with_for_update(skip_locked=True)).all():
        rows = [{"match_id": match_id, "export_number": number} for number, match_id in enumerate(ids, last + 1)]
        connection.execute(matches.update().where(matches.c.id == bindparam("match_id")), rows)
        connection.execute(deployment.update().values(exported=last + len(ids)))
    return len(ids)


def exported_after(connection: Connection, number: int, limit: int) -> list[ExportMatchesResponse]:
    later = select(matches).where(matches.c.export_number > number).order_by(matches.c.export_number)
    rows = connection.execute(later.limit(limit)).all()
    summaries = _named(connection, {row.id: row.summary for row in rows})
    return [
        ExportMatchesResponse(
            cursor=str(row.export_number), match=summaries[row.id], record=_unpack(row.record, summaries[row.id])
        )
        for row in rows
    ]


def is_stored(connection: Connection, match_id: str) -> bool:
    return connection.scalar(_STORED, {"match_id": match_id}) is not None


def matches_of(connection: Connection, key: str, limit: int | None) -> list[str]:
    return list(connection.scalars(select(seats.c.match_id).where(seats.c.player_key == key).limit(limit)))


def forget_seats(connection: Connection, key: str, match_ids: Collection[str]) -> None:
    """A match goes with the last of its players."""
    chosen = matches.c.id.in_(match_ids)
    connection.execute(select(matches.c.id).where(chosen).order_by(matches.c.id).with_for_update())
    connection.execute(seats.delete().where(seats.c.match_id.in_(match_ids), seats.c.player_key == key))
    connection.execute(matches.delete().where(chosen, ~exists().where(seats.c.match_id == matches.c.id)))


def finished_before(connection: Connection, time: int, limit: int) -> dict[str, int]:
    """When each finished, by its id."""
    oldest = select(matches.c.id, matches.c.finished_at).where(matches.c.finished_at < time)
    return {row.id: row.finished_at for row in connection.execute(oldest.order_by(matches.c.finished_at).limit(limit))}


def forget_matches(connection: Connection, match_ids: Collection[str]) -> None:
    connection.execute(matches.delete().where(matches.c.id.in_(match_ids)))


def _unpack(packed_record: bytes, summary: MatchSummary) -> Record:
    record = Record.FromString(zlib.decompress(packed_record))
    record.seats.extend(summary.seats)
    return record


def _named(connection: Connection, stored: Mapping[str, bytes]) -> dict[str, MatchSummary]:
    summaries = {match_id: MatchSummary.FromString(data) for match_id, data in stored.items()}
    for summary in summaries.values():
        for seat in summary.seats:
            seat.verified = False
    named = select(seats.c.match_id, seats.c.seat, seats.c.rating_change, players.c.id, players.c.name).join(players)
    for match_id, number, change, player_id, name in connection.execute(named.where(seats.c.match_id.in_(stored))):
        seat = summaries[match_id].seats[number]
        seat.verified = bool(player_id)
        show_player(seat, player_id, name)
        if change is not None:
            summaries[match_id].rating_changes[number] = change
    return summaries
