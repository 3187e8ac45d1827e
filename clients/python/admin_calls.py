"""The calls that need an API key with the `admin` scope."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime

from cardtable.client.requests import time_message
from cardtable.client.transport import Transport
from cardtable.v1 import admin_service_pb2 as api
from cardtable.v1 import player_service_pb2 as players
from cardtable.v1.match_pb2 import STATUS_UNSPECIFIED, MatchSummary, Status
from cardtable.v1.match_service_pb2 import ListMatchesRequest


class AdminCalls:
    _transport: Transport

    def list_matches(
        self, status: Status.ValueType = STATUS_UNSPECIFIED, *, finished_after: datetime | None = None
    ) -> AsyncGenerator[MatchSummary, None]:
        """Every page. A time with no zone is UTC, as `Timestamp.ToDatetime` gives it."""
        request = ListMatchesRequest(status=status, finished_after=time_message(finished_after))
        return self._transport.entries("ListMatches", request, "matches")

    def search_players(self, text: str) -> AsyncGenerator[players.Player, None]:
        """Every page. `text` is a player's id, or part of a name."""
        return self._transport.entries("SearchPlayers", api.SearchPlayersRequest(text=text), "players")

    def player_matches(self, player_id: str) -> AsyncGenerator[MatchSummary, None]:
        """Every page, as that player would get them."""
        request = players.ListPlayerMatchesRequest(player_id=player_id)
        return self._transport.entries("ListPlayerMatches", request, "matches")

    async def rename_player(self, player_id: str, name: str) -> None:
        await self._transport.call("UpdatePlayer", players.UpdatePlayerRequest(player_id=player_id, name=name))

    async def delete_player(self, player_id: str) -> None:
        await self._transport.call("DeletePlayer", players.DeletePlayerRequest(player_id=player_id))

    def list_reports(self, player_id: str = "") -> AsyncGenerator[players.Report, None]:
        """Every page, the latest first: about one player, or about all."""
        return self._transport.entries("ListReports", api.ListReportsRequest(player_id=player_id), "reports")

    async def ban(self, player_id: str, reason: str, *, until: datetime | None = None) -> None:
        """The player is told the reason."""
        ban = players.Ban(reason=reason, ends_at=time_message(until))
        await self._transport.call("SetBan", api.SetBanRequest(player_id=player_id, ban=ban))

    async def lift_ban(self, player_id: str) -> None:
        await self._transport.call("SetBan", api.SetBanRequest(player_id=player_id))

    async def void_match(self, match_id: str, reason: str = "") -> MatchSummary:
        request = api.VoidMatchRequest(match_id=match_id, reason=reason)
        reply: api.VoidMatchResponse = await self._transport.call("VoidMatch", request)
        return reply.match

    async def export_matches(self, cursor: str = "") -> AsyncGenerator[api.ExportMatchesResponse, None]:
        """The finished matches after `cursor`. A broken stream is resumed with no gap and no repeat."""
        request = api.ExportMatchesRequest(cursor=cursor)
        async with aclosing(self._transport.stream("ExportMatches", request, "")) as replies:
            async for reply in replies:
                request.cursor = reply.cursor
                yield reply
