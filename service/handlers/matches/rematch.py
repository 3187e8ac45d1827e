"""Rematch. An offer is a seat taken in the finished match's one successor, and is kept nowhere else."""

import asyncio
import copy

from cardtable.engine import Match
from cardtable.service.callers import tokens
from cardtable.service.callers.access import Caller
from cardtable.service.callers.allowance import SMALL
from cardtable.service.callers.identities import named
from cardtable.service.handlers import permissions
from cardtable.service.handlers.matches.new_matches import commit_new
from cardtable.service.handlers.parts import Parts
from cardtable.service.live.open_matches import unavailable
from cardtable.service.matches.lifecycle import Flagged, Joined, Left, TokenIssued, first_version
from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.matches.seating import Role, show_player
from cardtable.service.matches.stored_pb2 import Snapshot, StoredSeat
from cardtable.service.matches.views import state_for
from cardtable.service.players import blocks
from cardtable.service.players.accounts import bind
from cardtable.service.players.ratings import skill_in
from cardtable.service.stores.keyspace import Publish
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_RESERVED
from cardtable.wire.errors import ServiceError


async def rematch(parts: Parts, request: api.RematchRequest, caller: Caller) -> api.RematchResponse:
    """Three steps, each safe to repeat: make the successor, note that it was made, and take a place in it."""
    permissions.require_credentials(caller)
    finished = await parts.repository.load(request.match_id)
    role = permissions.identify(finished, caller)
    if not caller.token:
        raise ServiceError("TOKEN_MISSING", "a rematch's token is derived from yours: send one of the match's")
    if finished.snapshot.settings.disable_rematch:
        raise ServiceError("REMATCH_DISABLED", "this match was created with rematches disabled")
    if finished.phase is Phase.ABORTED:
        raise ServiceError("NO_REMATCH", "a match that was called off has no rematch")
    if finished.phase is not Phase.FINISHED:
        raise ServiceError("MATCH_NOT_OVER", "only a finished match can have a rematch")
    match_id = tokens.rematch_id(finished.id)
    token = caller.token if caller.player else tokens.new_token(caller.token.encode(), match_id, "rematch")
    if request.withdraw:
        await _withdraw(parts, finished, permissions.require_seat(finished, caller), token)
        return api.RematchResponse()

    async def note_rematch(live: LiveMatch) -> Flagged | None:
        return None if live.snapshot.has_rematch else Flagged("has_rematch")

    async def look_on(live: LiveMatch) -> TokenIssued | None:
        return None if tokens.digest(token) in live.seating.roles else TokenIssued(role, tokens.digest(token))

    if role.seat is not None:
        await _require_no_block(parts, finished, role.seat)
    if not finished.snapshot.has_rematch:
        if role.seat is None and not role.owner:
            raise ServiceError("NO_REMATCH", "a spectator can follow a rematch, but nobody has asked for one")
        parts.access.charge_match(permissions.as_player_of(role.seat, finished.seats, caller))
        match = Match(finished.match.rules, finished.match.players)
        await commit_new(parts, first_version(match_id, _successor(finished, parts.store.now()), match), caller)
    await parts.referee.change(finished.id, note_rematch)
    if role.seat is None:
        live = await parts.referee.change(match_id, look_on)
    else:
        live = await _sit(parts, finished, role.seat, token, caller)
    return api.RematchResponse(match_id=match_id, token=token, state=state_for(live, role.seat, parts.store.now()))


async def _sit(parts: Parts, finished: LiveMatch, seat: int, token: str, caller: Caller) -> LiveMatch:
    was, pool = finished.snapshot.seats[seat], finished.snapshot.settings.pool
    digest, is_new = tokens.digest(token), False

    async def decide(live: LiveMatch) -> Joined | TokenIssued | Left | None:
        nonlocal is_new
        stored = copy.copy(live.snapshot.seats[seat])
        if not (is_new := stored.state.control == CONTROL_RESERVED):
            if not _is_same_person(stored, was, token):
                raise ServiceError("SEAT_TAKEN", "the rematch's owner has given your seat away")
            return None if caller.player or stored.credential.token == digest else TokenIssued(Role(seat), digest)
        parts.allowance.charge(caller, SMALL)
        if not caller.player:
            stored.credential.token = digest
        stored.state.name, stored.state.player_id = was.state.name, was.state.player_id
        if was.state.verified:
            who = caller.player or named(was.state.player_id)
            bind(stored, await parts.open_matches.enter(who, live.id, caller, rated=bool(pool)), live.version + 1)
        return await _sit_in_a_pool(parts, live, stored) if pool else Joined(stored)

    live = await parts.referee.change(tokens.rematch_id(finished.id), decide)
    while live.seating.controls[seat] == CONTROL_RESERVED:  # another's offer had to be withdrawn first
        live = await parts.referee.change(live.id, decide)
    if is_new:
        await _tell_the_others(parts, finished, live)
    return live


