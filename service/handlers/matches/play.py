"""The calls that play a match: GetState and MakeMove."""

import contextlib
import time
from collections.abc import Callable
from functools import lru_cache

from cardtable.engine import Move, NotationError, effects_of, parse_move
from cardtable.service.callers.access import Caller
from cardtable.service.handlers import permissions
from cardtable.service.handlers.fields import after_version_of
from cardtable.service.handlers.matches.updates import look_at, update_for
from cardtable.service.handlers.parts import Parts
from cardtable.service.matches import history, lifecycle
from cardtable.service.matches.lifecycle import MoveMade
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.stored_pb2 import Change
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.event_pb2 import MOVED_BY_HUMAN
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.limits import MAX_WAIT_SECONDS
from cardtable.wire.moves import read_move

_parse_move = lru_cache(maxsize=16_384)(parse_move)


async def make_move(parts: Parts, request: api.MakeMoveRequest, caller: Caller) -> bytes:
    permissions.require_credentials(caller)
    seat, effect = 0, None

    async def decide(live: LiveMatch) -> MoveMade | None:
        nonlocal seat, effect
        seat = permissions.require_seat(live, caller)
        expected = required_number(request, "expected_version")
        if not live.snapshot.last_move_version <= expected <= live.version:
            if await _is_resend(parts, live, seat, request):
                return None
            problem = "is ahead of" if expected > live.version else "is from before the last move in"
            message = f"expected_version {expected} {problem} the match, which is at {live.version}: get its state"
            raise ServiceError("STALE_VERSION", message)
        lifecycle.require_turn(live, seat)
        if not live.human_to_move:
            lifecycle.require_not_resigned(live, seat)
            raise ServiceError("NOT_IN_CONTROL", "this seat is on autopilot: take it back with SetAutopilot")
        if request.validate_only:
            [effect] = effects_of(live.match.position(seat), [_move_in(request)])
            return None
        return MoveMade(seat, _move_in(request), MOVED_BY_HUMAN)

    live = await parts.referee.change(request.match_id, decide)
    if request.wait_for_turn:
        with contextlib.suppress(ServiceError):  # the move is made, and that is what the caller must learn
            live = await _wait(parts, live, caller, seat, lambda now: now.is_turn_of(seat))
    return await update_for(parts, live, caller, seat, request.expected_version, request.with_effects, effect=effect)


async def get_state(parts: Parts, request: api.GetStateRequest, caller: Caller) -> bytes:
    live, seat = await look_at(parts, request.match_id, caller)
    after = after_version_of(request)
    known = live.version if after is None else after

    def is_ready(now: LiveMatch) -> bool:
        changed = request.wait_for_change and now.version != known
        return changed or now.version < known or (request.wait_for_turn and now.is_turn_of(seat))

    if request.wait_for_turn or request.wait_for_change:
        live = await _wait(parts, live, caller, seat, is_ready)
    return await update_for(parts, live, caller, seat, after, request.with_effects)


async def _wait(
    parts: Parts, live: LiveMatch, caller: Caller, seat: int | None, is_ready: Callable[[LiveMatch], bool]
) -> LiveMatch:
    if live.status == STATUS_FINISHED or is_ready(live):
        return live
    until = time.monotonic() + MAX_WAIT_SECONDS
    if caller.deadline is not None:
        until = min(until, caller.deadline - min(0.5, (caller.deadline - time.monotonic()) / 4))
    with parts.waits.watch(live.id) as changed:
        while not parts.waits.draining and time.monotonic() < until:
            live = await parts.repository.load_after(live, changed)
            permissions.require_same_seat(live, caller, seat)
            if live.status == STATUS_FINISHED or is_ready(live):
                break
            await parts.waits.sleep(changed, until - time.monotonic(), caller, live)
    return live


async def _is_resend(parts: Parts, live: LiveMatch, seat: int, request: api.MakeMoveRequest) -> bool:
    """Whether the first move after the expected version was this move by this seat."""
    try:
        move = str(_move_in(request))
    except (NotationError, ServiceError):
        return False
    expected = request.expected_version
    if expected > live.version:
        return False
    if (steps := live.steps_after(expected)) is not None:
        entries = [step.entry for step in steps]
    else:
        start = history.replay_point(live, expected)
        entries = (await parts.repository.read_log(live, start))[expected + 1 - start.version :]
    changes = map(Change.FromString, entries)
    return next(((change.seat, change.move) for change in changes if change.move), None) == (seat, move)


def _move_in(request: api.MakeMoveRequest) -> Move:
    match request.WhichOneof("choice"):
        case "move":
            return read_move(request.move)
        case "notation":
            return _parse_move(request.notation)
    raise ServiceError("BAD_REQUEST", "send a move or its notation")
