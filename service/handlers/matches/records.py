"""GetRecord and ReplayMatch, and the reading of a record, which forks and reviews begin with too."""

import asyncio
from collections.abc import AsyncGenerator, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from cardtable.engine import DealStarted, Event, Match, Move
from cardtable.service.callers.access import Caller
from cardtable.service.callers.tokens import check_match_id
from cardtable.service.handlers import permissions
from cardtable.service.handlers.parts import Parts
from cardtable.service.matches import history
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.stored_pb2 import DealMark
from cardtable.service.players import archive
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.event_pb2 import MOVED_BY_UNSPECIFIED, MovedBy
from cardtable.v1.match_pb2 import Record
from cardtable.wire.errors import ServiceError
from cardtable.wire.records import acts, carry_out, checks_of, first_deal
from cardtable.wire.replies import encode_frame

_FRAMES_AT_ONCE = 64


class Source(NamedTuple):
    """A match that a caller may read."""

    match: LiveMatch | Record
    """A record, if the caller gave one or it is all that is left."""
    seat: int | None = None
    """The caller's."""


async def get_record(parts: Parts, request: api.GetRecordRequest, caller: Caller) -> api.GetRecordResponse:
    source = await open_source(parts, request.match_id, caller)
    return api.GetRecordResponse(record=await record_of(parts, source, caller))


async def replay_match(parts: Parts, request: api.ReplayMatchRequest, caller: Caller) -> AsyncGenerator[bytes, None]:
    given = request.record if request.HasField("record") else None
    seat = request.seat if request.HasField("seat") else None
    record = await checked_record(parts, await given_or_named(parts, given, request.match_id, caller), seat, caller)
    frames = _frames(record, seat)
    while batch := await parts.offloader.collect(caller.tenant, islice(frames, _FRAMES_AT_ONCE)):
        for frame in batch:
            yield frame
            await asyncio.sleep(0)


async def given_or_named(parts: Parts, given: Record | None, match_id: str, caller: Caller) -> Source:
    if given is not None:
        parts.access.require(caller, "analyse")
        return Source(given)
    if not match_id:
        raise ServiceError("BAD_REQUEST", "send a match_id or a record")
    return await open_source(parts, match_id, caller)


async def record_of(parts: Parts, source: Source, caller: Caller, *, with_deal_in_play: bool = False) -> Record:
    if isinstance(source.match, Record):
        return source.match
    entries = await parts.repository.read_log(source.match, DealMark(version=1))
    making = history.make_record(source.match, entries, with_deal_in_play=with_deal_in_play)
    return await parts.offloader.run_in_slices(caller.tenant, making)


async def checked_record(parts: Parts, source: Source, seat: int | None, caller: Caller) -> Record:
    record = await record_of(parts, source, caller)
    await parts.offloader.run_in_slices(caller.tenant, checks_of(record, seat))
    return record


async def open_source(parts: Parts, match_id: str, caller: Caller) -> Source:
    """For its players and an admin, the database's copy stands in for a match that has gone."""
    try:
        return Source(*await permissions.visit(parts.repository, match_id, caller))
    except ServiceError as error:
        if error.reason == "MATCH_NOT_FOUND" and (archived := await _archived(parts, check_match_id(match_id), caller)):
            return archived
        raise


async def _archived(parts: Parts, match_id: str, caller: Caller) -> Source | None:
    database = parts.directory.database
    if caller.player:
        await parts.directory.sign_in(caller.player)
    elif not permissions.is_admin(caller) or database.is_off:
        return None
    found = await database.read(archive.record_of, match_id, caller.player.key if caller.player else "")
    return Source(*found) if found and (found[1] is not None or permissions.is_admin(caller)) else None


def _frames(record: Record, seat: int | None) -> Iterator[bytes]:
    def frame(after_moves: int, match: Match, events: Sequence[Event], by: MovedBy.ValueType) -> bytes:
        has_deck = match.deal_number <= len(record.decks)
        if not has_deck:  # the engine has dealt on, from a deck that is not the match's
            events = list(takewhile(lambda event: not isinstance(event, DealStarted), events))
        seen = [event.seen_by(seat) for event in events]
        return encode_frame(after_moves, match.position(seat) if has_deck else None, seen, by)

    if record.decks:
        yield frame(0, first := first_deal(record), first.opening_events(), MOVED_BY_UNSPECIFIED)
    for number, before, act in acts(record):
        events = carry_out(act, match := before.copy(), record)
        if isinstance(act, Move):
            yield frame(number + 1, match, events, max(record.moves[number].by, MOVED_BY_UNSPECIFIED))
        else:
            yield frame(number, match, events, MOVED_BY_UNSPECIFIED)
