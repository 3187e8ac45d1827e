"""The calls that change who sits where: JoinMatch, Resign, SetAutopilot and SetSeat."""

from google.protobuf.message import Message

from cardtable.service.access import Access, Caller
from cardtable.service.matches import roles, tokens
from cardtable.service.matches.draft import Draft
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.occupants import read_bot, read_occupant
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.stored_pb2 import SeatRequest
from cardtable.service.matches.views import state_for
from cardtable.v1 import event_pb2 as events
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_WAITING
from cardtable.v1.seat_pb2 import (
    CONTROL_AUTOPILOT,
    CONTROL_HUMAN,
    CONTROL_OPEN,
    CONTROL_RESERVED,
    CONTROL_RESIGNED,
)
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.limits import MAX_NAME_LENGTH, check_length

_LEAVERS_KEPT = 8
_REQUESTS_KEPT = 64


class SeatCalls:
    def __init__(self, repository: Repository, access: Access) -> None:
        self._repository = repository
        self._store = repository.store
        self._access = access

    async def join_match(self, request: api.JoinMatchRequest, caller: Caller) -> api.JoinMatchResponse:
        check_length("name", request.name, MAX_NAME_LENGTH)
        secret = tokens.read_request_id(request.request_id)
        match_id = await self._find_invite(request.invite_code, caller)
        token = tokens.new_token(secret, match_id, "joined")
        mark = _mark(secret, request, "invite_code")

        async def decide(live: LiveMatch) -> LiveMatch | None:
            if _is_resend(live, mark):
                return None
            roles.require_unfinished(live)
            free = [stored.state.seat for stored in live.snapshot.seats if stored.state.control == CONTROL_OPEN]
            if not free:
                raise ServiceError("MATCH_FULL", "every seat in this match is taken")
            seat = _read_seat(live, request) if request.HasField("seat") else free[0]
            if seat not in free:
                raise ServiceError("SEAT_TAKEN", f"seat {seat} is taken: the open seats are {free}")
            draft = Draft(live)
            stored = draft.edit().seats[seat]
            _seat_party(draft, seat, token, mark)
            stored.state.name = request.name or stored.state.name
            draft.set_control(seat, CONTROL_HUMAN, events.SEAT_CHANGE_JOINED)
            return draft.finish(self._store.now())

        live = await self._repository.change(match_id, decide)
        if (seat := _seat_with(live, token)) is None:
            raise ServiceError("SEAT_TAKEN", "this request took a seat that has since been left or given away")
        state = state_for(live, seat, self._store.now())
        return api.JoinMatchResponse(match_id=match_id, seat=seat, seat_token=token, state=state)

    async def resign(self, request: api.ResignRequest, caller: Caller) -> api.ResignResponse:
        roles.require_credentials(caller)
        token = tokens.digest(caller.token)

        async def decide(live: LiveMatch) -> LiveMatch | None:
            if token in live.snapshot.leavers:
                return None
            seat = roles.require_seat(live, caller)
            if live.snapshot.seats[seat].state.control == CONTROL_RESIGNED:
                return None
            roles.require_unfinished(live)
            draft = Draft(live)
            if live.status == STATUS_WAITING:
                _leave(draft, seat)
            else:
                draft.resign(seat, events.SEAT_CHANGE_RESIGNED)
            return draft.finish(self._store.now())

        live = await self._repository.change(request.match_id, decide)
        seat = None if token in live.snapshot.leavers else roles.require_seat(live, caller)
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
            roles.require_playing(live)
            roles.require_not_resigned(live, seat)
            draft = Draft(live)
            draft.set_control(seat, control, events.SEAT_CHANGE_AUTOPILOT, bot)
            return draft.finish(self._store.now())

        live = await self._repository.change(request.match_id, decide)
        return api.SetAutopilotResponse(state=state_for(live, roles.require_seat(live, caller), self._store.now()))

    async def set_seat(self, request: api.SetSeatRequest, caller: Caller) -> api.SetSeatResponse:
        roles.require_owners_credentials(caller)
        secret = tokens.read_request_id(request.request_id)
        token = tokens.new_token(secret, request.match_id, "seated")
        mark = _mark(secret, request)

        async def decide(live: LiveMatch) -> LiveMatch | None:
            roles.require_owner(live, caller)
            if _is_resend(live, mark):
                return None
            seat = _read_seat(live, request)
            state = read_occupant(request.occupant, seat, live.snapshot.seats[seat].state.side)
            roles.require_unfinished(live)
            if state.control == CONTROL_OPEN and not (live.status == STATUS_WAITING and live.snapshot.has_invite):
                message = "a seat can be opened only while the invite is out: seat a human and pass on the token"
                raise ServiceError("MATCH_STARTED", message)
            draft = Draft(live)
            draft.edit().seats[seat].state.CopyFrom(state)
            _seat_party(draft, seat, token if state.control == CONTROL_HUMAN else "", mark)
            draft.set_control(seat, state.control, events.SEAT_CHANGE_SET_BY_OWNER, state.bot.name)
            return draft.finish(self._store.now())

        live = await self._repository.change(request.match_id, decide)
        works = _seat_with(live, token) is not None
        return api.SetSeatResponse(state=state_for(live, None, self._store.now()), seat_token=token if works else "")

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


def _mark(secret: bytes, request: Message, *ignored: str) -> SeatRequest:
    return SeatRequest(id=tokens.digest(secret.hex())[:8], request=tokens.request_digest(secret, request, *ignored))


def _is_resend(live: LiveMatch, mark: SeatRequest) -> bool:
    earlier = [other for other in live.snapshot.seat_requests if other.id == mark.id]
    if earlier and earlier != [mark]:
        raise ServiceError("REQUEST_ID_REUSED", "this request_id has been used in this match: use a new UUID")
    return bool(earlier)


def _seat_party(draft: Draft, seat: int, token: str, mark: SeatRequest) -> None:
    snapshot = draft.edit()
    snapshot.seats[seat].party.token = tokens.digest(token) if token else b""
    snapshot.seat_requests.append(mark)
    del snapshot.seat_requests[:-_REQUESTS_KEPT]


def _seat_with(live: LiveMatch, token: str) -> int | None:
    held = [stored.party.token for stored in live.snapshot.seats]
    return held.index(tokens.digest(token)) if tokens.digest(token) in held else None


def _leave(draft: Draft, seat: int) -> None:
    """A rematch has no invite, so there the seat is kept for the owner to fill."""
    snapshot = draft.edit()
    stored = snapshot.seats[seat]
    snapshot.leavers.append(stored.party.token)
    del snapshot.leavers[:-_LEAVERS_KEPT]
    stored.ClearField("party")
    stored.state.name = stored.state.player_id = ""
    draft.set_control(seat, CONTROL_OPEN if snapshot.has_invite else CONTROL_RESERVED, events.SEAT_CHANGE_RESIGNED)
