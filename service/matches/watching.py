"""WatchMatch."""

import math
import time
from collections.abc import AsyncGenerator
from contextlib import ExitStack

from cardtable.service.access import Caller
from cardtable.service.matches import roles
from cardtable.service.matches.presence import Presence
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.signals import Company
from cardtable.service.matches.updates import Updates, after_version_of
from cardtable.service.matches.waits import TIMER_SLACK, Waits
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.wire.errors import ServiceError

SECONDS_AFTER_THE_END = 300


class WatchCalls:
    def __init__(self, repository: Repository, updates: Updates, waits: Waits, presence: Presence) -> None:
        self._repository, self._updates, self._waits, self._presence = repository, updates, waits, presence

    async def watch_match(self, request: api.WatchMatchRequest, caller: Caller) -> AsyncGenerator[bytes, None]:
        """Nothing is queued for a slow watcher: when it is ready for more, it gets all that it has missed."""
        roles.require_credentials(caller)
        live = await self._repository.load(request.match_id)
        seat = roles.identify(live, caller).seat
        await self._repository.renew(live)
        with self._waits.watch(live.id) as changed, ExitStack() as stack:
            company = (
                Company(self._repository, self._presence, live.id, changed, stack) if request.with_signals else None
            )
            if seat is not None and (company or live.status != STATUS_FINISHED):
                stack.enter_context(self._presence.attending(live.id, seat))
            changed.set()  # for whatever was committed between the load and the watch
            yield await self._updates.encode(live, caller, seat, after_version_of(request), request.with_effects)
            version, chain, beat_at = live.version, live.snapshot.chain, self._waits.next_heartbeat()
            ends_at = math.inf
            while True:
                if live.status == STATUS_FINISHED:
                    ends_at = min(ends_at, time.monotonic() + SECONDS_AFTER_THE_END)
                    if not company or time.monotonic() >= ends_at - TIMER_SLACK:
                        return
                await self._waits.sleep(changed, min(beat_at, ends_at) - time.monotonic(), live)
                if self._waits.draining:
                    raise ServiceError("DRAINING", "this instance is shutting down: watch again from your last version")
                seating, over = live.seating, live.status == STATUS_FINISHED
                found = await (self._repository.find(live.id) if over else self._repository.load_after(live, changed))
                if found is None:
                    return
                live = found
                if live.seating is not seating:
                    roles.require_same_seat(live, caller, seat)
                if (live.version, live.snapshot.chain) != (version, chain):
                    yield await self._updates.encode(live, caller, seat, version, request.with_effects, chain)
                    version, chain, beat_at = live.version, live.snapshot.chain, self._waits.next_heartbeat()
                elif time.monotonic() >= beat_at - TIMER_SLACK:
                    yield b""
                    beat_at = self._waits.next_heartbeat()
                if company and (signals := await company.news(live)):
                    yield api.WatchMatchResponse(signals=signals).SerializeToString()
