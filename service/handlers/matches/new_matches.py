"""What CreateMatch, ForkMatch and Rematch share: a new match's seats and tokens, and its first commit."""

from collections.abc import Sequence

from cardtable.service.callers import tokens
from cardtable.service.callers.access import Caller
from cardtable.service.callers.identities import key_of
from cardtable.service.callers.resends import Request
from cardtable.service.handlers.fields import read_occupant
from cardtable.service.handlers.parts import Parts
from cardtable.service.handlers.permissions import is_a_persons, player_to_bind
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.stored_pb2 import Credential, Snapshot
from cardtable.service.matches.views import state_for
from cardtable.service.overload.searches import Searches
from cardtable.service.players.accounts import bind
from cardtable.service.stores.base import weight_of
from cardtable.v1.match_service_pb2 import CreateMatchResponse
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, Seat
from cardtable.wire.errors import ServiceError

_DEALS_IN_A_USUAL_MATCH = 10


async def fill_seats(
    parts: Parts,
    snapshot: Snapshot,
    match_id: str,
    request: Request,
    seats: Sequence[Seat],
    sides: int,
    caller: Caller,
    own: int | None = None,
) -> str:
    """Gives any invite code. A player who calls gets the seat `own`, or else the first human's."""
    states = [read_occupant(occupant, seat, seat % sides) for seat, occupant in enumerate(seats)]
    people = [state.seat for state in states if state.control == CONTROL_HUMAN]
    players = {seat: who for seat, occupant in enumerate(seats) if (who := player_to_bind(occupant, caller))}
    if caller.player and people:
        players.setdefault(own if own is not None and own in people else people[0], caller.player)
    elif not people and "create" not in caller.scopes:
        raise ServiceError("BAD_REQUEST", "without the create scope, a match needs a human's seat for the caller")
    invited = [state.invited_player_id for state in states if state.invited_player_id]
    keys = [*(who.key for who in players.values()), *map(key_of, invited)]
    if invited and not (caller.player or caller.key):
        raise ServiceError("NOT_PERMITTED", "a challenge needs a player's token or an API key")
    if invited and caller.player and not people:
        raise ServiceError("BAD_REQUEST", "a challenge needs a human's seat for the caller")
    if len(set(keys)) < len(keys):
        raise ServiceError("BAD_REQUEST", "a player can have only one seat in a match")

    snapshot.request = request.digest
    reply = _tokens_for(request.secret, match_id, snapshot.created_at, seats)
    snapshot.spectator.token, snapshot.owner.token = map(tokens.digest, (reply.spectator_token, reply.owner_token))
    snapshot.has_invite, snapshot.hosted = bool(reply.invite_code), bool(people)
    for state, token in zip(states, reply.seat_tokens, strict=True):
        snapshot.seats.add(state=state, credential=Credential(token=tokens.digest(token)) if token else None)
    for stored in snapshot.seats if invited else ():  # nobody asked for it, so it shows only names that support can see
        stored.state.name = stored.state.player_id = ""
    for seat, who in players.items():
        bind(snapshot.seats[seat], await parts.open_matches.enter(who, match_id, caller), 1)
    for player_id in invited:
        await parts.open_matches.invite(player_id, match_id, keys)
    return reply.invite_code


async def commit_new(
    parts: Parts,
    live: LiveMatch,
    caller: Caller,
    invite_code: str = "",
    earlier: Sequence[bytes] = (),
    log_of: str = "",
) -> LiveMatch:
    """Returns the match with this id: the new one, or the one that was there."""
    try:
        _require_bots(parts.searches, live)
        _charge(parts, live, caller)
    except ServiceError:
        if await parts.store.load(live.id) is None:  # a resend is not refused
            raise
        return await parts.repository.load(live.id)
    return await parts.referee.create(live, invite_code and tokens.read_invite(invite_code)[1], earlier, log_of)


def reply_with_tokens(live: LiveMatch, request: Request, seats: Sequence[Seat], now: int) -> CreateMatchResponse:
    """Only for the request that made the match, or a resend that is in time."""
    request.require_resend_of(live.snapshot.request, live.snapshot.created_at, now)
    reply = _tokens_for(request.secret, live.id, live.snapshot.created_at, seats)
    reply.state.CopyFrom(state_for(live, None, now))
    return reply


def _tokens_for(secret: bytes, match_id: str, created_at: int, seats: Sequence[Seat]) -> CreateMatchResponse:
    """The time is part of them, so a request that is sent again once its match has gone gets none of the old ones."""
    secret += created_at.to_bytes(8)
    return CreateMatchResponse(
        match_id=match_id,
        seat_tokens=[
            tokens.new_token(secret, match_id, f"seat {seat}") if is_a_persons(occupant) else ""
            for seat, occupant in enumerate(seats)
        ],
        spectator_token=tokens.new_token(secret, match_id, "spectator"),
        owner_token=tokens.new_token(secret, match_id, "owner"),
        invite_code=tokens.new_invite(secret, match_id) if any(occupant.open for occupant in seats) else "",
    )


def _require_bots(searches: Searches, live: LiveMatch) -> None:
    controls = live.seating.controls
    bots_only = all(control == CONTROL_BOT for control in controls)
    seeded = live.snapshot.settings.HasField("bot_seed") and CONTROL_BOT in controls
    if searches.bots_only.lagging if bots_only else seeded and searches.seeded.lagging:
        raise ServiceError("OVERLOADED", "the bots are behind, so no such match can be added now", retry_after=1)


def _charge(parts: Parts, live: LiveMatch, caller: Caller) -> None:
    """A long match is paid for now, since the moves that it will take are not."""
    rules, settings = live.match.rules, live.snapshot.settings
    extra_length = (
        rules.deals // _DEALS_IN_A_USUAL_MATCH if rules.deals else max(rules.target // rules.usual_target - 1, 0)
    )
    weight = weight_of(live.snapshot.SerializeToString(), live.version) + extra_length
    parts.allowance.charge(caller, weight, settings.ttl + settings.clock_initial * live.match.players)