async def _sit_in_a_pool(parts: Parts, live: LiveMatch, own: StoredSeat) -> Joined | Left:
    """The last to sit starts the match, unless somebody has started another since they offered."""
    own.arrived, own.last_start = True, await parts.starts.last_of(own.player.key)
    if live.seating.controls.count(CONTROL_RESERVED) > 1:
        return Joined(own)
    seats = {stored.player.key: stored for stored in (*live.snapshot.seats, own) if stored.player.key}
    accounts = await parts.directory.load_all(seats)
    if gone := await parts.starts.claim(live.id, {key: stored.last_start for key, stored in seats.items()}):
        if gone == own.player.key:
            raise ServiceError("TICKET_REPLACED", "this player has just started another match")
        return Left(seats[gone].state.seat)
    await parts.starts.withdraw_others(live.id, accounts.values())
    pool, now = live.snapshot.settings.pool, parts.store.now()
    skills = {stored.state.seat: skill_in(accounts[key], pool, now) for key, stored in seats.items()}
    return Joined(own, skills={seat: (each.rating, each.deviation, each.opponents) for seat, each in skills.items()})


async def _require_no_block(parts: Parts, finished: LiveMatch, seat: int) -> None:
    key, players = finished.snapshot.seats[seat].player.key, list(finished.seating.players)
    if not key or len(players) == 1:
        return
    if await parts.directory.database.read(blocks.kept_from, key, players):
        raise unavailable()


async def _tell_the_others(parts: Parts, finished: LiveMatch, successor: LiveMatch) -> None:
    telling = [
        parts.store.keys(key).write([Publish(f"player:{key}", finished.id.encode())], durable=False)
        for key, (role, _) in finished.seating.players.items()
        if role.seat is not None and successor.seating.controls[role.seat] == CONTROL_RESERVED
    ]
    await asyncio.gather(*telling, return_exceptions=True)  # the offer is made, and the match's state shows it


async def _withdraw(parts: Parts, finished: LiveMatch, seat: int, token: str) -> None:
    async def decide(live: LiveMatch) -> Left | None:
        if not _is_same_person(live.snapshot.seats[seat], finished.snapshot.seats[seat], token):
            return None
        if live.phase is not Phase.SEATING:
            raise ServiceError("MATCH_STARTED", "everyone has accepted, so the rematch is on: resign it instead")
        return Left(seat)

    if finished.snapshot.has_rematch:
        await parts.referee.change(tokens.rematch_id(finished.id), decide)


def _is_same_person(stored: StoredSeat, was: StoredSeat, token: str) -> bool:
    same_player = bool(was.player.key) and stored.player.key == was.player.key
    return same_player or stored.credential.token == tokens.digest(token)


def _successor(finished: LiveMatch, now: int) -> Snapshot:
    """Tokens are stored only as digests, so each new one can be made only when its holder calls."""
    snapshot = Snapshot(settings=finished.snapshot.settings, created_at=now)
    snapshot.settings.ClearField("bot_seed")  # a rematch has fresh cards
    for stored in finished.snapshot.seats:
        skill = {"rating": stored.rating, "deviation": stored.deviation}
        seat = snapshot.seats.add(state=stored.state, in_party=stored.in_party, **skill).state
        seat.moves_by_bot = 0
        if seat.verified:  # a player's name is only ever in a seat that is bound to them
            show_player(seat, "", "")
            seat.verified = False
        if seat.control != CONTROL_BOT:
            seat.control = CONTROL_RESERVED
            seat.ClearField("bot")
    return snapshot
