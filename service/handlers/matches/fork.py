"""ForkMatch: a new match that has the first moves of another."""

import contextlib
from collections.abc import Generator, Sequence
from typing import NamedTuple

from cardtable.engine import Move
from cardtable.service.callers import tokens
from cardtable.service.callers.access import Caller
from cardtable.service.callers.resends import Request
from cardtable.service.handlers import permissions
from cardtable.service.handlers.matches.new_matches import commit_new, fill_seats, reply_with_tokens
from cardtable.service.handlers.matches.records import Source, checked_record, open_source, record_of
from cardtable.service.handlers.parts import Parts
from cardtable.service.matches import undo
from cardtable.service.matches.lifecycle import Conceded, Flagged, MoveMade, advance, first_version
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.stored_pb2 import Settings, Snapshot
from cardtable.service.stores.base import partition_of
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.event_pb2 import MOVED_BY_HUMAN, MovedBy
from cardtable.v1.match_pb2 import STATUS_PLAYING, Record, RecordedMove
from cardtable.v1.seat_pb2 import CONTROL_BOT, Bot, Seat
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.names import read_name
from cardtable.wire.records import acts, decisions, first_deal, rules_of_record


class _Fork(NamedTuple):
    """One that has been asked for."""

    id: str
    source: Source
    seats: Sequence[Seat]
    sent: Request
    caller: Caller


async def fork_match(parts: Parts, request: api.ForkMatchRequest, caller: Caller) -> api.ForkMatchResponse:
    if request.within_deal and request.HasField("after_moves"):
        raise ServiceError("BAD_REQUEST", "within_deal is for an undo, which has no after_moves")
    source = await _source(parts, request, caller)
    seats, players = list(request.seats) or _usual_seats(source), len(source.match.seats)
    if len(seats) != players or any(seat.open or seat.HasField("invited_player_id") for seat in seats):
        raise ServiceError("BAD_REQUEST", f"this fork needs {players} seats, none of them open or a challenge")
    sent, is_undo = await parts.resends.read(request, caller), not request.HasField("after_moves")
    # A fork is kept beside its source, so that for an undo the store itself can copy the log.
    beside = request.match_id
    match_id = tokens.match_id_beside(sent.secret, beside) if beside else tokens.new_match_id(sent.secret)
    if (live := await parts.repository.find(match_id)) is None:
        parts.access.charge_match(sitter := permissions.as_player_of(source.seat, source.match.seats, caller))
        # Each fork has new tokens. With no player, it is their partition that marks a run of forks as one's.
        asker = sitter.player.key if sitter.player else str(partition_of(match_id))
        await parts.offloader.pace_fork(caller.tenant, asker)
        fork = _Fork(match_id, source, seats, sent, caller)
        if is_undo:
            live = await _undo(parts, fork, within_deal=request.within_deal)
        else:
            live = await _replay(parts, fork, required_number(request, "after_moves"))
    return api.ForkMatchResponse.FromString(reply_with_tokens(live, sent, seats, parts.store.now()).SerializeToString())


async def _source(parts: Parts, request: api.ForkMatchRequest, caller: Caller) -> Source:
    if request.HasField("record"):
        parts.access.require_to_create(caller)
        await checked_record(parts, source := Source(request.record), None, caller)
        return source
    if not request.match_id:
        raise ServiceError("BAD_REQUEST", "send a match_id or a record")
    source = await open_source(parts, request.match_id, caller)
    board = source.match.board if isinstance(source.match, Record) else source.match.snapshot.settings.board
    if board.closes_at.ToMilliseconds() >= parts.store.now():  # a fork's tokens could show it to anyone
        raise ServiceError("NOT_PERMITTED", "a board cannot be forked until its tournament has closed")
    may_create = caller.player or "create" in caller.scopes
    if isinstance(source.match, LiveMatch) and source.match.snapshot.settings.disable_rematch and not may_create:
        raise ServiceError("REMATCH_DISABLED", "this match was created with rematches disabled, and so forks too")
    if source.seat is None:
        parts.access.require_to_create(caller)
    return source


