"""Entering a finished match in its players' histories and ratings, and taking it back. Each is one transaction."""

from collections.abc import Mapping

from sqlalchemy import Connection, select

from cardtable.service.database.schema import matches, meetings, plays, seats, upsert
from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.matches.seating import is_rated
from cardtable.service.players import accounts, archive, fair_play, leaderboards, tournaments
from cardtable.service.players.accounts import Account, is_bound_to
from cardtable.service.players.fair_play import Meetings, Outcome, Settlement, Sitter
from cardtable.service.players.ratings import Gain, skill_in
from cardtable.service.players.stored_pb2 import Skill
from cardtable.v1.match_pb2 import MatchSummary, Record
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_RESIGNED


def lock_players(connection: Connection, live: LiveMatch) -> dict[int, Account]:
    """By seat. A guest who has been linked since is stood in for by their heir, and a deleted player is left out."""
    bound = {stored.state.seat: stored.player for stored in live.snapshot.seats if stored.player.key}
    known = accounts.lock(connection, [player.key for player in bound.values()])
    seated = {seat: known[player.key] for seat, player in bound.items() if is_bound_to(known[player.key], player)}
    for seat, player in bound.items():
        heir = known[player.key].heir
        if heir and heir not in known and (known := known | accounts.lock(connection, [heir]))[heir].id:
            seated[seat] = known[heir]
    return seated


def enter(
    connection: Connection,
    live: LiveMatch,
    seated: Mapping[int, Account],
    summary: MatchSummary,
    record: Record,
    now: int,
) -> None:
    """The match must be in the archive. A seat that is in its player's history has been counted."""
    settings, counted, skills = live.snapshot.settings, archive.seats_in_histories(connection, live.id), []
    outcome = _outcome_of(live, record) if is_rated(settings) and live.is_dealt else None
    is_a_walkover = len(_left_early(record)) == len(live.match.totals) - 1
    for seat, account in seated.items():
        if seat in counted:
            continue
        columns: dict[str, float | None] = {}
        if outcome and (settlement := _settle(connection, outcome, seat, account, settings.pool, now)):
            was = skill_in(account, settings.pool, now)
            skills.append((account, settings.pool, moved := settlement.applied_to(was)))
            columns = {
                "rating_change": round(moved.rating) - round(was.rating),  # as the rounded rating shows it
                "rating": round(moved.rating),
                "gain": settlement.gain.rating,
                "precision_gain": settlement.gain.precision,
            }
        elif is_rated(settings):
            columns = {"rating_change": 0}
        if settings.pool and live.phase is Phase.ABORTED and live.seating.controls[seat] == CONTROL_RESIGNED:
            no_shows = fair_play.no_shows_with_one_more(account, now)
            accounts.change(connection, account, no_shows=no_shows, no_show_at=now)
        if is_a_walkover and seat in summary.result.winners:
            columns["won"] = None
        archive.add_to_history(connection, account, summary, seat, now, **columns)
    leaderboards.set_skills(connection, skills, now)
    accounts.unlist(connection, [account.key for account in seated.values()], [live.id])
    if settings.HasField("board"):
        tournaments.finish_play(connection, live, summary.finished_at.ToMilliseconds())


def void(connection: Connection, match_id: str, now: int) -> MatchSummary | None:
    """None if the archive lacks the match."""
    own = seats.c.match_id == match_id
    known: dict[str, Account] = {}
    while unlocked := set(connection.scalars(select(seats.c.player_key).where(own))) - known.keys():
        known |= accounts.lock(connection, unlocked)  # meanwhile a guest may have been linked
    stored = connection.scalar(select(matches.c.summary).where(matches.c.id == match_id).with_for_update())
    if stored is None:
        return None
    if not (summary := MatchSummary.FromString(stored)).voided:
        skills = []
        for row in connection.execute(select(seats).where(own, seats.c.gain.is_not(None))).all():
            later = seats.c.player_key == row.player_key, seats.c.number > row.number, seats.c.pool == row.pool
            connection.execute(seats.update().where(*later).values(rating=seats.c.rating - row.rating_change))
            if skill := (account := known[row.player_key]).skills.get(row.pool):
                restored = Gain(row.gain, row.precision_gain or 0, 1, bool(row.won)).added_to(skill, -1)
                skills.append((account, row.pool, restored if restored.matches else None))
        leaderboards.set_skills(connection, skills, now)
        taken_back = {"won": None, "rating": None, "gain": None, "rating_change": 0 if summary.rated else None}
        connection.execute(seats.update().where(own).values(taken_back))
        connection.execute(plays.update().where(plays.c.match_id == match_id).values(score=None))
        summary.voided = True
        marked = {"summary": summary.SerializeToString(), "export_number": None}
        connection.execute(matches.update().where(matches.c.id == match_id).values(marked))
    return archive.summary_of(connection, match_id)


def _outcome_of(live: LiveMatch, record: Record) -> Outcome:
    result, sides = live.match.result, len(live.match.totals)
    assert result
    sitters = []
    for stored in live.snapshot.seats:
        skill = Skill(rating=stored.rating, deviation=stored.deviation, opponents=stored.opponents)
        is_bot, left = stored.state.control == CONTROL_BOT, stored.state.control == CONTROL_RESIGNED
        name = stored.state.bot.name if is_bot else stored.player.key
        sitters.append(Sitter(name, skill, is_bot, left, stored.in_party))
    still_in = set(range(sides)) - {gone.side for gone in result.exits}
    first = {winner % sides for winner in result.winners} or still_in
    return Outcome(sitters, sides, first, not result.winners, _left_early(record))


def _left_early(record: Record) -> set[int]:
    return {each.side for each in record.concessions if each.after_moves < fair_play.MOVES_IN_A_REAL_MATCH}


def _settle(
    connection: Connection, outcome: Outcome, seat: int, account: Account, pool: str, now: int
) -> Settlement | None:
    names = [fair_play.NEWCOMERS, *(sitter.name for sitter in outcome.sitters)]
    own = meetings.c.player_key == account.key, meetings.c.pool == pool, meetings.c.opponent.in_(names)
    known = {row.opponent: Meetings(row.times, row.since) for row in connection.execute(select(meetings).where(*own))}
    settlement = fair_play.settle(outcome, seat, known, now)
    if settlement and settlement.meetings:
        rows = [
            {"player_key": account.key, "pool": pool, "opponent": name, **each._asdict()}
            for name, each in settlement.meetings.items()
        ]
        connection.execute(upsert(connection.dialect.name, meetings, "times", "since"), rows)
    return settlement
