"""ForkMatch: a new match that has the first moves of another."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from cardtable.engine import Move
from cardtable.service.access import Access, Caller
from cardtable.service.chores import Chores, Steps
from cardtable.service.matches import roles, tokens, undo
from cardtable.service.matches.draft import Draft
from cardtable.service.matches.founder import Founder, first_version
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.members import as_player_of
from cardtable.service.matches.records import RecordCalls, Source
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.resends import Request, Resends
from cardtable.service.matches.stored_pb2 import Settings, Snapshot
from cardtable.service.stores.base import partition_of
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.event_pb2 import MOVED_BY_HUMAN, MovedBy
from cardtable.v1.match_pb2 import STATUS_PLAYING, Record
from cardtable.v1.seat_pb2 import CONTROL_BOT, Bot, Seat
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.records import acts, decisions, first_deal, rules_of_record

_SECONDS_FOR_A_FORK = 0.005


class _Fork(NamedTuple):
    """One that has been asked for."""

    id: str
    source: Source
    seats: Sequence[Seat]
    sent: Request
    caller: Caller


class ForkCalls:
    def __init__(
        self,
        repository: Repository,
        records: RecordCalls,
        founder: Founder,
        resends: Resends,
        access: Access,
        chores: Chores,
        default_ttl: int,
    ) -> None:
        self._repository, self._store, self._records, self._founder = repository, repository.store, records, founder
        self._resends, self._access, self._chores, self._default_ttl = resends, access, chores, default_ttl

    async def fork_match(self, request: api.ForkMatchRequest, caller: Caller) -> api.ForkMatchResponse:
        source = await self._source(request, caller)
        seats, players = list(request.seats) or _usual_seats(source), len(source.seats)
        if len(seats) != players or any(seat.open for seat in seats):
            raise ServiceError("BAD_REQUEST", f"this fork needs {players} seats, none of them open")
        sent, is_undo = await self._resends.read(request, caller), not request.HasField("after_moves")
        # A fork is kept beside its source, so that for an undo the store itself can copy the log.
        beside = request.match_id
        match_id = tokens.match_id_beside(sent.secret, beside) if beside else tokens.new_match_id(sent.secret)
        if (live := await self._repository.find(match_id)) is None:
            self._access.charge_match(sitter := as_player_of(source.seat, source.seats, caller))
            # Each fork has new tokens. With no player, it is their partition that marks a run of forks as one's.
            asker = sitter.player.key if sitter.player else str(partition_of(match_id))
            await self._chores.pace(caller.party, asker, _SECONDS_FOR_A_FORK)
            fork = _Fork(match_id, source, seats, sent, caller)
            live = await (self._undo(fork) if is_undo else self._replay(fork, required_number(request, "after_moves")))
        return api.ForkMatchResponse.FromString(self._founder.reply(live, sent, seats).SerializeToString())

    async def _source(self, request: api.ForkMatchRequest, caller: Caller) -> Source:
        if request.HasField("record"):
            self._access.require_to_create(caller)
            await self._records.checked_record(source := Source(request.record), None, caller)
            return source
        if not request.match_id:
            raise ServiceError("BAD_REQUEST", "send a match_id or a record")
        source = await self._records.open(request.match_id, caller)
        may_create = caller.player or "create" in caller.scopes
        if isinstance(source.match, LiveMatch) and source.match.snapshot.settings.disable_rematch and not may_create:
            raise ServiceError("REMATCH_DISABLED", "this match was created with rematches disabled, and so forks too")
        if source.seat is None:
            self._access.require_to_create(caller)
        return source

    async def _undo(self, fork: _Fork) -> LiveMatch:
        (source, seat), caller = fork.source, fork.caller
        in_play = _in_play(fork.source)
        if in_play and (barred := _why_not_the_deal_in_play(in_play, seat, caller)):
            raise barred
        if seat is None:
            raise ServiceError("BAD_REQUEST", "after_moves is required, since the caller has no seat in the source")
        if isinstance(source, Record) or _people_in(source) != [seat]:  # there is no log, or it tells of others
            record = await self._records.record_of(fork.source, caller)
            after_moves = await self._chores.run_in_slices(caller.party, caller.token, _last_choice(record, seat))
            return await self._replay(fork, after_moves)
        rewound = await undo.before_last_choice(self._repository, self._chores, source, seat, caller)
        snapshot = await self._seated(fork, len(source.match.totals))
        if in_play:
            await self._mark_stacked(in_play, fork)
        live = await self._founder.found(undo.resume(fork.id, snapshot, source, rewound), caller, log_of=source.id)
        if in_play and not (in_play.seating.turn_timeout or in_play.seating.clocked):  # or it will end by itself
            await self._mark_undone(in_play)
        return live

    async def _replay(self, fork: _Fork, after_moves: int) -> LiveMatch:
        record, caller = await self._record_reaching(after_moves, fork), fork.caller
        snapshot = await self._seated(fork, rules_of_record(record).sides(len(record.seats)))
        building = _build(fork.id, snapshot, record, after_moves)
        live, earlier = await self._chores.run_in_slices(caller.party, caller.token, building)
        return await self._founder.found(live, caller, earlier=earlier)

    async def _record_reaching(self, after_moves: int, fork: _Fork) -> Record:
        """It has the deal in play only if the fork is in that deal."""
        record, in_play = await self._records.record_of(fork.source, fork.caller), _in_play(fork.source)
        barred = in_play and _why_not_the_deal_in_play(in_play, fork.source.seat, fork.caller)
        if in_play and not barred and after_moves >= len(record.moves):
            record = await self._repository.record(in_play, fork.caller, with_deal_in_play=True)
            if after_moves <= len(record.moves):
                await self._mark_stacked(in_play, fork)
        if after_moves > len(record.moves):
            raise barred or ServiceError("BAD_REQUEST", f"after_moves is {after_moves}, of {len(record.moves)} moves")
        return record

    async def _seated(self, fork: _Fork, sides: int) -> Snapshot:
        snapshot = Snapshot(settings=self._settings(fork.source), stacked=True, created_at=self._store.now())
        # A player's name may be only in seats that are bound to them.
        sitter = as_player_of(fork.source.seat, fork.source.seats, fork.caller)
        await self._founder.seat(snapshot, fork.id, fork.sent, fork.seats, sides, sitter, fork.source.seat)
        return snapshot

    async def _mark_stacked(self, source: LiveMatch, fork: _Fork) -> None:
        async def decide(live: LiveMatch) -> LiveMatch | None:
            if barred := _why_not_the_deal_in_play(live, fork.source.seat, fork.caller):
                raise barred
            draft = Draft(live)
            draft.edit().stacked = True
            return None if live.snapshot.stacked else draft.finish(self._store.now())

        await self._repository.change(source.id, decide)

    async def _mark_undone(self, source: LiveMatch) -> None:
        async def decide(live: LiveMatch) -> LiveMatch | None:
            if live.snapshot.undone or _people_in(live) != _people_in(source):
                return None
            draft = Draft(live)
            draft.edit().undone = True
            return draft.finish(self._store.now())

        with contextlib.suppress(ServiceError):  # the fork is made, and that is what the caller must learn
            await self._repository.change(source.id, decide)

    def _settings(self, source: Source) -> Settings:
        """It is for practice, so it has no clock, labels or rating."""
        if isinstance(source.match, Record):
            return Settings(ttl=self._default_ttl)
        old = source.match.snapshot.settings
        return Settings(
            ttl=old.ttl,
            bot_delay=source.match.seating.bot_delay,
            bot_seed=old.bot_seed if old.HasField("bot_seed") else None,
        )


def _in_play(source: Source) -> LiveMatch | None:
    return source.match if isinstance(source.match, LiveMatch) and source.match.status == STATUS_PLAYING else None


def _people_in(live: LiveMatch) -> list[int]:
    return [seat for seat, control in enumerate(live.seating.controls) if control != CONTROL_BOT]


def _why_not_the_deal_in_play(live: LiveMatch, seat: int | None, caller: Caller) -> ServiceError | None:
    if live.snapshot.settings.pool or _people_in(live) != [seat]:
        return ServiceError("DEAL_IN_PLAY", "only the sole human of an unrated match can fork the deal in play")
    if not roles.may_have_hints(live, caller):
        return ServiceError("HINTS_DISABLED", "this match has hints disabled, and a fork would show the deal in play")
    return None


def _usual_seats(source: Source) -> list[Seat]:
    if source.seat is None:
        raise ServiceError("BAD_REQUEST", "seats are required, since the caller has none in the source")
    seats = [
        Seat(name=state.name, bot=state.bot) if state.control == CONTROL_BOT else Seat(bot=Bot())
        for state in source.seats
    ]
    seats[source.seat] = Seat(name=source.seats[source.seat].name)
    return seats


def _last_choice(record: Record, seat: int) -> Steps[int]:
    last = None
    for decision in decisions(record, seat):
        if record.moves[decision.number].by == MOVED_BY_HUMAN:
            last = decision.number
        yield None
    if last is None:
        raise undo.nothing_to_undo()
    return last


def _build(match_id: str, snapshot: Snapshot, record: Record, after_moves: int) -> Steps[tuple[LiveMatch, list[bytes]]]:
    """The fork, and its log up to its last entry. It is made as any match is, so its own record is whole."""
    live, earlier = first_version(match_id, snapshot, first_deal(record)), []
    for number, match, act in acts(record):
        if number == after_moves:
            break
        draft = Draft(live)
        if not isinstance(act, Move):
            draft.change.conceded = act.side
        elif match.to_move is not None:
            by, made_at = record.moves[number].by, record.moves[number].made_at
            is_in_the_past = 0 < made_at.seconds <= snapshot.created_at // 1000 and 0 <= made_at.nanos < 10**9
            draft.change.moved_at = made_at.ToMilliseconds() if is_in_the_past else 0
            draft.move(match.to_move, act, by if by and by in MovedBy.values() else MOVED_BY_HUMAN)
        earlier.append(live.recent[-1].entry)
        live = draft.finish(snapshot.created_at)
        yield None
    if live.status != STATUS_PLAYING:
        raise ServiceError("MATCH_OVER", f"the match is over after {after_moves} moves: fork it at an earlier one")
    live.snapshot.absent_seats = 0
    return live, earlier
