"""GetRecord and ReplayMatch."""

import asyncio
from collections.abc import AsyncGenerator, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from cardtable.engine import DealStarted, Event, Match, Move
from cardtable.service.access import Access, Caller
from cardtable.service.chores import Chores, Steps
from cardtable.service.matches import roles
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.repository import Repository, check_id
from cardtable.service.matches.views import seat_states
from cardtable.service.players import archive
from cardtable.service.players.directory import Directory
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.event_pb2 import MOVED_BY_UNSPECIFIED, MovedBy
from cardtable.v1.match_pb2 import Record
from cardtable.v1.seat_pb2 import SeatState
from cardtable.wire.encoder import message_field, number_field
from cardtable.wire.errors import ServiceError
from cardtable.wire.events import encode_event
from cardtable.wire.positions import encode_position
from cardtable.wire.records import acts, carry_out, checks_of, first_deal

_FRAMES_AT_ONCE = 64


class Source(NamedTuple):
    """A match that a caller may read."""

    match: LiveMatch | Record
    """A record, if the caller gave one or it is all that is left."""
    seat: int | None = None
    """The caller's."""

    @property
    def seats(self) -> Sequence[SeatState]:
        return self.match.seats if isinstance(self.match, Record) else seat_states(self.match)


class RecordCalls:
    def __init__(self, repository: Repository, directory: Directory, access: Access, chores: Chores) -> None:
        self._repository, self._directory = repository, directory
        self._access, self._chores = access, chores

    async def get_record(self, request: api.GetRecordRequest, caller: Caller) -> api.GetRecordResponse:
        return api.GetRecordResponse(record=await self.record_of(await self.open(request.match_id, caller), caller))

    async def replay_match(self, request: api.ReplayMatchRequest, caller: Caller) -> AsyncGenerator[bytes, None]:
        given = request.record if request.HasField("record") else None
        seat = request.seat if request.HasField("seat") else None
        record = await self.checked_record(await self.given_or_named(given, request.match_id, caller), seat, caller)
        frames = _frames(record, seat)
        while batch := await self._chores.run_in_slices(caller.party, caller.token, _next_batch(frames)):
            for frame in batch:
                yield frame
                await asyncio.sleep(0)

    async def given_or_named(self, given: Record | None, match_id: str, caller: Caller) -> Source:
        if given is not None:
            self._access.require(caller, "analyse")
            return Source(given)
        if not match_id:
            raise ServiceError("BAD_REQUEST", "send a match_id or a record")
        return await self.open(match_id, caller)

    async def record_of(self, source: Source, caller: Caller) -> Record:
        return source.match if isinstance(source.match, Record) else await self._repository.record(source.match, caller)

    async def checked_record(self, source: Source, seat: int | None, caller: Caller) -> Record:
        record = await self.record_of(source, caller)
        await self._chores.run_in_slices(caller.party, caller.token, checks_of(record, seat))
        return record

    async def open(self, match_id: str, caller: Caller) -> Source:
        """For its players and an admin, the database's copy stands in for a match that has gone."""
        roles.require_credentials(caller)
        try:
            live = await self._repository.load(match_id)
        except ServiceError as error:
            if error.reason == "MATCH_NOT_FOUND" and (kept := await self._kept(check_id(match_id), caller)):
                return kept
            raise
        seat = roles.identify(live, caller).seat
        await self._repository.renew(live)
        return Source(live, seat)

    async def _kept(self, match_id: str, caller: Caller) -> Source | None:
        database = self._directory.database
        if caller.player:
            await self._directory.sign_in(caller.player)
        elif not roles.is_admin(caller) or database.is_off:
            return None
        found = await database.read(archive.record_of, match_id, caller.player.key if caller.player else "")
        return Source(*found) if found and (found[1] is not None or roles.is_admin(caller)) else None


def _next_batch(frames: Iterator[bytes]) -> Steps[list[bytes]]:
    batch = []
    for frame in islice(frames, _FRAMES_AT_ONCE):
        batch.append(frame)
        yield None
    return batch


def _frames(record: Record, seat: int | None) -> Iterator[bytes]:
    def frame(after_moves: int, match: Match, events: Sequence[Event], by: MovedBy.ValueType) -> bytes:
        pieces = [number_field(api.ReplayMatchResponse.AFTER_MOVES_FIELD_NUMBER, after_moves)]
        if match.deal_number <= len(record.decks):
            position = encode_position(match.position(seat))
            pieces.append(message_field(api.ReplayMatchResponse.POSITION_FIELD_NUMBER, position))
        else:  # the engine has dealt on, from a deck that is not the match's
            events = list(takewhile(lambda event: not isinstance(event, DealStarted), events))
        for event in events:
            encoded = encode_event(event.seen_by(seat), 0, by)
            pieces.append(message_field(api.ReplayMatchResponse.EVENTS_FIELD_NUMBER, encoded))
        return b"".join(pieces)

    if record.decks:
        yield frame(0, first := first_deal(record), first.opening_events(), MOVED_BY_UNSPECIFIED)
    for number, before, act in acts(record):
        events = carry_out(act, match := before.copy(), record)
        if isinstance(act, Move):
            yield frame(number + 1, match, events, max(record.moves[number].by, MOVED_BY_UNSPECIFIED))
        else:
            yield frame(number, match, events, MOVED_BY_UNSPECIFIED)
