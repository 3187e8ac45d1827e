"""The calls that play a match: GetState and MakeMove."""

import contextlib
import time
from collections.abc import Callable
from functools import lru_cache

from cardtable.engine import Move, NotationError, effects_of, parse_move
from cardtable.service.access import Caller
from cardtable.service.matches import history, roles
from cardtable.service.matches.draft import Draft
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.stored_pb2 import Change
from cardtable.service.matches.updates import Updates, after_version_of
from cardtable.service.matches.waits import Waits
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.event_pb2 import MOVED_BY_HUMAN
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.wire.effects import write_effect
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.limits import MAX_WAIT_SECONDS
from cardtable.wire.moves import read_move

_parse_move = lru_cache(maxsize=16_384)(parse_move)


class PlayCalls:
    def __init__(self, repository: Repository, updates: Updates, waits: Waits) -> None:
        self._updates = updates
        self._repository = repository
        self._store = repository.store
        self._waits = waits

    async def make_move(self, request: api.MakeMoveRequest, caller: Caller) -> bytes:
        roles.require_credentials(caller)
        seat, effect = 0, b""

        async def decide(live: LiveMatch) -> LiveMatch | None:
            nonlocal seat, effect
            seat = roles.require_seat(live, caller)
            expected = required_number(request, "expected_version")
            if not live.snapshot.last_move_version <= expected <= live.version:
                if await self._is_resend(live, seat, request):
                    return None
                problem = "is ahead of" if expected > live.version else "is from before the last move in"
                message = f"expected_version {expected} {problem} the match, which is at {live.version}: get its state"
                raise ServiceError("STALE_VERSION", message)
            roles.require_turn(live, seat)
            if not live.human_to_move:
                roles.require_not_resigned(live, seat)
                raise ServiceError("NOT_IN_CONTROL", "this seat is on autopilot: take it back with SetAutopilot")
            if request.validate_only:
                (foreseen,) = effects_of(live.match.position(seat), [_move_in(request)])
                effect = api.MakeMoveResponse(effect=write_effect(foreseen)).SerializeToString()
                return None
            draft = Draft(live)
            draft.move(seat, _move_in(request), MOVED_BY_HUMAN)
            return draft.finish(self._store.now())

        live = await self._repository.change(request.match_id, decide)
        if request.wait_for_turn:
            with contextlib.suppress(ServiceError):  # the move is made, and that is what the caller must learn
                live = await self._wait(live, caller, seat, lambda now: _is_turn(now, seat))
        return await self._updates.encode(live, caller, seat, request.expected_version, request.with_effects) + effect

    async def get_state(self, request: api.GetStateRequest, caller: Caller) -> bytes:
        roles.require_credentials(caller)
        live = await self._repository.load(request.match_id)
        seat = roles.identify(live, caller).seat
        await self._repository.renew(live)
        after = after_version_of(request)
        known = live.version if after is None else after

        def is_ready(now: LiveMatch) -> bool:
            changed = request.wait_for_change and now.version != known
            return changed or now.version < known or (request.wait_for_turn and _is_turn(now, seat))

        if request.wait_for_turn or request.wait_for_change:
            live = await self._wait(live, caller, seat, is_ready)
        return await self._updates.encode(live, caller, seat, after, request.with_effects)

    async def _wait(
        self, live: LiveMatch, caller: Caller, seat: int | None, is_ready: Callable[[LiveMatch], bool]
    ) -> LiveMatch:
        if live.status == STATUS_FINISHED or is_ready(live):
            return live
        until = time.monotonic() + MAX_WAIT_SECONDS
        if caller.deadline is not None:
            until = min(until, caller.deadline - min(0.5, (caller.deadline - time.monotonic()) / 4))
        with self._waits.watch(live.id) as changed:
            while not self._waits.draining and time.monotonic() < until:
                live = await self._repository.load_after(live, changed)
                roles.require_same_seat(live, caller, seat)
                if live.status == STATUS_FINISHED or is_ready(live):
                    break
                await self._waits.sleep(changed, until - time.monotonic(), live)
        return live

    async def _is_resend(self, live: LiveMatch, seat: int, request: api.MakeMoveRequest) -> bool:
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
            entries = (await self._repository.read_log(live, start))[expected + 1 - start.version :]
        changes = map(Change.FromString, entries)
        return next(((change.seat, change.move) for change in changes if change.move), None) == (seat, move)


def _move_in(request: api.MakeMoveRequest) -> Move:
    match request.WhichOneof("choice"):
        case "move":
            return read_move(request.move)
        case "notation":
            return _parse_move(request.notation)
    raise ServiceError("BAD_REQUEST", "send a move or its notation")


def _is_turn(live: LiveMatch, seat: int | None) -> bool:
    return live.human_to_move and live.to_move == seat
