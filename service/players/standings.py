"""A tournament's standings, by matchpoints.

Scores are compared only among those who met the same edition of the bots. Each such group's matchpoints are then
scaled to the whole field by Neuberg's formula, as bridge does for a board that was not the same for everyone.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Double, Row, Subquery, case, cast, func, or_, select

from cardtable.service.database.schema import pars, players, plays
from cardtable.service.players import accounts, tournaments
from cardtable.service.players.ratings import name_card
from cardtable.v1.tournament_service_pb2 import BoardSummary, GetStandingsResponse, Standing, Tournament


def read(
    connection: Connection, tournament: Tournament, key: str, start: int, size: int, now: int, *, shows_all: bool
) -> GetStandingsResponse:
    """For the player `key`, who sees only the boards that they have finished unless it `shows_all`."""
    own = {play.board: play.edition for play in tournaments.plays_of(connection, key, [tournament.id]) if play.finished}
    banned = select(players.c.key).where(players.c.ban_set_at > 0, players.c.banned_until > now)
    counted = (plays.c.tournament_id == tournament.id) & plays.c.finished & plays.c.player_key.not_in(banned)
    boards, most = _summaries(connection, tournament.id, counted, own)
    shown = [board for board in boards if shows_all or board.board in own]
    scored = _with_matchpoints(counted)
    rows = _ranked(connection, scored, key, start, size)

    standings, known = {}, accounts.load(connection, [row.player_key for row in rows])
    for row in rows:
        account = known[row.player_key]
        standings[row.player_key] = Standing(
            rank=row.rank,
            player=name_card(account) if account.id and account.since < row.began_at else None,
            matchpoints=row.matchpoints,
            percent=100 * row.matchpoints / most if most else 50,
            boards_finished=row.boards,
        )
    visible = scored.c.player_key.in_(standings), scored.c.board.in_([board.board for board in shown])
    for play in connection.execute(select(scored).where(*visible).order_by(scored.c.board)):
        standings[play.player_key].results.add(board=play.board, score=play.score, matchpoints=play.matchpoints)

    entrants = rows[0].entrants if rows else 0
    reply = GetStandingsResponse(
        tournament=tournament,
        standings=[standings[row.player_key] for row in rows if start < row.place <= start + size],
        next_page_token=str(start + size) if entrants > start + size else "",
        own=standings.get(key),
        entrants=entrants,
        boards=shown,
    )
    tournaments.add_progress(connection, key, [reply.tournament])
    return reply


def _with_matchpoints(counted: ColumnElement[bool]) -> Subquery:
    """Each play that is counted."""
    alike = plays.c["board", "edition", "score"]
    tally = select(*alike, cast(func.count(), Double).label("plays")).where(counted).group_by(*alike).subquery()
    board, group = tally.c.board, (tally.c.board, tally.c.edition)
    with_scores = func.sum(case((tally.c.score.is_(None), 0), else_=tally.c.plays))
    with_none = func.sum(tally.c.plays).over(partition_by=board) - with_scores.over(partition_by=board)
    # Two for each lower score, and one for each equal one, the play's own included.
    in_group = 2 * with_scores.over(partition_by=group, order_by=tally.c.score) - tally.c.plays
    scaled = (
        in_group
        * with_scores.over(partition_by=board)
        / func.nullif(with_scores.over(partition_by=group), 0, type_=Double)
    )
    points = select(tally, (scaled - 1 + 2 * with_none).label("matchpoints")).subquery()
    same = (points.c.board == plays.c.board) & (points.c.edition == plays.c.edition) & (points.c.score == plays.c.score)
    matchpoints = func.coalesce(points.c.matchpoints, 0).label("matchpoints")
    columns = plays.c["player_key", "board", "score", "began_at"]
    return select(*columns, matchpoints).select_from(plays.outerjoin(points, same)).where(counted).subquery()


def _ranked(connection: Connection, scored: Subquery, key: str, start: int, size: int) -> Sequence[Row[Any]]:
    """The page, the player's own row, and the first, which says how many there are even past the last page."""
    total = func.sum(scored.c.matchpoints)
    ranked = (
        select(
            scored.c.player_key,
            total.label("matchpoints"),
            func.count().label("boards"),
            func.max(scored.c.began_at).label("began_at"),
            func.rank().over(order_by=total.desc()).label("rank"),
            func.row_number().over(order_by=(total.desc(), scored.c.player_key)).label("place"),
            func.count().over().label("entrants"),
        )
        .group_by(scored.c.player_key)
        .subquery()
    )
    wanted = or_(ranked.c.place.between(start + 1, start + size), ranked.c.player_key == key, ranked.c.place == 1)
    return connection.execute(select(ranked).where(wanted).order_by(ranked.c.place)).all()


def _summaries(
    connection: Connection, tournament_id: str, counted: ColumnElement[bool], editions: dict[int, str]
) -> tuple[list[BoardSummary], int]:
    """Also gives the most matchpoints to be had. `expert`'s score is against `editions`, by board, if possible."""
    score, boards, most = plays.c.score, {}, 0
    figures = select(plays.c.board, func.count(), func.count(score), func.max(score), cast(func.avg(score), Double))
    for board, finished, scores, best, mean in connection.execute(figures.where(counted).group_by(plays.c.board)):
        boards[board] = BoardSummary(board=board, scores=scores, best_score=best, mean_score=mean)
        most += 2 * (finished - 1)
    for par in connection.execute(select(pars).where(pars.c.tournament_id == tournament_id, pars.c.score.is_not(None))):
        summary = boards.get(par.board)
        if summary and (par.edition == editions.get(par.board) or not summary.HasField("experts_score")):
            summary.experts_score = par.score
    return [boards[board] for board in sorted(boards)], most
