"""FollowMatch. The caller holds the record, so any instance serves any call, and one that has just seen it is quick."""

import hashlib
from collections.abc import Generator

from cardtable.engine import Follower
from cardtable.service.callers.access import Caller
from cardtable.service.handlers.parts import Parts
from cardtable.v1 import analysis_service_pb2 as api
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_RECORD_MOVES
from cardtable.wire.seat_records import following, read_step, write_following, write_seat_record

_FOLLOWERS_KEPT = 2000


async def follow_match(parts: Parts, request: api.FollowMatchRequest, caller: Caller) -> api.FollowMatchResponse:
    known = parts.followers.get(_digest(request.record)) if request.HasField("step") else None
    follower, reply = await parts.offloader.run_in_slices(caller.tenant, _follow(request, known))
    parts.followers[_digest(reply.record)] = follower
    if len(parts.followers) > _FOLLOWERS_KEPT:
        del parts.followers[next(iter(parts.followers))]
    return reply


def _follow(
    request: api.FollowMatchRequest, known: Follower | None
) -> Generator[object, None, tuple[Follower, api.FollowMatchResponse]]:
    follower, events = (known.copy(), []) if known else (yield from following(request.record))
    follower.steps = ()  # the record has them, and a follower that is kept should be small
    if request.HasField("step"):
        if len(request.record.steps) >= MAX_RECORD_MOVES:
            raise ServiceError("OVER_LIMIT", f"the record has {MAX_RECORD_MOVES} steps, which is the limit")
        events = follower.take(read_step(request.step))
    yield None
    return follower, write_following(write_seat_record(follower, request.record.steps), follower, events)


def _digest(record: api.SeatRecord) -> bytes:
    return hashlib.sha256(record.SerializeToString()).digest()