async def _undo(parts: Parts, fork: _Fork, *, within_deal: bool) -> LiveMatch:
    (source, seat), caller = fork.source, fork.caller
    in_play = _in_play(fork.source)
    if in_play and (barred := _why_not_the_deal_in_play(in_play, seat, caller)):
        raise barred
    if seat is None:
        raise ServiceError("BAD_REQUEST", "after_moves is required, since the caller has no seat in the source")
    if isinstance(source, Record) or _people_in(source) != [seat]:  # there is no log, or it tells of others
        record = await record_of(parts, fork.source, caller)
        choices = await parts.offloader.collect(caller.tenant, (each.number for each in decisions(record, seat)))
        if not (own := [number for number in choices if record.moves[number].by == MOVED_BY_HUMAN]):
            raise _nothing_to_undo()
        return await _replay(parts, fork, own[-1])
    rewound = await _rewind(parts, source, seat, caller)
    if within_deal and in_play and rewound.match.deal_number < in_play.match.deal_number:
        message = "this seat's last choice was in an earlier deal: to give up the deal in play, leave out within_deal"
        raise ServiceError("EARLIER_DEAL", message)
    snapshot = await _seated(parts, fork, len(source.match.totals))
    if in_play:
        await _mark_stacked(parts, in_play, fork)
    live = await commit_new(parts, undo.resume(fork.id, snapshot, source, rewound), caller, log_of=source.id)
    if in_play and not (in_play.seating.turn_timeout or in_play.seating.clocked):  # or it will end by itself
        await _mark_undone(parts, in_play)
    return live


async def _rewind(parts: Parts, live: LiveMatch, seat: int, caller: Caller) -> undo.Rewound:
    """It looks in the last deal, and then twice as far back each time."""
    deals, looked_at = live.snapshot.deals, 0
    while looked_at < len(deals):
        looked_at = min(max(2 * looked_at, 1), len(deals))
        start = deals[-looked_at]
        looking = undo.before_last_choice(live, start, await parts.repository.read_log(live, start), seat)
        if rewound := await parts.offloader.run_in_slices(caller.tenant, looking):
            return rewound
    raise _nothing_to_undo()


async def _replay(parts: Parts, fork: _Fork, after_moves: int) -> LiveMatch:
    record, caller = await _record_reaching(parts, after_moves, fork), fork.caller
    snapshot = await _seated(parts, fork, rules_of_record(record).sides(len(record.seats)))
    building = _build(fork.id, snapshot, record, after_moves)
    live, earlier = await parts.offloader.run_in_slices(caller.tenant, building)
    return await commit_new(parts, live, caller, earlier=earlier)


async def _record_reaching(parts: Parts, after_moves: int, fork: _Fork) -> Record:
    """It has the deal in play only if the fork is in that deal."""
    record, in_play = await record_of(parts, fork.source, fork.caller), _in_play(fork.source)
    barred = in_play and _why_not_the_deal_in_play(in_play, fork.source.seat, fork.caller)
    if in_play and not barred and after_moves >= len(record.moves):
        record = await record_of(parts, fork.source, fork.caller, with_deal_in_play=True)
        if after_moves <= len(record.moves):
            await _mark_stacked(parts, in_play, fork)
    if after_moves > len(record.moves):
        raise barred or ServiceError("BAD_REQUEST", f"after_moves is {after_moves}, of {len(record.moves)} moves")
    return record


async def _seated(parts: Parts, fork: _Fork, sides: int) -> Snapshot:
    snapshot = Snapshot(settings=_settings(parts, fork.source), stacked=True, created_at=parts.store.now())
    # A player's name may be only in seats that are bound to them.
    sitter = permissions.as_player_of(fork.source.seat, fork.source.match.seats, fork.caller)
    await fill_seats(parts, snapshot, fork.id, fork.sent, fork.seats, sides, sitter, fork.source.seat)
    return snapshot


