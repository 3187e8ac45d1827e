"""SuggestMove and ReviewMatch: who may ask, and when their searches get a thread."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from cardtable.ai.advice import Budget
from cardtable.ai.bots import budget_of
from cardtable.ai.search.stop import Stop
from cardtable.engine.partial import Completion
from cardtable.service.callers.access import Caller
from cardtable.service.handlers import permissions
from cardtable.service.handlers.analysis import replies
from cardtable.service.handlers.fields import read_bot
from cardtable.service.handlers.matches.records import Source, checked_record, given_or_named
from cardtable.service.handlers.parts import Parts
from cardtable.service.matches.lifecycle import require_turn
from cardtable.service.matches.match import LiveMatch
from cardtable.service.overload.searches import Lane
from cardtable.v1 import analysis_service_pb2 as api
from cardtable.wire.errors import ServiceError
from cardtable.wire.positions import complete_position
from cardtable.wire.seat_records import decisions_of_seat, following

_T = TypeVar("_T")

_TIME_TO_REPLY = 0.1
_AT_ONCE_FOR_A_PLAYER = 4
_SHORT_BUDGET = Budget(iterations=1500, seconds=0.015)  # about a hint's own
_LOOK_FOR_THE_MATCH_SECONDS = 0.5


async def suggest_move(parts: Parts, request: api.SuggestMoveRequest, caller: Caller) -> api.SuggestMoveResponse:
    position, asker = await _position(parts, request, caller)
    seed = request.seed if request.HasField("seed") else None
    bot, budget = read_bot(request.bot), _read_budget(request.budget)
    search = partial(replies.suggest, position, bot, budget, seed)
    lane = parts.searches.analysis if _is_short(budget) else parts.searches.long_analysis
    stop, timer = Stop(), None
    if caller.deadline is not None:  # some advice in time is better than none
        left = caller.deadline - time.monotonic()
        # On a busy machine a search, which gives way to play, is slow even to stop.
        to_reply = min(max(_TIME_TO_REPLY, left / 10), left / 4)
        timer = asyncio.get_running_loop().call_later(left - to_reply, stop.request)
    try:
        with _admitted(parts, lane, asker, caller) as tenant:
            return await _run(parts, lane, request.match_id, tenant, search, stop)
    finally:
        if timer:
            timer.cancel()


async def review_match(
    parts: Parts, request: api.ReviewMatchRequest, caller: Caller
) -> AsyncGenerator[api.ReviewMatchResponse, None]:
    """It queues for a thread anew for each decision, so a long review holds up no other."""
    given, budget = request.record if request.HasField("record") else None, _read_budget(request.budget)
    seat, lane = request.seat if request.HasField("seat") else None, parts.searches.long_analysis
    source = None if request.HasField("seat_record") else await given_or_named(parts, given, request.match_id, caller)
    # A player's own copy is all that there may be, so only a match that is there to begin with is looked for.
    followed = request.match_id if source and isinstance(source.match, LiveMatch) else ""
    with _admitted(parts, lane, _asker(source, caller) if source and given is None else None, caller) as tenant:
        if source:
            subject = replies.whole_match(await checked_record(parts, source, seat, caller), seat)
        else:
            subject = await _one_seats_match(parts, request.seat_record, seat, caller)
        review = replies.Review(subject, budget, request.seed, with_summary=request.with_summary)
        looked_at = time.monotonic()
        while reply := await _run(parts, lane, followed, tenant, review.next_message, Stop()):
            yield reply
            if parts.waits.draining:
                raise ServiceError("DRAINING", "this instance is shutting down: ask for the review again")
            if time.monotonic() - looked_at > _LOOK_FOR_THE_MATCH_SECONDS:
                await _require_match(parts, followed)
                looked_at = time.monotonic()


async def _one_seats_match(parts: Parts, record: api.SeatRecord, seat: int | None, caller: Caller) -> replies.Subject:
    parts.access.require(caller, "analyse")
    if seat not in (None, record.seat):
        raise ServiceError("BAD_REQUEST", f"this is seat {record.seat}'s record, which lacks the cards of seat {seat}")
    follower, _ = await parts.offloader.run_in_slices(caller.tenant, following(record))
    moves = sum(step.move is not None for step in follower.steps)
    return replies.Subject(follower.rules, [record.seat], decisions_of_seat(record), moves, None)


@contextmanager
def _admitted(parts: Parts, lane: Lane, asker: Hashable, caller: Caller) -> Iterator[Hashable]:
    """Gives the tenant whose share of the threads the call uses. Only a call about a match has an `asker`."""
    tenant = asker or caller.tenant
    if lane.full and (tenant in parts.analyses or len(lane.queue) >= 2 * lane.longest_queue):
        raise ServiceError("OVERLOADED", "too many suggestions are waiting for a thread", retry_after=1)
    if asker and parts.analyses[tenant] >= _AT_ONCE_FOR_A_PLAYER:
        message = f"a player or a token may have {_AT_ONCE_FOR_A_PLAYER} suggestions and reviews under way at once"
        raise ServiceError("OVERLOADED", message, retry_after=0.2)
    with parts.analyses.counting(tenant):
        yield tenant


async def _run(
    parts: Parts,
    lane: Lane,
    match_id: str,
    tenant: Hashable,
    work: Callable[[Stop], _T],
    stop: Stop,
) -> _T:
    """It ends early if the match is deleted, or expires."""

    async def search() -> _T:
        # A tenant's only call counts for half, so that it passes the next in another's line, and does not tie.
        async with lane.turn(tenant, 0.5 if parts.analyses[tenant] == 1 else 1):
            return await lane.run(tenant, work, stop)

    searching = asyncio.create_task(search())
    try:
        while not (await asyncio.wait([searching], timeout=_LOOK_FOR_THE_MATCH_SECONDS))[0]:
            await _require_match(parts, match_id)
        return searching.result()
    finally:
        searching.cancel()


async def _require_match(parts: Parts, match_id: str) -> None:
    """An outage of the store does not end a search."""
    try:
        if match_id:
            await parts.repository.load(match_id)
    except ServiceError as error:
        if error.reason == "MATCH_NOT_FOUND":
            raise


async def _position(
    parts: Parts, request: api.SuggestMoveRequest, caller: Caller
) -> tuple[Callable[[], Completion], Hashable]:
    """With its asker. Filling a position in takes a while, so it is left for the search's thread."""
    if request.HasField("position"):
        parts.access.require(caller, "analyse")
        return partial(complete_position, request.position), None
    if not request.match_id:
        raise ServiceError("BAD_REQUEST", "send a match_id or a position")
    permissions.require_credentials(caller)
    live = await parts.repository.load(request.match_id)
    seat = permissions.require_seat(live, caller)
    if live.snapshot.settings.pool or live.snapshot.settings.HasField("board"):
        raise ServiceError("HINTS_DISABLED", "a board, or a rated or pool's match, has no hints")
    if not permissions.may_have_hints(live, caller):
        raise ServiceError("HINTS_DISABLED", "this match was created with hints disabled")
    require_turn(live, seat)
    await parts.repository.renew(live)
    return partial(Completion, live.match.position(seat)), _asker(Source(live, seat), caller)


def _asker(source: Source, caller: Caller) -> Hashable:
    """A player is the same in all of their matches, whichever of their tokens they send."""
    player = permissions.as_player_of(source.seat, source.match.seats, caller).player
    return player.key if player else caller.token


def _is_short(budget: Budget | None) -> bool:
    if budget and not budget.iterations:
        return budget.seconds <= _SHORT_BUDGET.seconds
    return budget is None or budget.iterations <= _SHORT_BUDGET.iterations


def _read_budget(budget: api.Budget) -> Budget | None:
    limit = budget.WhichOneof("limit")
    return budget_of(
        budget.iterations if limit == "iterations" else None, budget.time_ms if limit == "time_ms" else None
    )
