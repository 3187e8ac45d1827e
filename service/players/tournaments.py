"""Storing tournaments, and each player's tries at their boards. Each query runs in its caller's transaction."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select, true, union

from cardtable.ai.edition import edition
from cardtable.service.callers.resends import reused
from cardtable.service.database.schema import pars, plays, tournaments, upsert
from cardtable.service.matches.match import LiveMatch
from cardtable.service.players import accounts
from cardtable.service.players.boards import Boards, score_of, seat_at
from cardtable.v1.seat_pb2 import CONTROL_RESIGNED
from cardtable.v1.tournament_service_pb2 import Tournament
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_TOURNAMENTS


def add(connection: Connection, boards: Boards, code: str, now: int) -> Boards:
    """Gives the new one, or the one that the same request made. With no code, `code` stands for that request."""
    tournament, creator = boards.tournament, boards.creator_key
    accounts.lock(connection, [creator])
    row = {
        "id": tournament.id,
        "description": tournament.SerializeToString(),
        "secret": boards.secret,
        "code": code,
        "creator_key": creator,
        "listed": tournament.open_to_all and not tournament.daily,
        "closes_at": tournament.closes_at.ToMilliseconds(),
    }
    connection.execute(upsert(connection.dialect.name, tournaments), row)
    running = select(func.count()).where(tournaments.c.creator_key == creator, tournaments.c.closes_at > now)
    if creator and connection.execute(running).scalar_one() > MAX_TOURNAMENTS:
        raise ServiceError("OVER_LIMIT", f"a player may have made {MAX_TOURNAMENTS} tournaments that have yet to close")
    if made := _first(connection, (tournaments.c.id == tournament.id) & (tournaments.c.code == code)):
        return made
    raise reused("was used for a different request, or by another caller")


def find(connection: Connection, tournament_id: str) -> Boards | None:
    return _first(connection, tournaments.c.id == tournament_id)


def find_by_code(connection: Connection, code: str) -> Boards | None:
    return _first(connection, tournaments.c.code == code)


def page(connection: Connection, key: str, start: int, limit: int, now: int, *, closed: bool) -> list[Tournament]:
    """Those that the player has made or played in. Of those still to close, it has the listed ones but no daily."""
    closes_at = tournaments.c.closes_at
    in_time = closes_at <= now if closed else closes_at > now
    ids = [select(plays.c.tournament_id).where(plays.c.player_key == key)]
    if key:
        ids.append(select(tournaments.c.id).where(tournaments.c.creator_key == key, in_time))
    if not closed:
        ids.append(select(tournaments.c.id).where(tournaments.c.listed == true(), in_time))
    found = select(tournaments.c.description).where(tournaments.c.id.in_(union(*ids)), in_time)
    if not closed:
        found = found.where(~tournaments.c.id.startswith("daily-"))
    ordered = found.order_by(closes_at.desc() if closed else closes_at, tournaments.c.id)
    return list(map(Tournament.FromString, connection.scalars(ordered.offset(start).limit(limit))))


def plays_of(connection: Connection, key: str, ids: Sequence[str]) -> Sequence[Row[Any]]:
    own = select(plays).where(plays.c.player_key == key, plays.c.tournament_id.in_(ids))
    return connection.execute(own.order_by(plays.c.board)).all()


def add_progress(connection: Connection, key: str, listed: Sequence[Tournament]) -> None:
    by_id = {tournament.id: tournament for tournament in listed}
    for play in plays_of(connection, key, list(by_id)):
        by_id[play.tournament_id].match_ids.append(play.match_id)
        by_id[play.tournament_id].boards_finished += play.finished


def begin_play(connection: Connection, live: LiveMatch, key: str) -> None:
    """Once the match is in the store. So one that has a row and is not there has gone, and is never dealt again."""
    play = {"player_key": key, "match_id": live.id, "began_at": live.snapshot.created_at, "finished": False}
    connection.execute(upsert(connection.dialect.name, plays), _board_row(live) | play)


def finish_play(connection: Connection, live: LiveMatch, finished_at: int) -> None:
    board = live.snapshot.settings.board
    stored = live.snapshot.seats[seat_at(board.number, live.match.players)]
    is_begun = connection.scalar(select(plays.c.board).where(plays.c.match_id == live.id))
    if not is_begun and stored.player.key and find(connection, board.tournament_id):  # its instance died just then
        begin_play(connection, live, stored.player.key)
    counts = stored.state.control != CONTROL_RESIGNED and finished_at <= board.closes_at.ToMilliseconds()
    result = {
        "finished": True,
        "score": score_of(live.match, board.number) if counts else None,
        "edition": "+".join(sorted(live.snapshot.editions)),
    }
    finishing = connection.execute(plays.update().where(plays.c.match_id == live.id, ~plays.c.finished).values(result))
    if counts and finishing.rowcount:
        connection.execute(upsert(connection.dialect.name, pars), _board_row(live))


def par_to_play(connection: Connection) -> tuple[Boards, int] | None:
    """A board that this edition's `expert` has yet to play. It is any of them, so that instances share the work."""
    unplayed = select(pars).where(pars.c.edition == edition(), pars.c.score.is_(None))
    row = connection.execute(unplayed.order_by(func.random()).limit(1)).first()
    boards = find(connection, row.tournament_id) if row else None
    return (boards, row.board) if row and boards else None


def set_par(connection: Connection, tournament_id: str, board: int, score: int) -> None:
    own = pars.c.tournament_id == tournament_id, pars.c.board == board, pars.c.edition == edition()
    connection.execute(pars.update().where(*own).values(score=score))


def _board_row(live: LiveMatch) -> dict[str, object]:
    board = live.snapshot.settings.board
    return {"tournament_id": board.tournament_id, "board": board.number, "edition": edition()}


def _first(connection: Connection, condition: ColumnElement[bool]) -> Boards | None:
    row = connection.execute(select(tournaments).where(condition)).first()
    return Boards(Tournament.FromString(row.description), row.secret, row.creator_key) if row else None
