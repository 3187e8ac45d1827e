"""GetRecord and ReplayMatch."""

import asyncio
from collections.abc import AsyncGenerator, Iterator, Sequence
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from cardtable.engine import DealStarted, Event, Match, Move
from cardtable.service.access import Access, Caller
from cardtable.service.chores import Chores
from cardtable.service.matches import roles
from cardtable.service.matches.history import SECONDS_FOR_A_STEP
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.repository import Repository, check_id
from cardtable.service.players.archive import Archive
from cardtable.service.players.directory import Directory
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.event_pb2 import MOVED_BY_UNSPECIFIED, MovedBy
from cardtable.v1.match_pb2 import Record
from cardtable.wire.encoder import message_field, number_field
from cardtable.wire.errors import ServiceError
from cardtable.wire.events import encode_event
from cardtable.wire.positions import encode_position
from cardtable.wire.records import acts, carry_out, check_record, first_deal

_FRAMES_AT_ONCE = 64
_SECONDS_FOR_A_FRAME = 5 * SECONDS_FOR_A_STEP


class Source(NamedTuple):
    record: Record
    seat: int | None = None
    """The caller's."""
    live: LiveMatch | None = None
    """None if only the record is left."""


class RecordCalls:
    def __init__(
        self, repository: Repository, directory: Directory, archive: Archive, access: Access, chores: Chores
    ) -> None:
        self._repository, self._directory, self._archive = repository, directory, archive
        self._access, self._chores = access, chores

    async def get_record(self, request: api.GetRecordRequest, caller: Caller) -> api.GetRecordResponse:
        return api.GetRecordResponse(record=(await self.open(request.match_id, caller)).record)

    async def replay_match(self, request: api.ReplayMatchRequest, caller: Caller) -> AsyncGenerator[bytes, None]:
        record = await self.given_or_named(
            request.record if request.HasField("record") else None, request.match_id, caller
        )
        seat = request.seat if request.HasField("seat") else None
        await self._chores.run(
            caller.party, len(record.moves) * SECONDS_FOR_A_STEP, partial(check_record, record, seat)
        )
        frames = _frames(record, seat)
        seconds = _FRAMES_AT_ONCE * _SECONDS_FOR_A_FRAME
        while batch := await self._chores.run(caller.party, seconds, lambda: list(islice(frames, _FRAMES_AT_ONCE))):
            for frame in batch:
                yield frame
                await asyncio.sleep(0)

    async def given_or_named(self, given: Record | None, match_id: str, caller: Caller) -> Record:
        if given is not None:
            self._access.require(caller, "analyse")
            return given
        if not match_id:
            raise ServiceError("BAD_REQUEST", "send a match_id or a record")
        return (await self.open(match_id, caller)).record

    async def open(self, match_id: str, caller: Caller) -> Source:
        """A player's own copy stands in for a match that has gone."""
        roles.require_credentials(caller)
        try:
            live = await self._repository.load(match_id)
        except ServiceError as error:
            if error.reason == "MATCH_NOT_FOUND" and caller.player:
                await self._directory.sign_in(caller.player)
                if kept := await self._archive.record(caller.player.key, check_id(match_id)):
                    return Source(*kept)
            raise
        seat = roles.identify(live, caller).seat
        await self._repository.renew(live)
        return Source(await self._repository.record(live, caller.party), seat, live)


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
