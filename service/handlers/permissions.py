"""What a caller's token makes them in a match, and for which player they may act.

Tokens are compared by their digests, so the time that a comparison takes gives nothing away.
"""

from collections.abc import Sequence
from dataclasses import replace

from cardtable.service.callers.access import Caller, Identity
from cardtable.service.callers.identities import key_of, named
from cardtable.service.callers.tokens import digest
from cardtable.service.live.repository import Repository
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.seating import Role
from cardtable.service.players.accounts import Account
from cardtable.service.players.directory import Directory, no_such_player
from cardtable.v1.seat_pb2 import Seat, SeatState
from cardtable.wire.errors import ServiceError


def require_credentials(caller: Caller) -> None:
    """The check that needs no look at the match."""
    if not caller.token and not is_admin(caller):
        raise ServiceError("TOKEN_MISSING", "send one of the match's tokens as `authorization: Bearer TOKEN`")


def role_of(live: LiveMatch, caller: Caller) -> Role | None:
    """By the caller's token."""
    if caller.player is None:
        return live.seating.roles.get(digest(caller.token))
    role, dead_up_to = live.seating.players.get(caller.player.key, (None, 0))
    return role if caller.player.issued_at > dead_up_to else None


def identify(live: LiveMatch, caller: Caller) -> Role:
    if not caller.token:
        require_credentials(caller)
        return Role(owner=True)
    if role := role_of(live, caller):
        if role.seat is not None and live.seating.players and not caller.player:
            caller.act_for(live.snapshot.seats[role.seat].player.key)
        return role
    if caller.player:
        raise ServiceError("NOT_PERMITTED", "this token's player has no seat in this match")
    raise ServiceError("TOKEN_WRONG", "this token is not one of this match's, or it has been replaced")


async def visit(repository: Repository, match_id: str, caller: Caller) -> tuple[LiveMatch, int | None]:
    """A match and the caller's seat, for a call that only reads it. That renews it too."""
    require_credentials(caller)
    live = await repository.load(match_id)
    seat = identify(live, caller).seat
    await repository.renew(live)
    return live, seat


def has_left(live: LiveMatch, caller: Caller) -> bool:
    """Before the start."""
    held = digest(caller.player.key if caller.player else caller.token)
    return held in live.snapshot.leavers and role_of(live, caller) is None


def require_seat(live: LiveMatch, caller: Caller) -> int:
    if (seat := identify(live, caller).seat) is None:
        raise ServiceError("NOT_PERMITTED", "only a player may do this: send a seat's token")
    return seat


def require_same_seat(live: LiveMatch, caller: Caller, seat: int | None) -> None:
    """For a call that has waited. A player's token stays the same when they change seats."""
    if identify(live, caller).seat != seat:
        raise ServiceError("NOT_PERMITTED", "this token's player now has another seat: call again")


def is_admin(caller: Caller) -> bool:
    return caller.has_key_for("admin")


def require_owner(live: LiveMatch, caller: Caller) -> None:
    if not is_admin(caller) and not identify(live, caller).owner:
        raise ServiceError("NOT_PERMITTED", "only the match's owner may do this: send the owner's token")


def may_have_hints(live: LiveMatch, caller: Caller) -> bool:
    return not live.snapshot.settings.disable_hints or caller.has_key_for("analyse")


def is_a_persons(occupant: Seat) -> bool:
    """Whether it is for a person who is there already."""
    return not (occupant.HasField("bot") or occupant.open or occupant.HasField("invited_player_id"))


def player_to_bind(occupant: Seat, caller: Caller) -> Identity | None:
    if not occupant.bind:
        return None
    if not is_admin(caller):
        raise ServiceError("NOT_PERMITTED", "binding a seat to another player needs the admin scope")
    if not occupant.player_id or not is_a_persons(occupant):
        raise ServiceError("BAD_REQUEST", "bind is for a human's seat with a player_id")
    return named(occupant.player_id)


def as_player_of(seat: int | None, seats: Sequence[SeatState], caller: Caller) -> Caller:
    """A bound seat's own token stands for its player."""
    if caller.player or seat is None or not seats[seat].verified:
        return caller
    return replace(caller, player=named(seats[seat].player_id))


def require_player(caller: Caller) -> Identity:
    if caller.player:
        return caller.player
    reason = "TOKEN_WRONG" if caller.token else "TOKEN_MISSING"
    raise ServiceError(reason, "send a player's token as `authorization: Bearer TOKEN`: CreatePlayer gives one")


async def require_reader(directory: Directory, caller: Caller) -> None:
    """Names, ratings and standings are for any player, any API key, and anyone on a server with no keys."""
    if caller.player or not caller.scopes:
        await directory.sign_in(require_player(caller))


async def own_or_named(directory: Directory, player_id: str, caller: Caller) -> Account:
    """The account of the caller, or of the player whom an admin names."""
    if not player_id or (caller.player and caller.player.id == player_id):
        return await directory.sign_in(require_player(caller))
    if not is_admin(caller):
        raise ServiceError("NOT_PERMITTED", "doing this for another player needs the admin scope")
    if not (account := await directory.load(key_of(player_id))).id:
        raise no_such_player()
    return account
