"""The calls about who sits where: JoinMatch, DeclineMatch, Cut, Resign, SetAutopilot and SetSeat."""

import copy
from functools import partial

from cardtable.service.callers import tokens
from cardtable.service.callers.access import Caller
from cardtable.service.callers.allowance import SMALL
from cardtable.service.callers.resends import Request, reused
from cardtable.service.handlers import permissions
from cardtable.service.handlers.fields import read_bot, read_occupant
from cardtable.service.handlers.parts import Parts
from cardtable.service.matches import lifecycle
from cardtable.service.matches.lifecycle import AutopilotSet, CutMade, Joined, SeatSet
from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.matches.stored_pb2 import SeatRequest
from cardtable.service.matches.views import state_for
from cardtable.service.players.accounts import bind
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.seat_pb2 import CONTROL_AUTOPILOT, CONTROL_HUMAN, CONTROL_OPEN, CONTROL_RESIGNED
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import required_number
from cardtable.wire.limits import MAX_CUT_BYTES
from cardtable.wire.names import read_name


async def join_match(parts: Parts, request: api.JoinMatchRequest, caller: Caller) -> api.JoinMatchResponse:
    name = read_name(request.name)
    if request.match_id and request.invite_code:
        raise ServiceError("BAD_REQUEST", "send an invite_code, or a match_id to accept a challenge, but not both")
    if request.match_id:
        permissions.require_player(caller)
    match_id = request.match_id or await _find_invite(parts, request.invite_code, caller)
    if request.validate_only:
        return await _check_join(parts, match_id, request, caller)
    sent = await parts.resends.read(request, caller, "invite_code")
    token = tokens.new_token(sent.secret, match_id, "joined")

    async def decide(live: LiveMatch) -> Joined | None:
        if _is_resend(live, sent, token, parts.store.now()) or (caller.player and permissions.role_of(live, caller)):
            return None
        seat = _seat_to_take(live, request, caller)
        parts.allowance.charge(caller, SMALL)
        stored = copy.copy(live.snapshot.seats[seat])
        stored.credential.token = tokens.digest(token)
        if name and not stored.state.invited_player_id:
            stored.state.name = name
        if caller.player:
            bind(stored, await parts.open_matches.enter(caller.player, match_id, caller), live.version + 1)
        return Joined(stored, SeatRequest(id=sent.id, request=sent.digest, sent_at=parts.store.now()))

    live = await parts.referee.change(match_id, decide)
    seat = _seat_with(live, token)
    if seat is None and caller.player and (role := permissions.role_of(live, caller)):
        seat, token = role.seat, caller.token
    if seat is None:
        raise ServiceError("SEAT_TAKEN", "this request took a seat that has since been left or given away")
    state = state_for(live, seat, parts.store.now())
    return api.JoinMatchResponse(match_id=match_id, seat=seat, seat_token=token, state=state)


async def decline_match(parts: Parts, request: api.DeclineMatchRequest, caller: Caller) -> api.DeclineMatchResponse:
    """One that has been called off already needs no answer."""
    key = permissions.require_player(caller).key
    if (await parts.referee.decline(request.match_id, key)).phase is not Phase.ABORTED:
        raise _not_challenged()
    return api.DeclineMatchResponse()


async def cut(parts: Parts, request: api.CutRequest, caller: Caller) -> api.CutResponse:
    permissions.require_credentials(caller)
    if not 0 < len(request.cut) <= MAX_CUT_BYTES:
        raise ServiceError("BAD_REQUEST", f"a cut is from 1 to {MAX_CUT_BYTES} bytes, not {len(request.cut)}")

    async def decide(live: LiveMatch) -> CutMade | None:
        seat = permissions.require_seat(live, caller)
        is_resend = any((made.seat, made.cut) == (seat, request.cut) for made in live.snapshot.cuts)
        return None if is_resend else CutMade(seat, request.cut)

    live = await parts.referee.change(request.match_id, decide)
    return api.CutResponse(state=state_for(live, permissions.require_seat(live, caller), parts.store.now()))


async def resign(parts: Parts, request: api.ResignRequest, caller: Caller) -> api.ResignResponse:
    permissions.require_credentials(caller)

    def seat_in(live: LiveMatch) -> int | None:
        if permissions.has_left(live, caller):
            return None
        seat = permissions.require_seat(live, caller)
        if live.seating.controls[seat] != CONTROL_RESIGNED:
            lifecycle.require_unfinished(live)
        return seat

    live = await parts.referee.give_up(request.match_id, seat_in)
    return api.ResignResponse(state=state_for(live, seat_in(live), parts.store.now()))


async def set_autopilot(parts: Parts, request: api.SetAutopilotRequest, caller: Caller) -> api.SetAutopilotResponse:
    permissions.require_credentials(caller)

    async def decide(live: LiveMatch) -> AutopilotSet | None:
        seat = permissions.require_seat(live, caller)
        expected = required_number(request, "expected_version")
        bot, stored = read_bot(request.bot) if request.HasField("bot") else "", live.snapshot.seats[seat]
        if (stored.state.control, stored.state.bot.name) == (CONTROL_AUTOPILOT if bot else CONTROL_HUMAN, bot):
            return None
        if not stored.changed_version <= expected <= live.version:
            message = f"expected_version must be from {stored.changed_version}, when this seat last changed"
            raise ServiceError("STALE_VERSION", f"{message}, to {live.version}: get the match's state")
        (trigger := AutopilotSet(seat, bot)).check(live)  # before it is paid for
        if bot:
            parts.allowance.charge(caller, SMALL)
        return trigger

    live = await parts.referee.change(request.match_id, decide)
    return api.SetAutopilotResponse(state=state_for(live, permissions.require_seat(live, caller), parts.store.now()))


