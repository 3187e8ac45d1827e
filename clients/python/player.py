"""A signed-in player, for asyncio. blocking.py gives the same methods without `await`."""

import uuid
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from cardtable.client.handle import AsyncMatchHandle
from cardtable.client.requests import AnyTime, duration_message
from cardtable.client.shared_calls import SharedCalls
from cardtable.client.transport import Token, Transport, text_of
from cardtable.v1 import player_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_UNSPECIFIED, MatchSummary, Status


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
        reply: api.UpdatePlayerResponse = await self._transport.call(
            "UpdatePlayer", api.UpdatePlayerRequest(name=name), self._token
        )
        return reply.player

    async def delete(self) -> None:
        await self._transport.call("DeletePlayer", api.DeletePlayerRequest(), self._token)

    async def find_match(
        self,
        preset: str,
        players: int = 0,
        *,
        partnerships: bool = False,
        bot_after: AnyTime | None = None,
        on_progress: Callable[[api.FindMatchResponse], None] | None = None,
    ) -> AsyncMatchHandle:
        """Wait for a rated match, however long that takes, and cut. To leave the queue, cancel the call."""
        request = api.FindMatchRequest(
            preset=preset,
            players=players,
            partnerships=partnerships,
            bot_after=duration_message(bot_after),
            request_id=str(uuid.uuid4()),
        )
        async with aclosing(self._transport.stream("FindMatch", request, self._token)) as replies:
            while not (reply := await anext(replies)).match_id:
                if on_progress:
                    on_progress(reply)
        handle = self.open_match(reply.match_id)
        await handle._cut_if_awaited(await handle.state())
        return handle

    async def matches(self, status: Status.ValueType = STATUS_UNSPECIFIED) -> AsyncGenerator[MatchSummary, None]:
        """Every page: those where it is this player's turn first, and the finished ones last."""
        request = api.ListPlayerMatchesRequest(status=status)
        async with aclosing(self._transport.pages("ListPlayerMatches", request, self._token)) as pages:
            async for reply in pages:
                for summary in reply.matches:
                    yield summary

    async def watch(self) -> AsyncGenerator[api.Notice, None]:
        """Notices, for ever. Those of whose turn it is come at the start, and again after a broken connection."""
        async with aclosing(self._transport.stream("WatchPlayer", api.WatchPlayerRequest(), self._token)) as replies:
            async for reply in replies:
                for notice in reply.notices:
                    yield notice
