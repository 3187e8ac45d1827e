"""A player's matches: FindMatch, ListPlayerMatches and WatchPlayer."""

import math
import re
import time
from collections.abc import AsyncGenerator
from contextlib import closing

from cardtable.service.callers import tokens
from cardtable.service.callers.access import Caller
from cardtable.service.callers.resends import read_request_id
from cardtable.service.handlers.fields import bad_page_token, read_page_size
from cardtable.service.handlers.parts import Parts
from cardtable.service.handlers.permissions import own_or_named, require_player
from cardtable.service.live.notices import NoticeFeed
from cardtable.service.live.waits import TIMER_SLACK
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.views import summary_for
from cardtable.service.players import archive
from cardtable.service.players.pools import Pool, pool_named, table_for
from cardtable.service.players.stored_pb2 import Ticket
from cardtable.v1 import player_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_UNSPECIFIED, Status
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import read_duration

WATCHES_FOR_A_PLAYER = 8
_LONGEST_BOT_AFTER_MS = 3_600_000
_SHORTEST_PARTY, _LONGEST_PARTY = 8, 100
_PAGE_TOKEN = re.compile("(open|before)-([0-9]{1,15})")


def find_match(
    parts: Parts, request: api.FindMatchRequest, caller: Caller
) -> AsyncGenerator[api.FindMatchResponse, None]:
    who, pool = require_player(caller), _read_pool(parts, request)
    if request.party and not pool.rules.partnerships:
        raise ServiceError("BAD_REQUEST", f"a party needs a pool with partnerships, which {pool.name} is not")
    if request.party and not _SHORTEST_PARTY <= len(request.party) <= _LONGEST_PARTY:
        raise ServiceError("BAD_REQUEST", f"party is a secret of {_SHORTEST_PARTY} to {_LONGEST_PARTY} characters")
    bot_after = read_duration("bot_after", request.bot_after, 0, _LONGEST_BOT_AFTER_MS)
    ticket = Ticket(
        id=tokens.digest(who.key + read_request_id(request.request_id).hex()).hex(),
        queued_at=parts.store.now(),
        bot_after=bot_after if request.HasField("bot_after") else None,
        party=request.party and tokens.digest(request.party).hex(),
    )
    return parts.matchmaker.queue(who, pool, ticket, caller)


def _read_pool(parts: Parts, request: api.FindMatchRequest) -> Pool:
    if request.pool and (request.preset or request.players or request.partnerships):
        raise ServiceError("BAD_REQUEST", "send a pool, or a preset and a table shape, but not both")
    name = request.pool or table_for(request.preset, request.players, partnerships=request.partnerships)
    return pool_named(parts.pools, name)


async def list_player_matches(
    parts: Parts, request: api.ListPlayerMatchesRequest, caller: Caller
) -> api.ListPlayerMatchesResponse:
    """The open matches are few, and are all read to be put in order. The history is read a page at a time."""
    size, token = read_page_size(request.page_size), _PAGE_TOKEN.fullmatch(request.page_token or "open-0")
    if request.status not in Status.values():
        raise ServiceError("BAD_REQUEST", f"status must be one of {', '.join(Status.keys()[1:])}")
    if token is None:
        raise bad_page_token()
    account = await own_or_named(parts.directory, request.player_id, caller)
    key, reply, before = account.key, api.ListPlayerMatchesResponse(), int(token[2])
    if token[1] == "open":
        start, before = int(token[2]), account.finished_matches + 1
        found = [live for live in await parts.open_matches.of(account) if not live.snapshot.undone]
        wanted = [live for live in found if request.status in (STATUS_UNSPECIFIED, live.status)]
        wanted.sort(key=lambda live: _urgency(live, key))
        reply.matches.extend(summary_for(live, key, parts.store.now()) for live in wanted[start : start + size])
        if len(wanted) > start + size:
            reply.next_page_token = f"open-{start + size}"
            return reply
    if request.status in (STATUS_UNSPECIFIED, STATUS_FINISHED):
        room = size - len(reply.matches)
        history = await parts.directory.database.read(archive.history, key, before, room + 1)
        reply.matches.extend(entry.summary for entry in history[:room])
        if len(history) > room:
            reply.next_page_token = f"before-{history[room].number + 1}"
    return reply


async def watch_player(
    parts: Parts, request: api.WatchPlayerRequest, caller: Caller
) -> AsyncGenerator[api.WatchPlayerResponse, None]:
    who, waits = require_player(caller), parts.waits
    if parts.player_watches[who.key] >= WATCHES_FOR_A_PLAYER:
        raise ServiceError("OVERLOADED", f"a player may have {WATCHES_FOR_A_PLAYER} watches open", retry_after=1)
    with (
        parts.player_watches.counting(who.key),
        waits.place(),
        parts.presence.online(who.key),
        closing(NoticeFeed(parts.repository, parts.directory, who, with_changes=request.with_changes)) as feed,
        parts.store.listen(f"player:{who.key}", feed.hear),
    ):
        yield await feed.open()
        beat_at = waits.next_heartbeat()
        while not waits.draining:
            await waits.sleep(feed.changed, beat_at - time.monotonic(), caller)
            if (reply := await feed.take()).ByteSize() or time.monotonic() >= beat_at - TIMER_SLACK:
                yield reply
                beat_at = waits.next_heartbeat()
        raise ServiceError("DRAINING", "this instance is shutting down: watch again")


def _urgency(live: LiveMatch, key: str) -> tuple[bool, bool, float, int, str]:
    """One that has only just finished is still in the list of open matches, and goes at its end."""
    own_turn = live.is_turn_of(live.seat_of(key)) or key in live.seating.invited
    deadline = (own_turn and live.turn_deadline) or math.inf
    return not own_turn, live.status == STATUS_FINISHED, deadline, -live.snapshot.created_at, live.id
