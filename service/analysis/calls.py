"""SuggestMove and ReviewMatch: who may ask, and when their searches get a thread."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from cardtable.ai.advice import Budget
from cardtable.ai.bots import budget_of
from cardtable.ai.search.stop import Stop
from cardtable.engine.partial import Completion
from cardtable.service.access import Access, Caller
from cardtable.service.analysis import replies
from cardtable.service.matches import history, roles
from cardtable.service.matches.occupants import read_bot
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.stored_pb2 import DealMark
from cardtable.service.matches.waits import Waits
from cardtable.service.searches import Lane
from cardtable.v1 import analysis_service_pb2 as api
from cardtable.v1.match_pb2 import Record
from cardtable.wire.errors import ServiceError
from cardtable.wire.positions import complete_position

_T = TypeVar("_T")

_TIME_TO_REPLY = 0.1
_AT_ONCE_FOR_A_MATCH = 4


class AnalysisCalls:
    def __init__(self, repository: Repository, access: Access, lane: Lane, waits: Waits) -> None:
        self._repository = repository
        self._access = access
        self._lane = lane
        self._waits = waits
        self._under_way: Counter[str] = Counter()

    async def suggest_move(self, request: api.SuggestMoveRequest, caller: Caller) -> api.SuggestMoveResponse:
        position = await self._position(request, caller)
        seed = request.seed if request.HasField("seed") else None
        search = partial(replies.suggest, position, read_bot(request.bot), _read_budget(request.budget), seed)
        stop, timer = Stop(), None
        if caller.deadline is not None:  # some advice in time is better than none
            left = caller.deadline - time.monotonic()
            timer = asyncio.get_running_loop().call_later(left - min(_TIME_TO_REPLY, left / 4), stop.request)
        try:
            with self._admitted(request.match_id):
                return await self._run(search, stop)
        finally:
            if timer:
                timer.cancel()

    async def review_match(
        self, request: api.ReviewMatchRequest, caller: Caller
    ) -> AsyncGenerator[api.ReviewMatchResponse, None]:
        """It queues for a thread anew for each decision, so a long review holds up no suggestion."""
        record, budget = await self._record(request, caller), _read_budget(request.budget)
        seat = request.seat if request.HasField("seat") else None
        stop = Stop()
        rest = replies.review(record, seat, budget, request.seed, stop, with_summary=request.with_summary)
        try:
            with self._admitted(request.match_id):
                while reply := await self._run(lambda _: next(rest, None), Stop()):
                    yield reply
                    if self._waits.draining:
                        raise ServiceError("DRAINING", "this instance is shutting down: ask for the review again")
        finally:
            stop.request()

    @contextmanager
    def _admitted(self, match_id: str) -> Iterator[None]:
        if self._lane.lagging:
            raise ServiceError("OVERLOADED", "too many suggestions are waiting for a thread", retry_after=1)
        if match_id and self._under_way[match_id] >= _AT_ONCE_FOR_A_MATCH:
            message = f"a match may have {_AT_ONCE_FOR_A_MATCH} suggestions and reviews under way at once"
            raise ServiceError("OVERLOADED", message, retry_after=0.2)
        self._under_way[match_id] += 1
        try:
            yield
        finally:
            self._under_way -= Counter([match_id])

    async def _run(self, work: Callable[[Stop], _T], stop: Stop) -> _T:
        async with self._lane.turn():
            return await self._lane.run(work, stop)

    async def _position(self, request: api.SuggestMoveRequest, caller: Caller) -> Callable[[], Completion]:
        """Filling a position in takes a while, so it is left for the search's thread."""
        if request.HasField("position"):
            self._access.require(caller, "analyse")
            return partial(complete_position, request.position)
        if not request.match_id:
            raise ServiceError("BAD_REQUEST", "send a match_id or a position")
        roles.require_credentials(caller)
        live = await self._repository.load(request.match_id)
        seat = roles.require_seat(live, caller)
        if live.snapshot.settings.disable_hints and "analyse" not in caller.scopes:
            raise ServiceError("HINTS_DISABLED", "this match was created with hints disabled")
        roles.require_turn(live, seat)
        await self._repository.renew(live)
        return partial(Completion, live.match.position(seat))

    async def _record(self, request: api.ReviewMatchRequest, caller: Caller) -> Record:
        if request.HasField("record"):
            self._access.require(caller, "analyse")
            return request.record
        if not request.match_id:
            raise ServiceError("BAD_REQUEST", "send a match_id or a record")
        roles.require_credentials(caller)
        live = await self._repository.load(request.match_id)
        roles.identify(live, caller)
        await self._repository.renew(live)
        return history.make_record(live, await self._repository.read_log(live, DealMark(version=1)))


def _read_budget(budget: api.Budget) -> Budget | None:
    limit = budget.WhichOneof("limit")
    return budget_of(
        budget.iterations if limit == "iterations" else None, budget.time_ms if limit == "time_ms" else None
    )
