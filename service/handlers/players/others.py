"""A player and other people: ListRecentPlayers, SetBlock, ListBlocks and ReportPlayer."""

import asyncio

from cardtable.service.callers.access import Caller
from cardtable.service.callers.allowance import SMALL
from cardtable.service.callers.tokens import check_match_id
from cardtable.service.handlers import fields
from cardtable.service.handlers.parts import Parts
from cardtable.service.handlers.permissions import require_player
from cardtable.service.matches.views import summary_of
from cardtable.service.players import archive, blocks, reports, statistics
from cardtable.service.players.accounts import Account
from cardtable.service.players.ratings import name_card
from cardtable.v1 import player_service_pb2 as api
from cardtable.v1.seat_pb2 import CONTROL_BOT
from cardtable.wire.errors import ServiceError


async def list_recent_players(
    parts: Parts, request: api.ListRecentPlayersRequest, caller: Caller
) -> api.ListRecentPlayersResponse:
    start, size = fields.read_page_start(request.page_token), fields.read_page_size(request.page_size)
    key = (await parts.directory.sign_in(require_player(caller))).key
    found = await parts.directory.database.read(statistics.recent_players, key, start, size + 1, parts.store.now())
    for recent, online in zip(found.values(), await asyncio.gather(*map(parts.presence.is_online, found)), strict=True):
        recent.online = online
    token = fields.next_page_token(start, size, found)
    return api.ListRecentPlayersResponse(players=list(found.values())[:size], next_page_token=token)


async def set_block(parts: Parts, request: api.SetBlockRequest, caller: Caller) -> api.SetBlockResponse:
    account = await parts.directory.sign_in(require_player(caller))
    other = (await _read_other(parts, request.player_id, account)).key
    await parts.directory.database.write(blocks.add if request.blocked else blocks.lift, account.key, other)
    await parts.directory.announce(account.key)  # for their place in a queue
    for live in await parts.open_matches.of(account) if request.blocked else ():
        for guest, host in ((account.key, other), (other, account.key)):
            if guest in live.seating.invited and host in live.seating.players:
                await parts.referee.decline(live.id, guest)
    return api.SetBlockResponse()


async def list_blocks(parts: Parts, request: api.ListBlocksRequest, caller: Caller) -> api.ListBlocksResponse:
    start, size = fields.read_page_start(request.page_token), fields.read_page_size(request.page_size)
    key = (await parts.directory.sign_in(require_player(caller))).key
    found = await parts.directory.database.read(blocks.page, key, start, size + 1)
    token = fields.next_page_token(start, size, found)
    return api.ListBlocksResponse(players=map(name_card, found[:size]), next_page_token=token)


async def report_player(parts: Parts, request: api.ReportPlayerRequest, caller: Caller) -> api.ReportPlayerResponse:
    account = await parts.directory.sign_in(require_player(caller))
    other = await _read_other(parts, request.player_id, account)
    reason = fields.read_reason(request.reason)
    if request.match_id:
        await _require_seats(parts, check_match_id(request.match_id), account, other)
    parts.allowance.charge(caller, SMALL)
    report = await parts.directory.database.write(
        reports.add, account.key, other.id or request.player_id, request.match_id, reason, parts.store.now()
    )
    if parts.webhooks:
        await parts.webhooks.post("player.reported", api.WebhookData(report=report))
    return api.ReportPlayerResponse()


async def _read_other(parts: Parts, player_id: str, account: Account) -> Account:
    other = await parts.directory.load_by_id(fields.read_player_id(player_id))
    if other.key == account.key:
        raise ServiceError("BAD_REQUEST", "player_id must be another player's")
    return other


async def _require_seats(parts: Parts, match_id: str, account: Account, other: Account) -> None:
    """A seat that is nobody's may have been the other's, before they deleted themselves."""
    live = await parts.repository.find(match_id, only_intact=True)
    summary = summary_of(live, 0) if live else await parts.directory.database.read(archive.summary_of, match_id)
    people = [seat for seat in summary.seats if seat.control != CONTROL_BOT] if summary else []
    ids = {seat.player_id if seat.verified else seat.invited_player_id for seat in people}
    if account.id not in ids:
        raise ServiceError("NOT_PERMITTED", "this token's player had no seat in that match")
    if other.id not in ids and not (other.since and "" in ids):
        raise ServiceError("BAD_REQUEST", "the player who is reported had no seat in that match")
