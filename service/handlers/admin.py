"""The calls of AdminService."""

import re
from collections.abc import AsyncGenerator

from sqlalchemy import Connection

from cardtable.service.callers.access import Caller
from cardtable.service.callers.bans import FOR_GOOD, Ban
from cardtable.service.callers.identities import key_of
from cardtable.service.callers.tokens import check_match_id
from cardtable.service.handlers import fields
from cardtable.service.handlers.fields import bad_page_token
from cardtable.service.handlers.parts import Parts
from cardtable.service.live.jobs import result_key
from cardtable.service.players import accounts, archive, bans, names, reports, results
from cardtable.service.players.accounts import Account
from cardtable.service.players.ratings import describe
from cardtable.v1 import admin_service_pb2 as api
from cardtable.v1.player_service_pb2 import Player
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_PLAYER_ID_LENGTH, MAX_REASON_LENGTH, check_line

_EXPORTED_AT_ONCE, _NUMBERED_AT_ONCE = 50, 1000
_CENTURY_MS = 36_600 * 86_400_000
_TAGGED = re.compile("(?P<name>.*?) *#(?P<tag>[A-Za-z2-7]{4})")
_REPORTS_TOKEN = re.compile("([0-9]{1,15})-([0-9a-f]{24})")
_PAGE_TOKEN = re.compile("((?:[0-9a-f]{2}){1,80})-([0-9a-f]{32})")


async def search_players(parts: Parts, request: api.SearchPlayersRequest, caller: Caller) -> api.SearchPlayersResponse:
    check_line("text", request.text, MAX_PLAYER_ID_LENGTH)
    if not request.text.strip():
        raise ServiceError("BAD_REQUEST", "text is required: a player's id, or part of a name")
    after = _read_place(request.page_token) if request.page_token else names.Place()
    size = fields.read_page_size(request.page_size)
    return await parts.directory.database.read(_search, request.text.strip(), after, size, parts.store.now())


async def list_reports(parts: Parts, request: api.ListReportsRequest, caller: Caller) -> api.ListReportsResponse:
    check_line("player_id", request.player_id, MAX_PLAYER_ID_LENGTH)
    size, token = fields.read_page_size(request.page_size), _REPORTS_TOKEN.fullmatch(request.page_token)
    if request.page_token and token is None:
        raise bad_page_token()
    before = reports.Place(int(token[1]), token[2]) if token else None
    found = await parts.directory.database.read(reports.page, request.player_id, before, size + 1)
    reply = api.ListReportsResponse(reports=found[:size])
    if len(found) > size:
        reply.next_page_token = f"{found[size - 1].made_at.ToMilliseconds()}-{found[size - 1].id}"
    return reply


async def set_ban(parts: Parts, request: api.SetBanRequest, caller: Caller) -> api.SetBanResponse:
    key = (await parts.directory.load_by_id(fields.read_player_id(request.player_id))).key
    ban, now = Ban(0, ""), parts.store.now()
    if request.HasField("ban"):
        ban = Ban(FOR_GOOD, fields.read_reason(request.ban.reason))
    if request.ban.HasField("ends_at"):
        allowed = "in the next hundred years, or unset for a ban with no end"
        ban = ban._replace(until=fields.read_time("ends_at", request.ban.ends_at, now + 1, now + _CENTURY_MS, allowed))
    account = await parts.directory.database.write(bans.set_ban, key, ban, now, even_if_full=True)
    parts.access.bans.note(key, ban, now)
    if ban.until:
        await parts.removal.withdraw(account)
    return api.SetBanResponse()


async def void_match(parts: Parts, request: api.VoidMatchRequest, caller: Caller) -> api.VoidMatchResponse:
    match_id = check_match_id(request.match_id)
    check_line("reason", request.reason, MAX_REASON_LENGTH)
    [pending] = await parts.store.keys(match_id).get(result_key(match_id))  # first, since it goes once it is stored
    if summary := await parts.directory.database.write(results.void, match_id, parts.store.now()):
        return api.VoidMatchResponse(match=summary)
    if pending:
        raise ServiceError("STORE_UNAVAILABLE", "the match's result has yet to be recorded", retry_after=0.2)
    if not (await parts.repository.load(match_id)).is_over:
        raise ServiceError("MATCH_NOT_OVER", "only a finished match can be voided, and this one goes on")
    raise ServiceError("BAD_REQUEST", "the database does not have this match, so there is nothing to take back")


async def export_matches(
    parts: Parts, request: api.ExportMatchesRequest, caller: Caller
) -> AsyncGenerator[api.ExportMatchesResponse, None]:
    if not re.fullmatch("[0-9]{0,18}", cursor := request.cursor):
        raise ServiceError("BAD_REQUEST", "cursor must be one that an earlier export gave")
    database, is_last = parts.directory.database, False
    while True:
        if parts.waits.draining:
            raise ServiceError("DRAINING", "this instance is shutting down: export again from your last cursor")
        batch = await database.read(archive.exported_after, int(cursor or 0), _EXPORTED_AT_ONCE)
        for reply in batch:
            cursor = reply.cursor
            yield reply
        if not batch and is_last:
            return
        if not batch:
            is_last = await database.write(archive.number_for_export, _NUMBERED_AT_ONCE) < _NUMBERED_AT_ONCE


def _read_place(page_token: str) -> names.Place:
    token = _PAGE_TOKEN.fullmatch(page_token)
    if token is None or not (ending := bytes.fromhex(token[1]).decode(errors="replace")) or "\0" in ending:
        raise bad_page_token()
    return names.Place(ending, token[2])


def _search(connection: Connection, text: str, after: names.Place, size: int, now: int) -> api.SearchPlayersResponse:
    by_id = key_of(text)
    if tagged := _TAGGED.fullmatch(text):
        by_name, last = names.search_by_tag(connection, tagged["name"], tagged["tag"].upper()), None
    else:
        by_name, last = names.search(connection, text, after, size)
    keys = [key for key in by_name if key != by_id]
    found = accounts.load(connection, keys if after.key else [by_id, *keys])
    if by_id in found and found[by_id].banned_until > now:
        found[by_id].id = text  # they may have deleted themselves
    return api.SearchPlayersResponse(
        players=[_with_ban(account, now) for account in found.values() if account.id],
        next_page_token=f"{last.ending.encode().hex()}-{last.key}" if last else "",
    )


def _with_ban(account: Account, now: int) -> Player:
    player = describe(account, now)
    if account.banned_until > now:
        player.ban.reason = account.ban_reason
        if account.banned_until != FOR_GOOD:
            player.ban.ends_at.FromMilliseconds(account.banned_until)
    return player
