"""ListMatches and DeleteMatch, which work even on a match that cannot be opened."""

import asyncio
import re

from cardtable.service.callers.access import Caller
from cardtable.service.handlers import permissions
from cardtable.service.handlers.fields import bad_page_token
from cardtable.service.handlers.parts import Parts
from cardtable.service.matches.match import STATUS_NAMES, LiveMatch
from cardtable.service.matches.views import summary_of
from cardtable.service.stores.base import Listed
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_FINISHED, MatchSummary, Status
from cardtable.wire import limits
from cardtable.wire.errors import ServiceError

_DEFAULT_PAGE_SIZE = 100
_LOADS_AT_ONCE = 16
_PAGE_BYTES = 3_000_000
"""With one more batch of the largest summaries, still under the 4 MiB that clients accept."""
_PAGE_TOKEN = re.compile("([1-3])-([0-9]{1,15})-([0-9a-f]{24})")


async def list_matches(parts: Parts, request: api.ListMatchesRequest, caller: Caller) -> api.ListMatchesResponse:
    size = request.page_size or _DEFAULT_PAGE_SIZE
    if not 0 < size <= limits.MAX_PAGE_SIZE:
        raise ServiceError("OVER_LIMIT", f"page_size must be from 1 to {limits.MAX_PAGE_SIZE}")
    starts = _starting_points(request)
    await asyncio.sleep(0.002)  # a store leaves out the current millisecond, which may have the caller's last match
    found: list[tuple[Status.ValueType, Listed]] = []
    for status, after in starts.items():
        if room := size + 1 - len(found):
            indexed = await parts.store.list_by_status(STATUS_NAMES[status], after, room)
            found += [(status, listed) for listed in indexed]

    reply, done = api.ListMatchesResponse(), 0
    for_results = request.status == STATUS_FINISHED or request.HasField("finished_after")
    while (batch := found[done:size][:_LOADS_AT_ONCE]) and reply.ByteSize() < _PAGE_BYTES:
        summaries = await asyncio.gather(*(_summary(parts, *item, whole=for_results) for item in batch))
        reply.matches.extend(summary for summary in summaries if summary is not None)
        done += len(batch)
    if done < len(found):
        status, last = found[done - 1]
        reply.next_page_token = f"{status}-{last.since}-{last.match_id}"
    return reply


async def delete_match(parts: Parts, request: api.DeleteMatchRequest, caller: Caller) -> api.DeleteMatchResponse:
    permissions.require_credentials(caller)
    if not permissions.is_admin(caller):
        permissions.require_owner(await parts.repository.load(request.match_id), caller)
    else:
        await _load_if_readable(parts, request.match_id)
    await parts.repository.delete(request.match_id)
    return api.DeleteMatchResponse()


async def _summary(parts: Parts, status: Status.ValueType, listed: Listed, *, whole: bool) -> MatchSummary | None:
    """If it must be `whole`, a passing fault fails the call, or a leaderboard would move past a result unseen."""
    try:
        live = await _load_if_readable(parts, listed.match_id)
    except ServiceError as error:
        if error.reason == "MATCH_NOT_FOUND":
            return None
        if whole or error.reason != "STORE_UNAVAILABLE":
            raise
        live = None  # as while its slot moves to another node of a cluster
    if live is None:
        return MatchSummary(match_id=listed.match_id, status=status)
    return summary_of(live, listed.since) if live.status == status else None


async def _load_if_readable(parts: Parts, match_id: str) -> LiveMatch | None:
    try:
        return await parts.repository.load(match_id)
    except ServiceError as error:
        if error.reason in ("MATCH_CORRUPT", "NEWER_FORMAT"):
            return None
        raise


def _starting_points(request: api.ListMatchesRequest) -> dict[Status.ValueType, Listed]:
    """The statuses to list, in order, and the place in each to list from."""
    if request.status not in Status.values():
        raise ServiceError("BAD_REQUEST", f"status must be one of {', '.join(Status.keys()[1:])}")
    starts = {status: Listed(0, "") for status in STATUS_NAMES if request.status in (0, status)}
    if request.HasField("finished_after"):
        if STATUS_FINISHED not in starts:
            raise ServiceError("BAD_REQUEST", "finished_after lists finished matches, so it goes with no other status")
        ms = request.finished_after.seconds * 1000 + request.finished_after.nanos // 1_000_000
        starts = {STATUS_FINISHED: Listed(min(max(ms + 1, 0), 10**15), "")}
    if request.page_token:
        token = _PAGE_TOKEN.fullmatch(request.page_token)
        if token is None or int(token[1]) not in starts:
            raise bad_page_token()
        starts = {status: after for status, after in starts.items() if status >= int(token[1])}
        starts[next(iter(starts))] = Listed(int(token[2]), token[3])
    return starts
