"""CreatePlayer, GetPlayer, UpdatePlayer, DeletePlayer and GetLeaderboard."""

import math
import re

from sqlalchemy import Connection

from cardtable.service.access import Access, Caller
from cardtable.service.allowance import SMALL, Allowance
from cardtable.service.matches import roles
from cardtable.service.matches.resends import Resends, reused
from cardtable.service.players import leaderboards
from cardtable.service.players.accounts import Account
from cardtable.service.players.directory import Directory, no_such_player, require_player
from cardtable.service.players.identities import Identities, guest_with, key_of, new_guest_token
from cardtable.service.players.pools import pool_named
from cardtable.service.players.ratings import describe
from cardtable.service.relay.removal import Removal
from cardtable.v1 import player_service_pb2 as api
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_NAME_LENGTH, MAX_PLAYER_PAGE_SIZE, check_line

_DEFAULT_PAGE_SIZE = 20


def read_page_size(size: int) -> int:
    if not 0 <= size <= MAX_PLAYER_PAGE_SIZE:
        raise ServiceError("OVER_LIMIT", f"page_size must be from 1 to {MAX_PLAYER_PAGE_SIZE}")
    return size or _DEFAULT_PAGE_SIZE


def bad_page_token() -> ServiceError:
    return ServiceError("BAD_REQUEST", "page_token must be the next_page_token of the same request")


async def own_or_named(directory: Directory, player_id: str, caller: Caller) -> Account:
    """The account of the caller, or of the player whom an admin names."""
    if not player_id or (caller.player and caller.player.id == player_id):
        return await directory.sign_in(require_player(caller))
    if not roles.is_admin(caller):
        raise ServiceError("NOT_PERMITTED", "doing this for another player needs the admin scope")
    if not (account := await directory.load(key_of(player_id))).id:
        raise no_such_player()
    return account


class AccountCalls:
    def __init__(
        self,
        directory: Directory,
        identities: Identities,
        removal: Removal,
        resends: Resends,
        access: Access,
        allowance: Allowance,
    ) -> None:
        self._directory, self._identities = directory, identities
        self._removal, self._resends, self._access, self._allowance = removal, resends, access, allowance

    async def create_player(self, request: api.CreatePlayerRequest, caller: Caller) -> api.CreatePlayerResponse:
        name = _read_name(request.name)
        if caller.player and not caller.player.guest:
            account = await self._directory.sign_in(caller.player, name=name)
            return api.CreatePlayerResponse(player=describe(account), player_token=caller.token)
        self._identities.require_guests()
        await self._directory.database.require()

        def charge() -> None:
            self._access.charge_guest(caller)
            self._allowance.charge(caller, SMALL)

        token = new_guest_token(await self._resends.fleeting_secret(await self._resends.read(request, caller), charge))
        try:
            account = await self._directory.sign_in(
                guest_with(token), new_guest=True, name=name, synthetic=request.synthetic
            )
        except ServiceError as error:
            raise reused("made a guest who has been deleted") if error.reason == "TOKEN_WRONG" else error from None
        return api.CreatePlayerResponse(player=describe(account), player_token=token)

    async def get_player(self, request: api.GetPlayerRequest, caller: Caller) -> api.GetPlayerResponse:
        if not request.player_id:
            return api.GetPlayerResponse(player=describe(await self._directory.sign_in(require_player(caller))))
        await self._require_reader(caller)
        if not (account := await self._directory.load(key_of(request.player_id))).id:
            raise no_such_player()
        return api.GetPlayerResponse(player=describe(account))

    async def update_player(self, request: api.UpdatePlayerRequest, caller: Caller) -> api.UpdatePlayerResponse:
        name = _read_name(request.name)
        account = await own_or_named(self._directory, request.player_id, caller)
        return api.UpdatePlayerResponse(player=describe(await self._directory.rename(account.key, name)))

    async def delete_player(self, request: api.DeletePlayerRequest, caller: Caller) -> api.DeletePlayerResponse:
        """Once the player is marked, any instance finishes the removal if this call cannot."""
        try:
            key = (await own_or_named(self._directory, request.player_id, caller)).key
        except ServiceError as error:
            raise no_such_player() if caller.player and error.reason == "TOKEN_WRONG" else error from None
        own_jwt = caller.player if caller.player and caller.player.key == key and not caller.player.guest else None
        dead_up_to = math.ceil(own_jwt.issued_at) if own_jwt else 0  # the provider's clock may be ahead
        await self._removal.erase(await self._directory.mark_deleted(key, dead_up_to=dead_up_to))
        return api.DeletePlayerResponse()

    async def get_leaderboard(self, request: api.GetLeaderboardRequest, caller: Caller) -> api.GetLeaderboardResponse:
        pool, size = pool_named(request.pool).name, read_page_size(request.page_size)
        await self._require_reader(caller)
        if not re.fullmatch("[0-9]{0,9}", request.page_token):
            raise bad_page_token()

        def read(connection: Connection) -> api.GetLeaderboardResponse:
            start = int(request.page_token or 0)
            if request.around_player_id and not request.page_token:
                place = leaderboards.place_of(connection, pool, key_of(request.around_player_id))
                start = max((place or 0) - size // 2, 0)
            entries, more = leaderboards.page(connection, pool, start, size)
            return api.GetLeaderboardResponse(entries=entries, next_page_token=str(start + size) if more else "")

        return await self._directory.database.read(read)

    async def _require_reader(self, caller: Caller) -> None:
        """Names and ratings are for any player, any API key, and anyone on a server with no keys."""
        if caller.player or not caller.scopes:
            await self._directory.sign_in(require_player(caller))


def _read_name(name: str) -> str:
    check_line("name", name, MAX_NAME_LENGTH)
    return name.strip()
