"""Finished matches, each stored once, and the players' histories of them. Each query runs in its caller's transaction.

A match is stored with no player's name or id. Those are looked up when it is read, so a deleted player's are gone.
"""

import zlib
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, select

from cardtable.service.database.schema import matches, players, seats, upsert
from cardtable.service.players import accounts
from cardtable.service.players.accounts import Account, is_bound_to
from cardtable.service.players.stored_pb2 import AnonymousSummary
from cardtable.v1.match_pb2 import MatchSummary, Record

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
            seat.player_id, seat.name = known[player.key].id, known[player.key].name
    return anonymous.summary


def match_row(summary: MatchSummary, packed_record: bytes) -> dict[str, object]:
    return {
        "id": summary.match_id,
        "finished_at": summary.finished_at.ToMilliseconds(),
        "summary": summary.SerializeToString(),
        "record": packed_record,
    }


def seat_row(match_id: str, seat: int, key: str, number: int | None, change: int | None) -> dict[str, object]:
    return {"match_id": match_id, "seat": seat, "player_key": key, "number": number, "rating_change": change}


def add_match(connection: Connection, summary: MatchSummary, packed_record: bytes) -> None:
    connection.execute(upsert(connection.dialect.name, matches), match_row(summary, packed_record))


def seats_in_histories(connection: Connection, match_id: str) -> set[int]:
    return set(connection.scalars(_COUNTED, {"match_id": match_id}))


def add_to_history(
    connection: Connection, account: Account, match_id: str, seat: int, rating_change: int | None, now: int
) -> None:
    accounts.change(connection, account, finished_matches=account.finished_matches + 1, seen_at=now)
    row = seat_row(match_id, seat, account.key, account.finished_matches, rating_change)
    connection.execute(upsert(connection.dialect.name, seats, "number", "rating_change"), row)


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
    record = Record.FromString(zlib.decompress(row.record))
    record.seats.extend(_named(connection, {match_id: row.summary})[match_id].seats)
    own = seats.c.match_id == match_id, seats.c.player_key == key
    return record, connection.scalar(select(seats.c.seat).where(*own))


def is_stored(connection: Connection, match_id: str) -> bool:
    return connection.scalar(_STORED, {"match_id": match_id}) is not None


def matches_of(connection: Connection, key: str, limit: int) -> list[str]:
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


def _named(connection: Connection, stored: Mapping[str, bytes]) -> dict[str, MatchSummary]:
    summaries = {match_id: MatchSummary.FromString(data) for match_id, data in stored.items()}
    for summary in summaries.values():
        for seat in summary.seats:
            seat.verified = False
    named = select(seats.c.match_id, seats.c.seat, players.c.id, players.c.name).join(players)
    for match_id, number, player_id, name in connection.execute(named.where(seats.c.match_id.in_(stored))):
        seat = summaries[match_id].seats[number]
        seat.verified, seat.player_id, seat.name = bool(player_id), player_id, name
    return summaries
