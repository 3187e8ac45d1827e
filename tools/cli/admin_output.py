"""Players, matches and reports as `cardtable admin` shows them. Times are in UTC."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from cardtable.engine import Move
from cardtable.engine.games import name_at_any_length
from cardtable.tools.cli.terminal.text import match_length
from cardtable.v1.event_pb2 import (
    ENDING_ABORTED,
    EXIT_CAUSE_TIMED_OUT,
    MOVED_BY_HUMAN,
    Ending,
    ExitCause,
    MovedBy,
    Result,
)
from cardtable.v1.match_pb2 import MatchSummary, Record, Status
from cardtable.v1.player_service_pb2 import Ban, Player, Report
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, CONTROL_RESIGNED, Control, SeatState
from cardtable.wire.positions import read_rules
from cardtable.wire.records import acts, rules_of_record


def ban_end(until: datetime | None) -> str:
    return f"until {until:%Y-%m-%d %H:%M:%S} UTC" if until else "for good"


def ban_words(ban: Ban) -> str:
    return f"{ban_end(ban.ends_at.ToDatetime() if ban.HasField('ends_at') else None)}: {ban.reason}"


def name_card(player: Player) -> str:
    return f"{player.id}  #{player.tag}  {player.name}".rstrip()


def player_lines(player: Player) -> list[str]:
    lines = [name_card(player)]
    if player.HasField("ban"):
        lines.append(f"  banned {ban_words(player.ban)}")
    for each in player.ratings:
        figure = f"{each.rating} ± {each.deviation}{', provisional' if each.provisional else ''}"
        lines.append(f"  {each.pool}: {figure}, won {each.wins} of {each.matches}")
    return lines


def report_lines(report: Report, describe: Callable[[str], str]) -> list[str]:
    """`describe` is given a player's id."""
    heading = _time(report.made_at) + (f"  in match {report.match_id}" if report.match_id else "")
    people = f"  about {describe(report.player_id)}", f"  by    {describe(report.reporter_id)}"
    return [heading, *people, f"  {report.reason}"]


def summary_lines(match: MatchSummary) -> list[str]:
    rules, is_over = read_rules(match.rules), match.HasField("result")
    board = match.board.number and f"board {match.board.number} of {match.board.tournament_id}"
    kind = match.pool or board or name_at_any_length(rules)
    standing = _ending(match.result) if is_over else _word(Status, match.status)
    when = _time(match.finished_at if is_over else match.created_at)
    lines = [f"{match.match_id}  {when}  {kind}, {standing}{', voided' if match.voided else ''}"]
    for seat in match.seats:
        points = f", {match.totals[seat.side]} points" if match.totals else ""
        change = f", rating {match.rating_changes[seat.seat]:+}" if seat.seat in match.rating_changes else ""
        lines.append(f"  {_seat(seat, match.result)}{points}{change}")
    return lines


def record_lines(record: Record) -> Iterator[str]:
    rules = rules_of_record(record)
    ending = _ending(record.result) if record.HasField("result") else "in play, so only its finished deals are shown"
    yield f"{record.match_id}  {name_at_any_length(rules)} {match_length(rules)}, {ending}"
    yield from (f"  {_seat(seat, record.result)}" for seat in record.seats)
    deal, last, match = 0, None, None
    for number, match, act in acts(record):
        if match.deal_number != deal:
            deal = match.deal_number
            yield f"Deal {deal}, from totals of {', '.join(map(str, match.totals))}"
            yield from (f"  seat {seat} holds {' '.join(match.position(seat).hand)}" for seat in range(match.players))
        if not isinstance(act, Move):
            causes = (_word(ExitCause, gone.cause) for gone in record.result.exits if gone.side == act.side)
            yield f"  side {act.side} {next(causes, 'conceded')}"
            continue
        move = record.moves[number]
        made_at = move.made_at.ToMilliseconds()
        when = _time(move.made_at) if made_at else "no time kept"
        taken = f"{(made_at - last) / 1000:.1f} s" if made_at and last else ""
        by = "" if move.by == MOVED_BY_HUMAN else f"  ({_word(MovedBy, move.by)})"
        yield f"  {number + 1:>4}  {when}  {taken:>8}  seat {move.seat}  {move.notation}{by}"
        last = made_at
    if match and match.result:
        yield f"It ended with totals of {', '.join(map(str, match.totals))}"


def _seat(seat: SeatState, result: Result) -> str:
    if seat.control == CONTROL_BOT:
        who = f"the bot {seat.bot.name}"
    else:
        who = f"{seat.player_id}  #{seat.tag}  {seat.name}" if seat.verified else f"no player  {seat.name}"
    notes = [] if seat.control in (CONTROL_HUMAN, CONTROL_BOT) else [_word(Control, seat.control)]
    if any((gone.side, gone.cause) == (seat.side, EXIT_CAUSE_TIMED_OUT) for gone in result.exits) and notes:
        notes = ["timed out"]
    if seat.seat in result.winners and seat.control != CONTROL_RESIGNED:
        notes.append("won")
    return ", ".join([f"seat {seat.seat}: {who.rstrip()}", *notes])


def _ending(result: Result) -> str:
    return "aborted" if result.reason == ENDING_ABORTED else f"finished ({_word(Ending, result.reason)})"


def _word(kind: Any, value: int) -> str:
    """`EXIT_CAUSE_TIMED_OUT` gives `timed out`."""
    prefix = kind.Name(0).removesuffix("UNSPECIFIED")
    return str(kind.Name(value)).removeprefix(prefix).lower().replace("_", " ")


def _time(time: Timestamp) -> str:
    return f"{time.ToDatetime():%Y-%m-%d %H:%M:%S}"
