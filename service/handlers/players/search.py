"""SearchPlayers."""

import re

from sqlalchemy import Connection

from cardtable.service.callers.access import Caller
from cardtable.service.callers.identities import key_of
from cardtable.service.handlers.fields import bad_page_token, read_page_size
from cardtable.service.handlers.parts import Parts
from cardtable.service.players import accounts, names
from cardtable.service.players.ratings import describe
from cardtable.v1 import admin_service_pb2 as api
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_PLAYER_ID_LENGTH, check_line

_PAGE_TOKEN = re.compile("((?:[0-9a-f]{2}){1,80})-([0-9a-f]{32})")


async def search_players(parts: Parts, request: api.SearchPlayersRequest, caller: Caller) -> api.SearchPlayersResponse:
    check_line("text", request.text, MAX_PLAYER_ID_LENGTH)
    if not request.text.strip():
        raise ServiceError("BAD_REQUEST", "text is required: a player's id, or part of a name")
    after = _read_place(request.page_token) if request.page_token else names.Place()
    return await parts.directory.database.read(_search, request.text.strip(), after, read_page_size(request.page_size))


def _read_place(page_token: str) -> names.Place:
    token = _PAGE_TOKEN.fullmatch(page_token)
    if token is None or not (ending := bytes.fromhex(token[1]).decode(errors="replace")) or "\0" in ending:
        raise bad_page_token()
    return names.Place(ending, token[2])


def _search(connection: Connection, text: str, after: names.Place, size: int) -> api.SearchPlayersResponse:
    by_id = key_of(text)
    by_name, last = names.search(connection, text, after, size)
    keys = [key for key in by_name if key != by_id]
    found = accounts.load(connection, keys if after.key else [by_id, *keys])
    return api.SearchPlayersResponse(
        players=[describe(account) for account in found.values() if account.id],
        next_page_token=f"{last.ending.encode().hex()}-{last.key}" if last else "",
    )
