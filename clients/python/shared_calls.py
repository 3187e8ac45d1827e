"""The calls that a client and a player share. A player's are made with their token."""

import uuid
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from datetime import datetime

from cardtable.client import requests
from cardtable.client.handle import AsyncMatchHandle, NewMatch, new_match
from cardtable.client.requests import AnyRules, AnySeat, AnyTime, duration_message
from cardtable.client.transport import Token, Transport
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1 import tournament_service_pb2 as tournament_api
from cardtable.v1.match_pb2 import ON_TIMEOUT_UNSPECIFIED, Clock, OnTimeout, Record
from cardtable.v1.move_pb2 import CardList
from cardtable.v1.player_service_pb2 import (
    GetLeaderboardRequest,
    GetLeaderboardResponse,
    GetPlayerRequest,
    Player,
    Statistics,
)
from cardtable.v1.seat_pb2 import Bot


class SharedCalls:
    _transport: Transport
    _token: Token = ""

    async def create_match(
        self,
        rules: AnyRules,
        seats: Iterable[AnySeat],
        *,
        seed: int | None = None,
        decks: Iterable[Iterable[str]] = (),
        turn_timeout: AnyTime | None = None,
        on_timeout: OnTimeout.ValueType = ON_TIMEOUT_UNSPECIFIED,
        disable_hints: bool = False,
        ttl: AnyTime | None = None,
        labels: Mapping[str, str] | None = None,
        bot_delay: AnyTime | None = None,
        bot_seed: int | None = None,
        clock: tuple[AnyTime, AnyTime] | None = None,
        timeout_bot: str | Bot | None = None,
        disable_autopilot: bool = False,
        disable_rematch: bool = False,
        chat: bool = False,
        fair_shuffle: bool = False,
        cut_timeout: AnyTime | None = None,
    ) -> NewMatch[AsyncMatchHandle]:
        """Each seat is a human's name, a `Bot`, a `Seat`, or None for an open one.

        Times are in seconds. A `clock` is the initial time and the increment.
        """
        if isinstance(seats, str):
            raise TypeError('seats is a list with an entry for each seat, such as ["Me", Bot(name="hard")]')
        request = api.CreateMatchRequest(
            rules=requests.rules_message(rules),
            seats=map(requests.seat_message, seats),
            request_id=str(uuid.uuid4()),
            decks=[CardList(cards=deck) for deck in decks],
            seed=seed,
            turn_timeout=duration_message(turn_timeout),
            on_timeout=on_timeout,
            disable_hints=disable_hints,
            ttl=duration_message(ttl),
            labels=labels,
            bot_delay=duration_message(bot_delay),
            bot_seed=bot_seed,
            timeout_bot=None if timeout_bot is None else requests.bot_message(timeout_bot),
            disable_autopilot=disable_autopilot,
            disable_rematch=disable_rematch,
            chat=chat,
            fair_shuffle=fair_shuffle,
            cut_timeout=duration_message(cut_timeout),
        )
        if clock is not None:
            initial, increment = map(duration_message, clock)
            request.clock.CopyFrom(Clock(initial=initial, increment=increment))
        return new_match(self._transport, await self._transport.call("CreateMatch", request, self._token))

    async def join_match(self, invite_code: str, name: str = "", *, seat: int | None = None) -> AsyncMatchHandle:
        request = api.JoinMatchRequest(invite_code=invite_code, name=name, seat=seat, request_id=str(uuid.uuid4()))
        reply = await self._transport.call("JoinMatch", request, self._token)
        return AsyncMatchHandle(self._transport, reply.match_id, self._token or reply.seat_token)

    async def check_invite(self, invite_code: str, *, seat: int | None = None) -> api.JoinMatchResponse:
        """Whose match it is, and which seat `join_match` would take. It takes none."""
        request = api.JoinMatchRequest(invite_code=invite_code, seat=seat, validate_only=True)
        reply: api.JoinMatchResponse = await self._transport.call("JoinMatch", request, self._token)
        return reply

    async def fork(self, record: Record, after_moves: int, seats: Iterable[AnySeat]) -> NewMatch[AsyncMatchHandle]:
        """A new match that has the first moves of a record."""
        request = api.ForkMatchRequest(
            record=record,
            after_moves=after_moves,
            seats=map(requests.seat_message, seats),
            request_id=str(uuid.uuid4()),
        )
        return new_match(self._transport, await self._transport.call("ForkMatch", request, self._token))

    async def get_player(self, player_id: str = "") -> Player:
        """With no id, a player gets themselves."""
        player: Player = (
            await self._transport.call("GetPlayer", GetPlayerRequest(player_id=player_id), self._token)
        ).player
        return player

    async def statistics(self, player_id: str = "") -> Sequence[Statistics]:
        """One for each preset that they have played."""
        request = GetPlayerRequest(player_id=player_id, with_statistics=True)
        return list((await self._transport.call("GetPlayer", request, self._token)).statistics)

    async def leaderboard(
        self, pool: str, *, around: str = "", page_size: int = 0, page_token: str = ""
    ) -> GetLeaderboardResponse:
        """One page. `around` is a player's id."""
        request = GetLeaderboardRequest(pool=pool, around_player_id=around, page_size=page_size, page_token=page_token)
        reply: GetLeaderboardResponse = await self._transport.call("GetLeaderboard", request, self._token)
        return reply

    async def create_tournament(
        self,
        name: str,
        rules: AnyRules,
        boards: int,
        *,
        level: str | Bot = "",
        players: int = 0,
        opens_at: datetime | None = None,
        closes_at: datetime | None = None,
        open_to_all: bool = False,
    ) -> tournament_api.CreateTournamentResponse:
        """By default it opens now, closes a day later, and is for those who are given the reply's `code`."""
        request = tournament_api.CreateTournamentRequest(
            name=name,
            rules=requests.rules_message(rules),
            players=players,
            level=requests.bot_message(level),
            boards=boards,
            opens_at=requests.time_message(opens_at),
            closes_at=requests.time_message(closes_at),
            open_to_all=open_to_all,
            request_id=str(uuid.uuid4()),
        )
        reply: tournament_api.CreateTournamentResponse = await self._transport.call(
            "CreateTournament", request, self._token
        )
        return reply

    def tournaments(self, *, closed: bool = False) -> AsyncGenerator[tournament_api.Tournament, None]:
        """Every page, with the caller's progress."""
        request = tournament_api.ListTournamentsRequest(closed=closed)
        return self._transport.entries("ListTournaments", request, "tournaments", self._token)

    async def standings(
        self, tournament_id: str = "", *, code: str = "", page_size: int = 0, page_token: str = ""
    ) -> tournament_api.GetStandingsResponse:
        """One page."""
        which = requests.tournament_fields(tournament_id, code)
        request = tournament_api.GetStandingsRequest(page_size=page_size, page_token=page_token, **which)
        reply: tournament_api.GetStandingsResponse = await self._transport.call("GetStandings", request, self._token)
        return reply
