"""The calls about who sits where: JoinMatch, Cut, Resign, SetAutopilot and SetSeat."""

from collections.abc import Callable

from cardtable.service.access import Access, Caller
from cardtable.service.allowance import SMALL, Allowance
from cardtable.service.matches import roles, tokens
from cardtable.service.matches.draft import Draft
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.members import Members, bind, player_to_bind
from cardtable.service.matches.occupants import read_bot, read_occupant
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.resends import Request, Resends, reused
from cardtable.service.matches.views import state_for
from cardtable.v1 import event_pb2 as events
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_WAITING
from cardtable.v1.seat_pb2 import (
    CONTROL_AUTOPILOT,
    CONTROL_HUMAN,
    CONTROL_OPEN,
    CONTROL_RESIGNED,
)
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.limits import MAX_CUT_BYTES, MAX_NAME_LENGTH, check_length

_REQUESTS_KEPT = 64


async def give_up(
    repository: Repository, match_id: str, seat_in: Callable[[LiveMatch], int | None], *, even_if_full: bool = False
) -> LiveMatch:
    """Leave the seat before the start, or resign it. Once a rated match has its players, leaving loses."""
    must_start = True

    async def decide(live: LiveMatch) -> LiveMatch | None:
        nonlocal must_start
        seat = seat_in(live)
        must_start = False
        if seat is None or live.seating.controls[seat] == CONTROL_RESIGNED or live.status == STATUS_FINISHED:
            return None
        draft = Draft(live)
        if live.status != STATUS_WAITING:
            draft.resign(seat, events.SEAT_CHANGE_RESIGNED)
        elif live.snapshot.settings.pool and live.seating.filled:
            must_start = True
            draft.start_without_cuts()
        else:
            draft.leave(seat, events.SEAT_CHANGE_RESIGNED)
        return draft.finish(repository.store.now())

    while must_start:
        live = await repository.change(match_id, decide, even_if_full=even_if_full)
    return live