async def set_seat(parts: Parts, request: api.SetSeatRequest, caller: Caller) -> api.SetSeatResponse:
    permissions.require_credentials(caller)
    if request.occupant.HasField("invited_player_id"):
        raise ServiceError("BAD_REQUEST", "a challenge is made with CreateMatch")
    sent = await parts.resends.read(request, caller)
    token = tokens.new_token(sent.secret, request.match_id, "seated")

    async def decide(live: LiveMatch) -> SeatSet | None:
        permissions.require_owner(live, caller)
        if _is_resend(live, sent, token, parts.store.now()):
            return None
        was = live.snapshot.seats[_read_seat(live, request)]
        stored = copy.copy(was)
        stored.state.CopyFrom(read_occupant(request.occupant, was.state.seat, was.state.side))
        stored.state.moves_by_bot, is_human = was.state.moves_by_bot, stored.state.control == CONTROL_HUMAN
        stored.credential.token = tokens.digest(token) if is_human else b""
        stored.ClearField("player")
        trigger = SeatSet(stored, SeatRequest(id=sent.id, request=sent.digest, sent_at=parts.store.now()))
        trigger.check(live)  # before a player's list has the match
        if is_human and _would_show_a_hand(live, caller):
            message = "in a match with players, seating a human after the deal needs an API key: seat a bot instead"
            raise ServiceError("NOT_PERMITTED", message)
        if who := permissions.player_to_bind(request.occupant, caller):
            if who.key in live.seating.players and was.player.key != who.key:
                raise ServiceError("BAD_REQUEST", "that player has another seat in this match")
            bind(trigger.seat, await parts.open_matches.enter(who, live.id, caller), live.version + 1)
        parts.allowance.charge(caller, SMALL)
        return trigger

    live = await parts.referee.change(request.match_id, decide)
    works = _seat_with(live, token) is not None
    return api.SetSeatResponse(state=state_for(live, None, parts.store.now()), seat_token=token if works else "")


async def _find_invite(parts: Parts, code: str, caller: Caller) -> str:
    match_id = await parts.access.try_code(caller, partial(parts.store.find_invite, *tokens.read_invite(code)))
    if match_id is None:
        raise ServiceError("INVITE_NOT_FOUND", "no match has this invite code: it may be mistyped, or have expired")
    return match_id


async def _check_join(
    parts: Parts, match_id: str, request: api.JoinMatchRequest, caller: Caller
) -> api.JoinMatchResponse:
    """A match that has been dealt has no seat to take, so only its own players are shown it."""
    live = await parts.repository.load(match_id)
    if caller.player and (role := permissions.role_of(live, caller)):
        seat, token, viewer = role.seat, caller.token, role.seat
    else:
        seat, token, viewer = _seat_to_take(live, request, caller), "", None
        if caller.player:
            await parts.open_matches.check_entry(caller.player, match_id, caller)
    await parts.repository.renew(live)
    state = state_for(live, viewer, parts.store.now())
    return api.JoinMatchResponse(match_id=match_id, seat=seat, seat_token=token, state=state)


def _seat_to_take(live: LiveMatch, request: api.JoinMatchRequest, caller: Caller) -> int:
    lifecycle.require_unfinished(live)
    if caller.player and caller.player.key in live.seating.invited:
        return live.seating.invited[caller.player.key]
    if request.match_id:
        raise _not_challenged()
    lifecycle.require_vacancy(live)
    free = [state.seat for state in live.seats if state.control == CONTROL_OPEN]
    if not free:
        raise ServiceError("MATCH_FULL", "every seat in this match is taken, or kept for someone")
    seat = _read_seat(live, request) if request.HasField("seat") else free[0]
    if seat not in free:
        raise ServiceError("SEAT_TAKEN", f"seat {seat} is taken: the open seats are {free}")
    return seat


def _not_challenged() -> ServiceError:
    return ServiceError("NOT_PERMITTED", "this match has no challenge for this token's player")


def _is_resend(live: LiveMatch, sent: Request, token: str, now: int) -> bool:
    for earlier in live.snapshot.seat_requests:
        if earlier.id == sent.id:
            sent.require_resend_of(earlier.request, earlier.sent_at, now)
            return True
    if _seat_with(live, token) is not None:  # the match no longer has a note of that request
        raise reused("has taken a seat in this match")
    return False


def _read_seat(live: LiveMatch, request: api.JoinMatchRequest | api.SetSeatRequest) -> int:
    seat = required_number(request, "seat")
    if seat >= live.match.players:
        raise ServiceError("BAD_REQUEST", f"there is no seat {seat}: they go from 0 to {live.match.players - 1}")
    return seat


def _would_show_a_hand(live: LiveMatch, caller: Caller) -> bool:
    """An owner who is not the operator may be one of the players, who would see the cards of any seat they took."""
    return live.is_dealt and bool(live.seating.players) and caller.key is None


def _seat_with(live: LiveMatch, token: str) -> int | None:
    role = live.seating.roles.get(tokens.digest(token))
    return role and role.seat
