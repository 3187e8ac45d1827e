"""What every way of making a match shares: its seats and tokens, and its first commit."""

import secrets
from collections.abc import Sequence

from google.protobuf.message import Message

from cardtable.engine import Match
from cardtable.service.access import Caller
from cardtable.service.matches import tokens
from cardtable.service.matches.draft import Draft
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.members import Members, bind, player_to_bind
from cardtable.service.matches.occupants import read_occupant
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.shuffles import SECRET_BYTES
from cardtable.service.matches.stored_pb2 import Party, Snapshot
from cardtable.service.searches import Searches
from cardtable.v1.match_service_pb2 import CreateMatchResponse
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, CONTROL_OPEN, Seat
from cardtable.wire.errors import ServiceError


def digest_of(secret: bytes, request: Message, caller: Caller) -> bytes:
    """The same request from another player is not a resend."""
    return tokens.request_digest(secret + caller.player.key.encode() if caller.player else secret, request)


def require_same_request(live: LiveMatch, digest: bytes) -> None:
    if live.snapshot.request != digest:
        raise ServiceError("REQUEST_ID_REUSED", "this request_id has made a different match: use a new UUID")


def tokens_for(secret: bytes, controls: Sequence[int]) -> CreateMatchResponse:
    match_id = tokens.new_match_id(secret)
    return CreateMatchResponse(
        match_id=match_id,
        seat_tokens=[
            tokens.new_token(secret, match_id, f"seat {seat}") if control == CONTROL_HUMAN else ""
            for seat, control in enumerate(controls)
        ],
        spectator_token=tokens.new_token(secret, match_id, "spectator"),
        owner_token=tokens.new_token(secret, match_id, "owner"),
        invite_code=tokens.new_invite(secret, match_id) if CONTROL_OPEN in controls else "",
    )


def first_version(match_id: str, snapshot: Snapshot, match: Match, now: int) -> LiveMatch:
    snapshot.created_at = now
    if snapshot.settings.cut_timeout:
        snapshot.secret = secrets.token_bytes(SECRET_BYTES)
    for stored in snapshot.seats:
        stored.bank = snapshot.settings.clock_initial
    draft = Draft(LiveMatch(match_id, b"", snapshot, match))
    draft.change.created = True
    return draft.finish(now)


class Founder:
    def __init__(self, repository: Repository, members: Members, searches: Searches) -> None:
        self._repository, self._members, self._searches = repository, members, searches

    async def seat(
        self, snapshot: Snapshot, secret: bytes, seats: Sequence[Seat], sides: int, caller: Caller, own: int | None
    ) -> CreateMatchResponse:
        """Fills in the seats and their tokens. A player who calls gets the seat `own`, or else the first human's."""
        states = [read_occupant(occupant, seat, seat % sides) for seat, occupant in enumerate(seats)]
        people = [state.seat for state in states if state.control == CONTROL_HUMAN]
        players = {seat: who for seat, occupant in enumerate(seats) if (who := player_to_bind(occupant, caller))}
        if caller.player and people:
            players.setdefault(own if own is not None and own in people else people[0], caller.player)
        elif not people and "create" not in caller.scopes:
            raise ServiceError("BAD_REQUEST", "without the create scope, a match needs a human's seat for the caller")
        if len({who.key for who in players.values()}) < len(players):
            raise ServiceError("BAD_REQUEST", "a player can have only one seat in a match")

        reply = tokens_for(secret, [state.control for state in states])
        snapshot.spectator.token, snapshot.owner.token = map(tokens.digest, (reply.spectator_token, reply.owner_token))
        snapshot.has_invite, snapshot.hosted = bool(reply.invite_code), bool(people)
        for state, token in zip(states, reply.seat_tokens, strict=True):
            snapshot.seats.add(state=state, party=Party(token=tokens.digest(token)) if token else None)
        for seat, who in players.items():
            bind(snapshot.seats[seat], who.key, await self._members.enter(who, reply.match_id, caller), 1)
        return reply

    async def found(self, live: LiveMatch, invite_code: str = "", earlier: Sequence[bytes] = ()) -> LiveMatch:
        """Returns the match with this id: the new one, or the one that was there."""
        controls, searches = live.seating.controls, self._searches
        bots_only = all(control == CONTROL_BOT for control in controls)
        seeded = live.snapshot.settings.HasField("bot_seed") and CONTROL_BOT in controls
        if searches.bots_only.lagging if bots_only else seeded and searches.seeded.lagging:
            if await self._repository.store.load(live.id) is None:
                message = "the bots are behind, so no such match can be added now"
                raise ServiceError("OVERLOADED", message, retry_after=1)
        else:
            nothing = LiveMatch(live.id, b"", Snapshot(), live.match)
            invite = invite_code and tokens.read_invite(invite_code)[1]
            if await self._repository.commit(nothing, live, renew=True, invite=invite, earlier=earlier):
                return live
        return await self._repository.load(live.id)