async def _mark_stacked(parts: Parts, source: LiveMatch, fork: _Fork) -> None:
    async def decide(live: LiveMatch) -> Flagged | None:
        if barred := _why_not_the_deal_in_play(live, fork.source.seat, fork.caller):
            raise barred
        return None if live.snapshot.stacked else Flagged("stacked")

    await parts.referee.change(source.id, decide)


async def _mark_undone(parts: Parts, source: LiveMatch) -> None:
    async def decide(live: LiveMatch) -> Flagged | None:
        return None if live.snapshot.undone or _people_in(live) != _people_in(source) else Flagged("undone")

    with contextlib.suppress(ServiceError):  # the fork is made, and that is what the caller must learn
        await parts.referee.change(source.id, decide)


def _settings(parts: Parts, source: Source) -> Settings:
    """It is for practice, so it has no clock, labels or rating."""
    if isinstance(source.match, Record):
        return Settings(ttl=parts.default_ttl)
    old = source.match.snapshot.settings
    return Settings(
        ttl=parts.default_ttl if old.HasField("board") else old.ttl,
        bot_delay=source.match.seating.bot_delay,
        bot_seed=old.bot_seed if old.HasField("bot_seed") else None,
    )


def _nothing_to_undo() -> ServiceError:
    return ServiceError("BAD_REQUEST", "there is nothing to undo: this seat has not yet chosen a move")


def _in_play(source: Source) -> LiveMatch | None:
    return source.match if isinstance(source.match, LiveMatch) and source.match.status == STATUS_PLAYING else None


def _people_in(live: LiveMatch) -> list[int]:
    return [seat for seat, control in enumerate(live.seating.controls) if control != CONTROL_BOT]


def _why_not_the_deal_in_play(live: LiveMatch, seat: int | None, caller: Caller) -> ServiceError | None:
    if live.snapshot.settings.pool or _people_in(live) != [seat]:
        return ServiceError("DEAL_IN_PLAY", "only the sole human of an unrated match can fork the deal in play")
    if not permissions.may_have_hints(live, caller):
        return ServiceError("HINTS_DISABLED", "this match has hints disabled, and a fork would show the deal in play")
    return None


def _usual_seats(source: Source) -> list[Seat]:
    if source.seat is None:
        raise ServiceError("BAD_REQUEST", "seats are required, since the caller has none in the source")
    seats = [
        Seat(name=_name_if_allowed(state.name), bot=state.bot) if state.control == CONTROL_BOT else Seat(bot=Bot())
        for state in source.match.seats
    ]
    seats[source.seat] = Seat(name=_name_if_allowed(source.match.seats[source.seat].name))
    return seats


def _name_if_allowed(stored: str) -> str:
    """An earlier release may have kept one that is not."""
    try:
        return read_name(stored)
    except ServiceError:
        return ""


def _build(
    match_id: str, snapshot: Snapshot, record: Record, after_moves: int
) -> Generator[None, None, tuple[LiveMatch, list[bytes]]]:
    """The fork, and its log up to its last entry. It is made as any match is, so its own record is whole."""
    live, earlier = first_version(match_id, snapshot, first_deal(record)), []
    for number, _, act in acts(record):
        if number == after_moves:
            break
        trigger = _as_recorded(record.moves[number], act, live) if isinstance(act, Move) else Conceded(act.side)
        earlier.append(live.recent[-1].entry)
        live = advance(live, trigger, snapshot.created_at).after
        yield None
    if live.status != STATUS_PLAYING:
        raise ServiceError("MATCH_OVER", f"the match is over after {after_moves} moves: fork it at an earlier one")
    live.snapshot.absent_seats = 0
    return live, earlier


def _as_recorded(recorded: RecordedMove, move: Move, fork: LiveMatch) -> MoveMade:
    by, made_at = recorded.by if recorded.by and recorded.by in MovedBy.values() else MOVED_BY_HUMAN, recorded.made_at
    is_in_the_past = 0 < made_at.seconds <= fork.snapshot.created_at // 1000 and 0 <= made_at.nanos < 10**9
    return MoveMade(fork.to_move or 0, move, by, made_at.ToMilliseconds() if is_in_the_past else 0)
