"""ForkMatch: a new match that has the first moves of another."""

from dataclasses import replace
from functools import partial

from cardtable.engine import Move
from cardtable.service.access import Access, Caller
from cardtable.service.chores import Chores
from cardtable.service.matches import tokens
from cardtable.service.matches.draft import Draft
from cardtable.service.matches.founder import Founder, digest_of, first_version, require_same_request, tokens_for
from cardtable.service.matches.history import SECONDS_FOR_A_STEP
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.records import RecordCalls, Source
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.stored_pb2 import Settings, Snapshot
from cardtable.service.matches.views import state_for
from cardtable.service.players.identities import named
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.event_pb2 import MOVED_BY_HUMAN, MovedBy
from cardtable.v1.match_pb2 import STATUS_PLAYING, Record
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, Bot, Seat
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.records import acts, check_record, decisions, first_deal

_SECONDS_FOR_A_MOVE = 6 * SECONDS_FOR_A_STEP


class ForkCalls:
    def __init__(
        self,
        repository: Repository,
        records: RecordCalls,
        founder: Founder,
        access: Access,
        chores: Chores,
        default_ttl: int,
    ) -> None:
        self._repository, self._store, self._records, self._founder = repository, repository.store, records, founder
        self._access, self._chores, self._default_ttl = access, chores, default_ttl

    async def fork_match(self, request: api.ForkMatchRequest, caller: Caller) -> api.ForkMatchResponse:
        secret = tokens.read_request_id(request.request_id)
        source = await self._source(request, caller)
        seats, digest = list(request.seats) or _usual_seats(source), digest_of(secret, request, caller)
        if len(seats) != len(source.record.seats) or any(seat.open for seat in seats):
            raise ServiceError("BAD_REQUEST", f"this fork needs {len(source.record.seats)} seats, none of them open")
        if (live := await self._repository.find(tokens.new_match_id(secret))) is None:
            self._access.charge_match(caller)
            record, after_moves = await self._reach(source, request, caller)
            snapshot = Snapshot(settings=self._settings(source), request=digest, stacked=True)
            sides = len(first_deal(record).totals)
            sitter = _as_player_of_seat(caller, source)
            match_id = (await self._founder.seat(snapshot, secret, seats, sides, sitter, source.seat)).match_id
            build = partial(_build, match_id, snapshot, record, after_moves, self._store.now())
            live, earlier = await self._chores.run(caller.party, after_moves * _SECONDS_FOR_A_MOVE, build)
            live = await self._founder.found(live, earlier=earlier)
        require_same_request(live, digest)
        made = tokens_for(secret, [CONTROL_BOT if seat.HasField("bot") else CONTROL_HUMAN for seat in seats])
        made.state.CopyFrom(state_for(live, None, self._store.now()))
        return api.ForkMatchResponse.FromString(made.SerializeToString())

    async def _source(self, request: api.ForkMatchRequest, caller: Caller) -> Source:
        if request.HasField("record"):
            self._access.require_to_create(caller)
            seconds = len(request.record.moves) * SECONDS_FOR_A_STEP
            await self._chores.run(caller.party, seconds, partial(check_record, request.record, None))
            return Source(request.record)
        if not request.match_id:
            raise ServiceError("BAD_REQUEST", "send a match_id or a record")
        source = await self._records.open(request.match_id, caller)
        may_create = caller.player or "create" in caller.scopes
        if source.live and source.live.snapshot.settings.disable_rematch and not may_create:
            raise ServiceError("REMATCH_DISABLED", "this match was created with rematches disabled, and so forks too")
        if source.seat is None:
            self._access.require_to_create(caller)
        return source

    async def _reach(self, source: Source, request: api.ForkMatchRequest, caller: Caller) -> tuple[Record, int]:
        """The record to fork from, which has the deal in play only if the fork is in it, and how many moves to keep."""
        record, live = source.record, source.live
        in_play = live if live and live.status == STATUS_PLAYING else None
        barred = in_play and _why_not_the_deal_in_play(in_play, source.seat, caller)
        whole = record
        if in_play and not barred:
            whole = await self._repository.record(in_play, caller.party, with_deal_in_play=True)
        if request.HasField("after_moves"):
            after_moves = required_number(request, "after_moves")
        elif barred:
            raise barred
        else:
            seconds = len(whole.moves) * 3 * SECONDS_FOR_A_STEP
            after_moves = await self._chores.run(caller.party, seconds, partial(_last_choice, whole, source.seat))
        if after_moves > len(whole.moves):
            raise barred or ServiceError("BAD_REQUEST", f"after_moves is {after_moves}, of {len(whole.moves)} moves")
        if whole is record or after_moves < len(record.moves):
            return record, after_moves

        async def mark_stacked(live: LiveMatch) -> LiveMatch | None:
            if barred := _why_not_the_deal_in_play(live, source.seat, caller):
                raise barred
            draft = Draft(live)
            draft.edit().stacked = True
            return None if live.snapshot.stacked else draft.finish(self._store.now())

        await self._repository.change(request.match_id, mark_stacked)
        return whole, after_moves

    def _settings(self, source: Source) -> Settings:
        """It is for practice, so it has no clock, labels or rating."""
        if source.live is None:
            return Settings(ttl=self._default_ttl)
        old = source.live.snapshot.settings
        return Settings(
            ttl=old.ttl,
            bot_delay=source.live.seating.bot_delay,
            bot_seed=old.bot_seed if old.HasField("bot_seed") else None,
        )


