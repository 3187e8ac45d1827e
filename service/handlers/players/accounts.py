"""CreatePlayer, GetPlayer, UpdatePlayer, DeletePlayer, LinkPlayer and GetLeaderboard."""

import math

from sqlalchemy import Connection

from cardtable.service.callers.access import Caller
from cardtable.service.callers.allowance import SMALL
from cardtable.service.callers.identities import guest_with, key_of, new_guest_token
from cardtable.service.callers.resends import reused
from cardtable.service.handlers.fields import read_page_size, read_page_start
from cardtable.service.handlers.parts import Parts
from cardtable.service.handlers.permissions import own_or_named, require_player, require_reader
from cardtable.service.players import leaderboards, linking, statistics
from cardtable.service.players.directory import no_such_player
from cardtable.service.players.pools import pool_named
from cardtable.service.players.ratings import describe
from cardtable.v1 import player_service_pb2 as api
from cardtable.wire.errors import ServiceError
from cardtable.wire.names import read_name


async def create_player(parts: Parts, request: api.CreatePlayerRequest, caller: Caller) -> api.CreatePlayerResponse:
    name = read_name(request.name)
    if caller.player and not caller.player.guest:
        account = await parts.directory.sign_in(caller.player, name=name)
        return api.CreatePlayerResponse(player=describe(account, parts.store.now()), player_token=caller.token)
    parts.identities.require_guests()
    await parts.directory.database.require()

    def charge() -> None:
        parts.access.charge_guest(caller)
        parts.allowance.charge(caller, SMALL)

    token = new_guest_token(await parts.resends.fleeting_secret(await parts.resends.read(request, caller), charge))
    try:
        account = await parts.directory.sign_in(
            guest_with(token), new_guest=True, name=name, synthetic=request.synthetic
        )
    except ServiceError as error:
        raise reused("made a guest who has been deleted") if error.reason == "TOKEN_WRONG" else error from None
    return api.CreatePlayerResponse(player=describe(account, parts.store.now()), player_token=token)


async def get_player(parts: Parts, request: api.GetPlayerRequest, caller: Caller) -> api.GetPlayerResponse:
    if request.player_id:
        await require_reader(parts.directory, caller)
        account = await parts.directory.load(key_of(request.player_id))
    else:
        account = await parts.directory.sign_in(require_player(caller))
    if not account.id:
        raise no_such_player()

    def read(connection: Connection) -> api.GetPlayerResponse:
        figures = statistics.of_player(connection, account.key) if request.with_statistics else ()
        return api.GetPlayerResponse(player=leaderboards.with_ranks(connection, account, now), statistics=figures)

    now = parts.store.now()
    return await parts.directory.database.read(read)


async def update_player(parts: Parts, request: api.UpdatePlayerRequest, caller: Caller) -> api.UpdatePlayerResponse:
    name = read_name(request.name)
    account = await own_or_named(parts.directory, request.player_id, caller)
    return api.UpdatePlayerResponse(player=describe(await parts.directory.rename(account.key, name), parts.store.now()))


async def delete_player(parts: Parts, request: api.DeletePlayerRequest, caller: Caller) -> api.DeletePlayerResponse:
    """Once the player is marked, any instance finishes the removal if this call cannot."""
    try:
        key = (await own_or_named(parts.directory, request.player_id, caller)).key
    except ServiceError as error:
        raise no_such_player() if caller.player and error.reason == "TOKEN_WRONG" else error from None
    own_jwt = caller.player if caller.player and caller.player.key == key and not caller.player.guest else None
    dead_up_to = math.ceil(own_jwt.issued_at) if own_jwt else 0  # the provider's clock may be ahead
    await parts.removal.erase(await parts.directory.mark_deleted(key, dead_up_to=dead_up_to))
    return api.DeletePlayerResponse()


async def link_player(parts: Parts, request: api.LinkPlayerRequest, caller: Caller) -> api.LinkPlayerResponse:
    """Once the guest is marked, any instance passes on their seats if this call cannot."""
    if (who := require_player(caller)).guest:
        raise ServiceError("NOT_PERMITTED", "call this with the JWT of the player whom the guest has signed in as")
    guest = parts.identities.read_guest(request.guest_token)
    for account in (await parts.directory.sign_in(who), await parts.directory.load(guest.key)):
        if account.id:
            await parts.open_matches.of(account)  # which drops the entries that have come to nothing
    remains, reply = await parts.directory.database.write(linking.link, guest.key, who.key, parts.store.now())
    await parts.removal.erase(remains)
    await parts.directory.announce(who.key)
    return reply


async def get_leaderboard(
    parts: Parts, request: api.GetLeaderboardRequest, caller: Caller
) -> api.GetLeaderboardResponse:
    pool, size = pool_named(parts.pools, request.pool).name, read_page_size(request.page_size)
    await require_reader(parts.directory, caller)
    asked_for, now = read_page_start(request.page_token), parts.store.now()

    def read(connection: Connection) -> api.GetLeaderboardResponse:
        start = asked_for
        if request.around_player_id and not request.page_token:
            place = leaderboards.place_of(connection, pool, key_of(request.around_player_id))
            start = max((place or 0) - size // 2, 0)
        entries, more = leaderboards.page(connection, pool, start, size, now)
        return api.GetLeaderboardResponse(entries=entries, next_page_token=str(start + size) if more else "")

    return await parts.directory.database.read(read)
