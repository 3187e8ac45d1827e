"""The client for asyncio. blocking.py gives the same methods without `await`."""

import uuid
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Generic, Self, TypeVar

import grpc

from cardtable import engine
from cardtable.client import requests
from cardtable.client.handle import AsyncMatchHandle
from cardtable.client.requests import AnyRules, AnySeat
from cardtable.client.reviews import read_review
from cardtable.client.transport import SEARCH_SECONDS, AsyncTransport, Transport
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.analysis_service_pb2 import ReviewMatchRequest, ReviewMatchResponse, SuggestMoveResponse
from cardtable.v1.match_pb2 import ON_TIMEOUT_UNSPECIFIED, STATUS_UNSPECIFIED, MatchSummary, OnTimeout, Record, Status
from cardtable.v1.move_pb2 import CardList
from cardtable.v1.position_pb2 import Position
from cardtable.v1.seat_pb2 import Bot
from cardtable.wire.positions import write_position

DEFAULT_TARGET = "localhost:50051"

_Handle = TypeVar("_Handle")


@dataclass(frozen=True, slots=True)
class NewMatch(Generic[_Handle]):
    match_id: str
    seats: Mapping[int, _Handle]
    """The human seats, by number."""
    spectator: _Handle
    owner: _Handle
    invite_code: str = field(repr=False)
    """Empty unless a seat is open."""


class AsyncClient:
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

    async def create_match(
        self,
        rules: AnyRules,
        seats: Iterable[AnySeat],
        *,
        seed: int | None = None,
        decks: Iterable[Iterable[str]] = (),
        turn_timeout: float | timedelta | None = None,
        on_timeout: OnTimeout.ValueType = ON_TIMEOUT_UNSPECIFIED,
        disable_hints: bool = False,
        ttl: float | timedelta | None = None,
        labels: Mapping[str, str] | None = None,
        bot_delay: float | timedelta | None = None,
        bot_seed: int | None = None,
    ) -> NewMatch[AsyncMatchHandle]:
        """Each seat is a human's name, a `Bot`, a `Seat`, or None for an open one. Times are in seconds."""
        if isinstance(seats, str):
            raise TypeError('seats is a list with an entry for each seat, such as ["Me", Bot(name="hard")]')
        request = api.CreateMatchRequest(
            rules=requests.rules_message(rules),
            seats=map(requests.seat_message, seats),
            request_id=str(uuid.uuid4()),
            decks=[CardList(cards=deck) for deck in decks],
            seed=seed,
            bot_seed=bot_seed,
            on_timeout=on_timeout,
            disable_hints=disable_hints,
            labels=labels,
        )
        for duration, time in (
            (request.turn_timeout, turn_timeout),
            (request.ttl, ttl),
            (request.bot_delay, bot_delay),
        ):
            if time is not None:
                duration.FromTimedelta(time if isinstance(time, timedelta) else timedelta(seconds=time))
        reply: api.CreateMatchResponse = await self._transport.call("CreateMatch", request)
        return NewMatch(
            reply.match_id,
            {seat: self.open_match(reply.match_id, token) for seat, token in enumerate(reply.seat_tokens) if token},
            self.open_match(reply.match_id, reply.spectator_token),
            self.open_match(reply.match_id, reply.owner_token),
            reply.invite_code,
        )

    async def join_match(self, invite_code: str, name: str = "", *, seat: int | None = None) -> AsyncMatchHandle:
        request = api.JoinMatchRequest(invite_code=invite_code, name=name, seat=seat, request_id=str(uuid.uuid4()))
        reply = await self._transport.call("JoinMatch", request)
        return self.open_match(reply.match_id, reply.seat_token)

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

    def review(
        self,
        record: Record,
        *,
        seat: int | None = None,
        iterations: int | None = None,
        time_ms: int | None = None,
        seed: int = 0,
        with_summary: bool = False,
    ) -> AsyncGenerator[ReviewMatchResponse, None]:
        """Each decision in turn, of one seat or of all. `with_summary` adds a last message, of skill and luck."""
        budget = requests.budget_message(iterations, time_ms)
        request = ReviewMatchRequest(record=record, seat=seat, budget=budget, seed=seed, with_summary=with_summary)
        return read_review(self._transport, request, "")

    async def list_matches(
        self, status: Status.ValueType = STATUS_UNSPECIFIED, *, finished_after: datetime | None = None
    ) -> AsyncGenerator[MatchSummary, None]:
        """Every page. A time with no zone is UTC, as `Timestamp.ToDatetime` gives it."""
        request = api.ListMatchesRequest(status=status)
        if finished_after is not None:
            request.finished_after.FromDatetime(finished_after)
        while True:
            reply = await self._transport.call("ListMatches", request)
            for summary in reply.matches:
                yield summary
            if not reply.next_page_token:
                return
            request.page_token = reply.next_page_token
