"""The client for asyncio. blocking.py gives the same methods without `await`."""

import uuid
from collections.abc import AsyncGenerator, Iterable, Sequence
from typing import Self

import grpc

from cardtable import engine
from cardtable.client import requests
from cardtable.client.admin_calls import AdminCalls
from cardtable.client.handle import AsyncMatchHandle
from cardtable.client.player import AsyncPlayer
from cardtable.client.shared_calls import SharedCalls
from cardtable.client.streams import read_replay, read_review
from cardtable.client.transport import SEARCH_SECONDS, AsyncTransport, Token, Transport
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.analysis_service_pb2 import (
    CheckCaptureRequest,
    CheckCaptureResponse,
    FollowMatchRequest,
    FollowMatchResponse,
    ReviewMatchRequest,
    ReviewMatchResponse,
    SeatRecord,
    Step,
    SuggestMoveResponse,
)
from cardtable.v1.match_pb2 import Record
from cardtable.v1.move_pb2 import Play
from cardtable.v1.player_service_pb2 import CreatePlayerRequest
from cardtable.v1.position_pb2 import Position
from cardtable.v1.seat_pb2 import Bot
from cardtable.wire.positions import write_position

DEFAULT_TARGET = "localhost:50051"


class AsyncClient(SharedCalls, AdminCalls):
    """`target` is a server's address, or several to fail over between.

    `tls=True` trusts the usual roots. A call that fails in passing is sent again for up to `retry_for` seconds.
    With `stream_moves`, every match's moves share one stream, which is cheaper when there are many.
    With `with_effects`, every state says what each legal move does, which cards are barred, and what points are due.
    """

    _transport_type: type[Transport] = AsyncTransport

    def __init__(
        self,
        target: str | Sequence[str] = DEFAULT_TARGET,
        *,
        api_key: str | None = None,
        tls: bool | grpc.ChannelCredentials = False,
        retry_for: float = 30,
        stream_moves: bool = False,
        with_effects: bool = False,
    ) -> None:
        self._transport = self._transport_type(target, api_key, tls, retry_for)
        self._transport.stream_moves = stream_moves
        self._transport.with_effects = with_effects

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._transport.close()

    async def list_games(self) -> api.ListGamesResponse:
        reply: api.ListGamesResponse = await self._transport.call("ListGames", api.ListGamesRequest())
        return reply

    async def create_player(self, name: str = "") -> AsyncPlayer:
        """A new guest. Keep its token, which is the only way back to it."""
        request = CreatePlayerRequest(name=name, request_id=str(uuid.uuid4()))
        return self.open_player((await self._transport.call("CreatePlayer", request)).player_token)

    def open_player(self, token: Token) -> AsyncPlayer:
        """`token` is a guest's, or the app's JWT, or a function that gives a fresh one."""
        return AsyncPlayer(self._transport, token)

    def open_match(self, match_id: str, token: str = "") -> AsyncMatchHandle:
        """With an admin's API key, no token is needed to act as the owner."""
        return AsyncMatchHandle(self._transport, match_id, token)

    async def suggest(
        self,
        position: Position | engine.Position,
        bot: str | Bot = "",
        *,
        iterations: int | None = None,
        time_ms: int | None = None,
        seed: int | None = None,
    ) -> SuggestMoveResponse:
        if isinstance(position, engine.Position):
            position = write_position(position)
        request = requests.suggestion_request(bot, iterations, time_ms, seed, position=position)
        reply: SuggestMoveResponse = await self._transport.call("SuggestMove", request, extra_seconds=SEARCH_SECONDS)
        return reply

    async def follow(
        self, record: SeatRecord | requests.AnyRules, step: Step | str | Sequence[str] | None = None
    ) -> FollowMatchResponse:
        """Follows a match at a real table. Begin with its rules, and from then on send the last reply's `record`.

        A `step` is a move's notation, or a list of the cards that the reply's `question` asks for.
        """
        if not isinstance(record, SeatRecord):
            record = SeatRecord(rules=requests.rules_message(record))
        if step is not None and not isinstance(step, Step):
            step = Step(move=step) if isinstance(step, str) else Step(cards=step)
        reply: FollowMatchResponse = await self._transport.call(
            "FollowMatch", FollowMatchRequest(record=record, step=step)
        )
        return reply

    async def check_capture(self, card: str, picked: Iterable[str], table: Iterable[str]) -> CheckCaptureResponse:
        """For a Tabinet capture that is built card by card: what may be added, and what is in no whole group yet."""
        request = CheckCaptureRequest(play=Play(card=card, capture=picked), table=table)
        reply: CheckCaptureResponse = await self._transport.call("CheckCapture", request)
        return reply

    def review(
        self,
        record: Record | SeatRecord,
        *,
        seat: int | None = None,
        iterations: int | None = None,
        time_ms: int | None = None,
        seed: int = 0,
        with_summary: bool = False,
    ) -> AsyncGenerator[ReviewMatchResponse, None]:
        """Each decision in turn, of one seat or of all. `with_summary` adds a last message, of skill and luck."""
        budget = requests.budget_message(iterations, time_ms)
        request = ReviewMatchRequest(seat=seat, budget=budget, seed=seed, with_summary=with_summary)
        if isinstance(record, SeatRecord):
            request.seat_record.CopyFrom(record)
        else:
            request.record.CopyFrom(record)
        return read_review(self._transport, request, "")

    def replay(self, record: Record, seat: int | None = None) -> AsyncGenerator[api.ReplayMatchResponse, None]:
        """The position and events after every move, as `seat` saw them, or a spectator."""
        return read_replay(self._transport, api.ReplayMatchRequest(record=record, seat=seat), "")
