"""A signed-in player, for asyncio. blocking.py gives the same methods without `await`."""

import uuid
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

from google.protobuf.message import Message

from cardtable.client.handle import AsyncMatchHandle
from cardtable.client.requests import AnyTime, duration_message, tournament_fields
from cardtable.client.shared_calls import SharedCalls
from cardtable.client.transport import Token, Transport, text_of
from cardtable.v1 import player_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_UNSPECIFIED, MatchSummary, Status
from cardtable.v1.match_service_pb2 import DeclineMatchRequest, JoinMatchRequest
from cardtable.v1.tournament_service_pb2 import PlayBoardRequest


class AsyncPlayer(SharedCalls):
    """Get one from a client, whose connection it shares. `token` is enough to open it again, on any device."""

    def __init__(self, transport: Transport, token: Token) -> None:
        self._transport, self._token = transport, token

    def __repr__(self) -> str:
        return "<a signed-in player>"

    @property
    def token(self) -> str:
        return text_of(self._token)

    def open_match(self, match_id: str) -> AsyncMatchHandle:
        return AsyncMatchHandle(self._transport, match_id, self._token)

    async def rename(self, name: str) -> api.Player:
        reply: api.UpdatePlayerResponse = await self._call("UpdatePlayer", api.UpdatePlayerRequest(name=name))
        return reply.player

    async def delete(self) -> None:
        await self._call("DeletePlayer", api.DeletePlayerRequest())

    async def link(self, guest_token: str) -> api.LinkPlayerResponse:
        """For a player with a JWT: takes over that guest's name, ratings and matches."""
        reply: api.LinkPlayerResponse = await self._call("LinkPlayer", api.LinkPlayerRequest(guest_token=guest_token))
        return reply

    async def find_match(
        self,
        preset: str = "",
        players: int = 0,
        *,
        partnerships: bool = False,
        pool: str = "",
        party: str = "",
        bot_after: AnyTime | None = None,
        on_progress: Callable[[api.FindMatchResponse], None] | None = None,
    ) -> AsyncMatchHandle:
        """Wait until a pool's match has been dealt, however long that takes. To leave the queue, cancel the call.

        It cuts, and goes back to its place in the queue if a pairing is called off.
        """
        request = api.FindMatchRequest(
            preset=preset,
            players=players,
            partnerships=partnerships,
            pool=pool,
            party=party,
            bot_after=duration_message(bot_after),
        )
        while True:
            request.request_id = str(uuid.uuid4())
            async with aclosing(self._transport.stream("FindMatch", request, self._token)) as replies:
                while not (reply := await anext(replies)).match_id:
                    if on_progress:
                        on_progress(reply)
            if await (handle := self.open_match(reply.match_id))._wait_for_the_deal():
                return handle

    async def accept(self, match_id: str) -> AsyncMatchHandle:
        """A challenge. To make one, give `create_match` a `Seat(invited_player_id=...)`."""
        await self._call("JoinMatch", JoinMatchRequest(match_id=match_id, request_id=str(uuid.uuid4())))
        return self.open_match(match_id)

    async def decline(self, match_id: str) -> None:
        await self._call("DeclineMatch", DeclineMatchRequest(match_id=match_id))

    async def play_board(self, tournament_id: str = "", *, code: str = "") -> AsyncMatchHandle:
        """The match for this player's next board. After the last, the reason is NO_BOARD_LEFT."""
        request = PlayBoardRequest(**tournament_fields(tournament_id, code))
        return self.open_match((await self._call("PlayBoard", request)).match_id)

    def matches(self, status: Status.ValueType = STATUS_UNSPECIFIED) -> AsyncGenerator[MatchSummary, None]:
        """Every page: challenges and those where it is this player's turn first, and the finished ones last."""
        request = api.ListPlayerMatchesRequest(status=status)
        return self._transport.entries("ListPlayerMatches", request, "matches", self._token)

    def recent_players(self) -> AsyncGenerator[api.RecentPlayer, None]:
        return self._transport.entries("ListRecentPlayers", api.ListRecentPlayersRequest(), "players", self._token)

    async def set_block(self, player_id: str, blocked: bool = True) -> None:
        await self._call("SetBlock", api.SetBlockRequest(player_id=player_id, blocked=blocked))

    def blocks(self) -> AsyncGenerator[api.Player, None]:
        return self._transport.entries("ListBlocks", api.ListBlocksRequest(), "players", self._token)

    async def report(self, player_id: str, reason: str, *, match_id: str = "") -> None:
        await self._call("ReportPlayer", api.ReportPlayerRequest(player_id=player_id, match_id=match_id, reason=reason))

    async def watch(self) -> AsyncGenerator[api.Notice, None]:
        """Notices, for ever. Challenges, turns and offers come at the start, and again after a broken connection."""
        async with aclosing(self._transport.stream("WatchPlayer", api.WatchPlayerRequest(), self._token)) as replies:
            async for reply in replies:
                for notice in reply.notices:
                    yield notice

    def watch_changes(self) -> AsyncGenerator[api.WatchPlayerResponse, None]:
        """WatchPlayer's messages `with_changes`, for ever. List the matches again on `changed`, and on a `player`."""
        return self._transport.stream("WatchPlayer", api.WatchPlayerRequest(with_changes=True), self._token)

    async def _call(self, rpc: str, request: Message) -> Any:
        return await self._transport.call(rpc, request, self._token)