def _why_not_the_deal_in_play(live: LiveMatch, seat: int | None, caller: Caller) -> ServiceError | None:
    settings = live.snapshot.settings
    people = [place for place, control in enumerate(live.seating.controls) if control != CONTROL_BOT]
    if settings.pool or people != [seat]:
        return ServiceError("DEAL_IN_PLAY", "only the sole human of an unrated match can fork the deal in play")
    if settings.disable_hints and "analyse" not in caller.scopes:
        return ServiceError("HINTS_DISABLED", "this match has hints disabled, and a fork would show the deal in play")
    return None


def _as_player_of_seat(caller: Caller, source: Source) -> Caller:
    """A bound seat's own token stands for its player, whose name may be only in seats that are bound to them."""
    if caller.player or source.seat is None or not (own := source.record.seats[source.seat]).verified:
        return caller
    return replace(caller, player=named(own.player_id))


def _usual_seats(source: Source) -> list[Seat]:
    if source.seat is None:
        raise ServiceError("BAD_REQUEST", "seats are required, since the caller has none in the source")
    seats = [
        Seat(name=state.name, bot=state.bot) if state.control == CONTROL_BOT else Seat(bot=Bot())
        for state in source.record.seats
    ]
    seats[source.seat] = Seat(name=source.record.seats[source.seat].name)
    return seats


def _last_choice(record: Record, seat: int | None) -> int:
    if seat is None:
        raise ServiceError("BAD_REQUEST", "after_moves is required, since the caller has no seat in the source")
    own = [each.number for each in decisions(record, seat) if record.moves[each.number].by == MOVED_BY_HUMAN]
    if not own:
        raise ServiceError("BAD_REQUEST", "there is nothing to undo: this seat has not yet chosen a move")
    return own[-1]


def _build(
    match_id: str, snapshot: Snapshot, record: Record, after_moves: int, now: int
) -> tuple[LiveMatch, list[bytes]]:
    """The fork, and its log up to its last entry. It is made as any match is, so its own record is whole."""
    live, earlier = first_version(match_id, snapshot, first_deal(record), now), []
    for number, match, act in acts(record):
        if number == after_moves:
            break
        draft = Draft(live)
        if not isinstance(act, Move):
            draft.change.conceded = act.side
        elif match.to_move is not None:
            by = record.moves[number].by
            draft.move(match.to_move, act, by if by and by in MovedBy.values() else MOVED_BY_HUMAN)
        earlier.append(live.recent[-1].entry)
        live = draft.finish(now)
    if live.status != STATUS_PLAYING:
        raise ServiceError("MATCH_OVER", f"the match is over after {after_moves} moves: fork it at an earlier one")
    live.snapshot.absent_seats = 0
    return live, earlier
