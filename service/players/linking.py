"""Passing all that a guest has to the player whom they have signed in as. `Removal.erase` passes on their seats."""

from typing import Any

from sqlalchemy import Column, Connection, exists, func, select

from cardtable.service.database.schema import blocks, meetings, open_matches, plays, reports, seats, tournaments, upsert
from cardtable.service.players import accounts, archive, leaderboards
from cardtable.service.players.accounts import DELETED, Account
from cardtable.service.players.directory import dead_token
from cardtable.v1.player_service_pb2 import LinkPlayerResponse
from cardtable.wire.errors import ServiceError


def link(connection: Connection, guest_key: str, heir_key: str, now: int) -> tuple[Account, LinkPlayerResponse]:
    """Gives what is left of the guest, and what was kept."""
    known = accounts.lock(connection, [guest_key, heir_key])
    guest, heir = known[guest_key], known[heir_key]
    if not heir.id:
        raise dead_token()
    if guest.heir != heir.key:
        if not guest.id:
            raise ServiceError("PLAYER_NOT_FOUND", "that guest has been deleted, or linked to another, or never was")
        if guest.banned_until > now or guest.synthetic:
            raise ServiceError("PLAYER_UNAVAILABLE", "a guest who is banned or synthetic cannot be linked")
        _require_no_rating_at_stake(guest, heir)
        kept = _pass_on(connection, guest, heir, now).SerializeToString()
        gone = {"id": "", "name": "", "status": DELETED, "since": max(now, guest.since + 1), "seen_at": now}
        accounts.change(connection, guest, heir=heir.key, bequest=kept, **gone)
    reply = LinkPlayerResponse.FromString(guest.bequest or b"")
    reply.player.CopyFrom(leaderboards.with_ranks(connection, heir, now))
    return accounts.load(connection, [guest_key])[guest_key], reply


def _require_no_rating_at_stake(*both: Account) -> None:
    """A result goes by the rating that its match began with, so it must not come to another."""
    in_play = [any(entry.rated for entry in account.open_matches.values()) for account in both]
    if any(in_play) and all(account.skills or is_playing for account, is_playing in zip(both, in_play, strict=True)):
        message = "both have played for a rating, so their pools' matches must end before they are linked"
        raise ServiceError("MATCH_NOT_OVER", message)


def _pass_on(connection: Connection, guest: Account, heir: Account, now: int) -> LinkPlayerResponse:
    kept = LinkPlayerResponse(kept_guests_name=bool(guest.name) and not (heir.name and heir.finished_matches))
    _merge_ratings(connection, guest, heir, kept, now)
    _list_seats(connection, guest, heir, now)
    _merge_histories(connection, guest, heir)
    accounts.change(
        connection,
        heir,
        name=guest.name if kept.kept_guests_name else heir.name,
        finished_matches=heir.finished_matches + guest.finished_matches,
        no_shows=max(guest.no_shows, heir.no_shows),
        no_show_at=max(guest.no_show_at, heir.no_show_at),
    )
    for column in (plays.c.player_key, *blocks.c, meetings.c.player_key, meetings.c.opponent):
        _hand_over(connection, column, guest, heir)
    connection.execute(blocks.delete().where(blocks.c.player_key == heir.key, blocks.c.blocked_key == heir.key))
    for column in (reports.c.reporter_key, tournaments.c.creator_key):
        connection.execute(column.table.update().where(column == guest.key).values({column: heir.key}))
    connection.execute(reports.update().where(reports.c.player_id == guest.id).values(player_id=heir.id))
    return kept


def _merge_ratings(connection: Connection, guest: Account, heir: Account, kept: LinkPlayerResponse, now: int) -> None:
    """The rating from more matches is kept, so nobody can swap theirs for a guest's lucky start."""
    inherited = dict(guest.skills)
    for pool in sorted(guest.skills.keys() & heir.skills.keys()):
        if guest.skills[pool].matches > heir.skills[pool].matches:
            kept.kept_guests_rating_in.append(pool)
            dropped = heir
        else:
            kept.kept_players_rating_in.append(pool)
            dropped = guest
            del inherited[pool]
        of_that_rating = seats.c.player_key == dropped.key, seats.c.pool == pool
        connection.execute(seats.update().where(*of_that_rating).values(rating=None, gain=None))
    changes = [*((guest, pool, None) for pool in guest.skills), *((heir, *each) for each in inherited.items())]
    leaderboards.set_skills(connection, changes, now)


def _list_seats(connection: Connection, guest: Account, heir: Account, now: int) -> None:
    """The guest's list gets every match whose seat may have to be passed on. The heir's gets the pools' at once."""
    rated = [(heir.key, match_id, True) for match_id, entry in guest.open_matches.items() if entry.rated]
    finished = [(guest.key, match_id, False) for match_id in archive.matches_of(connection, guest.key, None)]
    if rows := [
        {"player_key": key, "match_id": match_id, "entered_at": now, "rated": is_rated}
        for key, match_id, is_rated in (*rated, *finished)
    ]:
        connection.execute(upsert(connection.dialect.name, open_matches), rows)


def _merge_histories(connection: Connection, guest: Account, heir: Account) -> None:
    """In a match that they shared, the guest's seat becomes nobody's."""
    heirs = seats.alias()
    is_shared = exists().where(heirs.c.match_id == seats.c.match_id, heirs.c.player_key == heir.key)
    connection.execute(seats.delete().where(seats.c.player_key == guest.key, is_shared))
    connection.execute(seats.update().where(seats.c.player_key == guest.key).values(player_key=heir.key))
    place = func.row_number().over(order_by=(heirs.c.finished_at, heirs.c.number)).label("place")
    ordered = select(heirs.c.match_id, heirs.c.seat, place).where(heirs.c.player_key == heir.key, heirs.c.number > 0)
    new = ordered.subquery()
    same_seat = seats.c.match_id == new.c.match_id, seats.c.seat == new.c.seat
    connection.execute(seats.update().where(*same_seat).values(number=new.c.place))


def _hand_over(connection: Connection, column: Column[Any], guest: Account, heir: Account) -> None:
    """For a column of a primary key. Where the heir has such a row already, theirs is kept."""
    table, heirs = column.table, column.table.alias()
    same = [heirs.c[other.name] == other for other in table.primary_key if other is not column]
    is_there = exists().where(heirs.c[column.name] == heir.key, *same)
    connection.execute(table.delete().where(column == guest.key, is_there))
    connection.execute(table.update().where(column == guest.key).values({column: heir.key}))
