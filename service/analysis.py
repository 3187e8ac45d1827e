"""AnalysisService: advice for a position."""

import asyncio
import time
from collections import Counter
from functools import partial

from cardtable.ai.bots import advise, check_budget
from cardtable.ai.search import Stop
from cardtable.engine import Position
from cardtable.service.access import Access, Caller
from cardtable.service.errors import ServiceError
from cardtable.service.matches import roles
from cardtable.service.matches.occupants import read_bot
from cardtable.service.matches.repository import Repository
from cardtable.service.searches import Lane
from cardtable.service.wire.moves import write_move
from cardtable.service.wire.positions import read_position
from cardtable.v1 import analysis_service_pb2 as api

_TIME_TO_REPLY = 0.1
_HINTS_AT_ONCE = 4


class AnalysisCalls:
    def __init__(self, repository: Repository, access: Access, lane: Lane) -> None:
        self._repository = repository
        self._access = access
        self._lane = lane
        self._hints: Counter[str] = Counter()

    async def suggest_move(self, request: api.SuggestMoveRequest, caller: Caller) -> api.SuggestMoveResponse:
        position = await self._position(request, caller)
        bot, limit = read_bot(request.bot), request.budget.WhichOneof("limit")
        iterations = request.budget.iterations if limit == "iterations" else None
        time_ms = request.budget.time_ms if limit == "time_ms" else None
        seed = request.seed if request.HasField("seed") else None
        check_budget(iterations, time_ms)
        if self._lane.lagging:
            raise ServiceError("OVERLOADED", "too many suggestions are waiting for a thread", retry_after=1)
        if request.match_id and self._hints[request.match_id] >= _HINTS_AT_ONCE:
            message = f"a match may have {_HINTS_AT_ONCE} suggestions under way at once"
            raise ServiceError("OVERLOADED", message, retry_after=0.2)

        self._hints[request.match_id] += 1
        stop, timer = Stop(), None
        if caller.deadline is not None:  # some advice in time is better than none
            left = caller.deadline - time.monotonic()
            timer = asyncio.get_running_loop().call_later(left - min(_TIME_TO_REPLY, left / 4), stop.request)
        try:
            async with self._lane.turn():
                advice = await self._lane.run(partial(advise, position, bot, iterations, time_ms, seed), stop)
        finally:
            self._hints -= Counter([request.match_id])
            if timer:
                timer.cancel()
        suggestions = [
            api.Suggestion(
                move=write_move(suggestion.move),
                win_probability=suggestion.win_probability,
                expected_points=suggestion.expected_points,
                visits=suggestion.visits,
            )
            for suggestion in advice.suggestions
        ]
        return api.SuggestMoveResponse(
            suggestions=suggestions, iterations=advice.iterations, truncated=advice.truncated
        )

    async def _position(self, request: api.SuggestMoveRequest, caller: Caller) -> Position:
        if request.HasField("position"):
            self._access.require(caller, "analyse")
            return read_position(request.position)
        if not request.match_id:
            raise ServiceError("BAD_REQUEST", "send a match_id or a position")
        roles.require_credentials(caller)
        live = await self._repository.load(request.match_id)
        seat = roles.require_seat(live, caller)
        if live.snapshot.settings.disable_hints and "analyse" not in caller.scopes:
            raise ServiceError("HINTS_DISABLED", "this match was created with hints disabled")
        roles.require_turn(live, seat)
        await self._repository.renew(live)
        return live.match.position(seat)