class SeatCalls:
    def __init__(
        self, repository: Repository, members: Members, resends: Resends, access: Access, allowance: Allowance
    ) -> None:
        self._members = members
        self._repository = repository
        self._store = repository.store
        self._resends = resends
        self._access = access
        self._allowance = allowance

    async def join_match(self, request: api.JoinMatchRequest, caller: Caller) -> api.JoinMatchResponse:
        check_length("name", request.name, MAX_NAME_LENGTH)
        match_id = await self._find_invite(request.invite_code, caller)
        sent = await self._resends.read(request, caller, "invite_code")
        token = tokens.new_token(sent.secret, match_id, "joined")

        async def decide(live: LiveMatch) -> LiveMatch | None:
            if self._is_resend(live, sent, token) or (caller.player and roles.role_of(live, caller)):
                return None
            roles.require_unfinished(live)
            if live.status == STATUS_WAITING and live.snapshot.hosted and not live.has_humans:
                raise ServiceError("INVITE_NOT_FOUND", "this invite is closed: everyone has left the match")
            free = [stored.state.seat for stored in live.snapshot.seats if stored.state.control == CONTROL_OPEN]
            if not free:
                raise ServiceError("MATCH_FULL", "every seat in this match is taken")
            seat = _read_seat(live, request) if request.HasField("seat") else free[0]
            if seat not in free:
                raise ServiceError("SEAT_TAKEN", f"seat {seat} is taken: the open seats are {free}")
            draft = Draft(live)
            stored = draft.edit().seats[seat]
            self._seat_party(draft, seat, token, sent, caller)
            stored.state.name = request.name or stored.state.name
            if who := caller.player:
                bind(stored, who.key, await self._members.enter(who, match_id, caller), live.version + 1)
            draft.set_control(seat, CONTROL_HUMAN, events.SEAT_CHANGE_JOINED)
            return draft.finish(self._store.now())

        live = await self._repository.change(match_id, decide)
        seat = _seat_with(live, token)
        if seat is None and caller.player and (role := roles.role_of(live, caller)):
            seat, token = role.seat, caller.token
        if seat is None:
            raise ServiceError("SEAT_TAKEN", "this request took a seat that has since been left or given away")
        state = state_for(live, seat, self._store.now())
        return api.JoinMatchResponse(match_id=match_id, seat=seat, seat_token=token, state=state)

    async def cut(self, request: api.CutRequest, caller: Caller) -> api.CutResponse:
        roles.require_credentials(caller)
        if not 0 < len(request.cut) <= MAX_CUT_BYTES:
            raise ServiceError("BAD_REQUEST", f"a cut is from 1 to {MAX_CUT_BYTES} bytes, not {len(request.cut)}")

        async def decide(live: LiveMatch) -> LiveMatch | None:
            seat = roles.require_seat(live, caller)
            if not live.snapshot.secret:
                raise ServiceError("BAD_REQUEST", "this match has no fair shuffle, so there is nothing to cut")
            made = next((each.cut for each in live.snapshot.cuts if each.seat == seat), b"")
            if made == request.cut:
                return None
            if made:
                raise ServiceError("ALREADY_CUT", "this seat has made another cut, which cannot be changed")
            if live.status != STATUS_WAITING:
                raise ServiceError("MATCH_STARTED", "the match has started without this seat's cut")
            draft = Draft(live)
            draft.cut(seat, request.cut)
            return draft.finish(self._store.now())

        live = await self._repository.change(request.match_id, decide)
        return api.CutResponse(state=state_for(live, roles.require_seat(live, caller), self._store.now()))

    async def resign(self, request: api.ResignRequest, caller: Caller) -> api.ResignResponse:
        roles.require_credentials(caller)

        def seat_in(live: LiveMatch) -> int | None:
            if roles.has_left(live, caller):
                return None
            seat = roles.require_seat(live, caller)
            if live.seating.controls[seat] != CONTROL_RESIGNED:
                roles.require_unfinished(live)
            return seat

        live = await give_up(self._repository, request.match_id, seat_in)
        seat = seat_in(live)
        return api.ResignResponse(state=state_for(live, seat, self._store.now()))

    async def set_autopilot(self, request: api.SetAutopilotRequest, caller: Caller) -> api.SetAutopilotResponse:
        roles.require_credentials(caller)

        async def decide(live: LiveMatch) -> LiveMatch | None:
            seat = roles.require_seat(live, caller)
            expected = required_number(request, "expected_version")
            bot = read_bot(request.bot) if request.HasField("bot") else ""
            control, stored = CONTROL_AUTOPILOT if bot else CONTROL_HUMAN, live.snapshot.seats[seat]
            if (stored.state.control, stored.state.bot.name) == (control, bot):
                return None
            if not stored.changed_version <= expected <= live.version:
                message = f"expected_version must be from {stored.changed_version}, when this seat last changed"
                raise ServiceError("STALE_VERSION", f"{message}, to {live.version}: get the match's state")
            if bot and live.snapshot.settings.disable_autopilot:
                raise ServiceError("AUTOPILOT_DISABLED", "this match was created with autopilot disabled")
            roles.require_playing(live)
            roles.require_not_resigned(live, seat)
            if bot:
                self._allowance.charge(caller, SMALL)
            draft = Draft(live)
            draft.set_control(seat, control, events.SEAT_CHANGE_AUTOPILOT, bot)
            return draft.finish(self._store.now())

        live = await self._repository.change(request.match_id, decide)
        return api.SetAutopilotResponse(state=state_for(live, roles.require_seat(live, caller), self._store.now()))

    async def set_seat(self, request: api.SetSeatRequest, caller: Caller) -> api.SetSeatResponse:
        roles.require_credentials(caller)
        sent = await self._resends.read(request, caller)
        token = tokens.new_token(sent.secret, request.match_id, "seated")

        async def decide(live: LiveMatch) -> LiveMatch | None:
            roles.require_owner(live, caller)
            if self._is_resend(live, sent, token):
                return None
            seat = _read_seat(live, request)
            state = read_occupant(request.occupant, seat, live.snapshot.seats[seat].state.side)
            roles.require_unfinished(live)
            if live.snapshot.settings.pool:
                raise ServiceError("NOT_PERMITTED", "nobody can change the seats of a rated match")
            if state.control == CONTROL_OPEN and not (live.status == STATUS_WAITING and live.snapshot.has_invite):
                message = "a seat can be opened only while the invite is out: seat a human and pass on the token"
                raise ServiceError("MATCH_STARTED", message)
            if state.control == CONTROL_HUMAN and _would_show_a_hand(live, caller):
                message = "in a match with players, seating a human after the deal needs an API key: seat a bot instead"
                raise ServiceError("NOT_PERMITTED", message)
            draft = Draft(live)
            stored = draft.edit().seats[seat]
            state.moves_by_bot = stored.state.moves_by_bot
            stored.state.CopyFrom(state)
            stored.ClearField("player")
            if who := player_to_bind(request.occupant, caller):
                if who.key in live.seating.players and live.snapshot.seats[seat].player.key != who.key:
                    raise ServiceError("BAD_REQUEST", "that player has another seat in this match")
                bind(stored, who.key, await self._members.enter(who, live.id, caller), live.version + 1)
            self._seat_party(draft, seat, token if state.control == CONTROL_HUMAN else "", sent, caller)
            draft.set_control(seat, state.control, events.SEAT_CHANGE_SET_BY_OWNER, state.bot.name)
            return draft.finish(self._store.now())

        live = await self._repository.change(request.match_id, decide)
        works = _seat_with(live, token) is not None
        return api.SetSeatResponse(state=state_for(live, None, self._store.now()), seat_token=token if works else "")

    def _is_resend(self, live: LiveMatch, sent: Request, token: str) -> bool:
        for earlier in live.snapshot.seat_requests:
            if earlier.id == sent.id:
                sent.require_resend_of(earlier.request, earlier.sent_at, self._store.now())
                return True
        if _seat_with(live, token) is not None:  # the match no longer has a note of that request
            raise reused("has taken a seat in this match")
        return False

    def _seat_party(self, draft: Draft, seat: int, token: str, sent: Request, caller: Caller) -> None:
        self._allowance.charge(caller, SMALL)
        snapshot = draft.edit()
        snapshot.seats[seat].party.token = tokens.digest(token) if token else b""
        snapshot.seat_requests.add(id=sent.id, request=sent.digest, sent_at=self._store.now())
        del snapshot.seat_requests[:-_REQUESTS_KEPT]

    async def _find_invite(self, code: str, caller: Caller) -> str:
        partition, invite = tokens.read_invite(code)
        self._access.charge_invite(caller)
        match_id: str | None = ""
        try:
            match_id = await self._store.find_invite(partition, invite)
        finally:
            if match_id is not None:  # a right code, or a store that is down, is no guess
                self._access.charge_invite(caller, -1)
        if match_id is None:
            raise ServiceError("INVITE_NOT_FOUND", "no match has this invite code: it may be mistyped, or have expired")
        return match_id


def _read_seat(live: LiveMatch, request: api.JoinMatchRequest | api.SetSeatRequest) -> int:
    seat = required_number(request, "seat")
    if seat >= live.match.players:
        raise ServiceError("BAD_REQUEST", f"there is no seat {seat}: they go from 0 to {live.match.players - 1}")
    return seat


def _would_show_a_hand(live: LiveMatch, caller: Caller) -> bool:
    """An owner who is not the operator may be one of the players, who would see the cards of any seat they took."""
    return live.status != STATUS_WAITING and bool(live.seating.players) and caller.key is None


def _seat_with(live: LiveMatch, token: str) -> int | None:
    held = [stored.party.token for stored in live.snapshot.seats]
    return held.index(tokens.digest(token)) if tokens.digest(token) in held else None
