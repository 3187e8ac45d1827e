"""WatchMatch, and SendSignal, whose remarks it carries."""

import math
import time
from collections.abc import AsyncGenerator
from contextlib import ExitStack

from cardtable.service.callers import tokens
from cardtable.service.callers.access import Caller
from cardtable.service.callers.resends import read_request_id
from cardtable.service.handlers import permissions
from cardtable.service.handlers.fields import after_version_of
from cardtable.service.handlers.matches.updates import look_at, update_for
from cardtable.service.handlers.parts import Parts
from cardtable.service.live.signals import SignalFeed, publish_remark
from cardtable.service.live.waits import TIMER_SLACK
from cardtable.service.matches.match import LiveMatch
from cardtable.service.players import blocks
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.v1.signal_pb2 import Emote, Remark
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_CHAT_LENGTH, check_line

SECONDS_AFTER_THE_END = 300
REMARKS_A_SECOND = 1
REMARKS_AT_ONCE = 5


async def watch_match(parts: Parts, request: api.WatchMatchRequest, caller: Caller) -> AsyncGenerator[bytes, None]:
    """Nothing is queued for a slow watcher: when it is ready for more, it gets all that it has missed."""
    live, seat = await look_at(parts, request.match_id, caller)
    with parts.waits.watch(live.id) as changed, ExitStack() as stack:
        feed = SignalFeed(parts.repository, parts.presence, live.id, changed, stack) if request.with_signals else None
        if seat is not None and (feed or live.status != STATUS_FINISHED):
            stack.enter_context(parts.presence.attending(live.id, seat))
        if caller.player:
            stack.enter_context(parts.presence.online(caller.player.key))
        changed.set()  # for whatever was committed between the load and the watch
        yield await update_for(parts, live, caller, seat, after_version_of(request), request.with_effects)
        version, chain, beat_at = live.version, live.snapshot.chain, parts.waits.next_heartbeat()
        ends_at = math.inf
        while True:
            if live.status == STATUS_FINISHED:
                ends_at = min(ends_at, time.monotonic() + SECONDS_AFTER_THE_END)
                if not feed or time.monotonic() >= ends_at - TIMER_SLACK:
                    return
            await parts.waits.sleep(changed, min(beat_at, ends_at) - time.monotonic(), caller, live)
            if parts.waits.draining:
                raise ServiceError("DRAINING", "this instance is shutting down: watch again from your last version")
            over = live.status == STATUS_FINISHED
            found = await (parts.repository.find(live.id) if over else parts.repository.load_after(live, changed))
            if found is None:
                return
            earlier, live, is_renamed = live, found, False
            if live.seating is not earlier.seating:
                permissions.require_same_seat(live, caller, seat)
                is_renamed = _names_in(live) != _names_in(earlier)  # as by a deletion, which makes no version
            if is_renamed or (live.version, live.snapshot.chain) != (version, chain):
                yield await update_for(parts, live, caller, seat, version, request.with_effects, chain=chain)
                version, chain, beat_at = live.version, live.snapshot.chain, parts.waits.next_heartbeat()
            elif time.monotonic() >= beat_at - TIMER_SLACK:
                yield b""
                beat_at = parts.waits.next_heartbeat()
            if feed and (signals := await feed.take(live, seat)):
                yield api.WatchMatchResponse(signals=signals).SerializeToString()


async def send_signal(parts: Parts, request: api.SendSignalRequest, caller: Caller) -> api.SendSignalResponse:
    permissions.require_credentials(caller)
    remark, request_id = _read_remark(request), read_request_id(request.request_id)
    sender = tokens.digest(request.match_id + (caller.player.key if caller.player else caller.token))
    if wait := parts.remark_rates.take(sender, REMARKS_A_SECOND, REMARKS_AT_ONCE):  # before a look at the store
        message = f"a seat may send {REMARKS_AT_ONCE} signals at once, and then {REMARKS_A_SECOND} a second"
        raise ServiceError("RATE_LIMITED", message, retry_after=wait)
    live = await parts.repository.load(request.match_id)
    remark.seat = permissions.require_seat(live, caller)
    if remark.HasField("text") and not live.snapshot.settings.chat:
        raise ServiceError("CHAT_DISABLED", "this match was created without chat, so it has only emotes")
    await publish_remark(parts.store, live.id, request_id, remark, await _seats_kept_from(parts, live, remark.seat))
    return api.SendSignalResponse()


def _names_in(live: LiveMatch) -> list[tuple[str, str]]:
    return [(seat.name, seat.player_id) for seat in live.seats]


async def _seats_kept_from(parts: Parts, live: LiveMatch, seat: int) -> set[int]:
    others = {stored.player.key: stored.state.seat for stored in live.snapshot.seats if stored.player.key}
    key = live.snapshot.seats[seat].player.key
    if not key or len(others) == 1:
        return set()
    return {others[other] for other in await parts.directory.database.read(blocks.kept_from, key, list(others))}


def _read_remark(request: api.SendSignalRequest) -> Remark:
    if request.text.strip():
        check_line("text", request.text, MAX_CHAT_LENGTH)
        return Remark(text=request.text)
    if request.emote and request.emote in Emote.values():
        return Remark(emote=request.emote)
    raise ServiceError("BAD_REQUEST", f"send some text, or one of {', '.join(Emote.keys()[1:])}")
