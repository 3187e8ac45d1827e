"""What a careless or hostile caller does to a server. Each abuse goes on until it is cancelled."""

import asyncio
import contextlib
import gzip
import json
import random
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import grpc
from google.protobuf.json_format import MessageToJson

from cardtable.client.requests import rules_message
from cardtable.engine import BinoklisRules, Match, TabinetRules
from cardtable.tools.bench.floods import Flood, get_state, post, stalling_proxy
from cardtable.tools.load.local import Local
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.analysis_service_pb2 import Budget, ReviewMatchRequest, SuggestMoveRequest
from cardtable.v1.analysis_service_pb2_grpc import AnalysisServiceStub
from cardtable.v1.match_pb2 import Record
from cardtable.v1.match_service_pb2_grpc import MatchServiceStub
from cardtable.v1.move_pb2 import CardList
from cardtable.v1.player_service_pb2 import CreatePlayerRequest
from cardtable.v1.player_service_pb2_grpc import PlayerServiceStub
from cardtable.v1.seat_pb2 import Bot, Seat, SeatState
from cardtable.wire.limits import MAX_CHAT_LENGTH, MAX_VERSIONS_BEHIND

CALLERS = 2000
LONG_MATCH = 5579
"""Versions."""


def long_record() -> Record:
    """Of three who play Tabinet at random, which takes them over LONG_MATCH moves."""
    match, rng = Match(TabinetRules(target=1000, exact_target=False), 3, seed=1), random.Random(1)
    record = Record(rules=rules_message(match.rules), seats=[SeatState(seat=seat) for seat in range(match.players)])
    while match.to_move is not None:
        if len(record.decks) < match.deal_number:
            record.decks.add(cards=match.deck)
        record.moves.add(seat=match.to_move, notation=str(move := rng.choice(match.legal_moves())))
        match.play(move)
    return record


class Abuser:
    """It has a key of its own, so that it gets as far as any customer would."""

    def __init__(self, server: Local, key: str, began: Callable[[], None]) -> None:
        self.outcomes: Counter[str] = Counter()
        self._url, self._address, self._key, self._began = server.url, server.address, key, began
        self._channel = grpc.aio.insecure_channel(server.address)
        self._matches: Any = MatchServiceStub(self._channel)
        self._analysis: Any = AnalysisServiceStub(self._channel)

    async def empty_decks(self) -> None:
        """Too large for gRPC, and just small enough, each with the key and without."""
        send: Any = self._channel.unary_unary("/cardtable.v1.MatchService/CreateMatch")
        one = api.CreateMatchRequest(decks=[CardList()]).SerializeToString()
        bodies = [one * count for count in (2_000_000, 130_000)]
        keys = [(), (("x-api-key", self._key),)]
        await self._repeat(28, lambda n: send(bodies[n % 2], metadata=keys[n // 2 % 2]))

    async def long_strings(self) -> None:
        requests = [api.GetStateRequest(match_id="x" * size) for size in (4_000_000, 500_000, 16_000)]
        await self._repeat(8, lambda n: self._matches.GetState(requests[n % 3], metadata=_bearing("x")))

    async def gzip_bombs(self) -> None:
        bodies = [gzip.compress(b'{"decks":[' + b"{}," * count + b"{}]}") for count in (1_398_000, 349_000)]
        keys = [{}, {"x-api-key": self._key}]
        requests = [post("CreateMatch", body, key | {"content-encoding": "gzip"}) for body in bodies for key in keys]
        await self._flood(8, lambda n: requests[n % 4])

    async def dense_json(self) -> None:
        request = post("CreateMatch", b'{"decks":[' + b"{}," * 10_000 + b"{}]}", {"x-api-key": self._key})
        await self._flood(8, lambda _: request)

    async def stalled_grpc_uploads(self) -> None:
        body, options = b" " * 520_000, [("grpc.use_local_subchannel_pool", 1)]  # each has a connection of its own
        async with stalling_proxy(self._address, 500_000) as address, contextlib.AsyncExitStack() as channels:
            self._began()
            while True:
                channel: Any = await channels.enter_async_context(grpc.aio.insecure_channel(address, options))
                call = channel.unary_unary("/cardtable.v1.MatchService/CreateMatch")
                channels.callback(call(body, metadata=[("x-api-key", self._key)]).cancel)
                await asyncio.sleep(0.01)

    async def stalled_uploads(self) -> None:
        async with self._callers(250) as flood:
            flood.send_on_each(post("CreateMatch", b" " * 1_000_000, {"x-api-key": self._key})[:-1])
            await self._hold()

    async def silent_connections_and_watches(self) -> None:
        new = await self._create(Seat(), Seat())
        message = json.dumps({"matchId": new.match_id}).encode()
        headers = {"content-type": "application/connect+json", "authorization": f"Bearer {new.spectator_token}"}
        async with self._callers(CALLERS) as watchers, self._callers(CALLERS):
            watchers.send_on_each(post("WatchMatch", b"\0" + len(message).to_bytes(4) + message, headers))
            await self._hold()

    async def http_flood(self) -> None:
        new = await self._create(Seat(), Seat())
        request = get_state(new.match_id, new.spectator_token)
        await self._flood(CALLERS, lambda _: request)

    async def http_flood_from_many_ports(self) -> None:
        new = await self._create(Seat(), Seat())

        def request(number: int) -> bytes:
            headers = {"x-forwarded-for": f"203.0.113.9:{number % 65536}", "user-agent": "\xff"}
            return get_state(new.match_id, new.spectator_token, headers)

        await self._flood(CALLERS, request)

    async def chat_flood(self) -> None:
        new = await self._create(Seat(), Seat(), chat=True)
        request, speaker = api.SendSignalRequest(match_id=new.match_id, text="x" * MAX_CHAT_LENGTH), new.seat_tokens[0]
        over_http = post("SendSignal", MessageToJson(request).encode(), dict(_bearing(speaker)))
        async with self._callers(CALLERS // 2) as flood:
            over_grpc = self._repeat(200, lambda _: self._matches.SendSignal(request, metadata=_bearing(speaker)))
            await asyncio.gather(over_grpc, flood.keep_sending(lambda _: over_http))

    async def polling_from_far_back(self) -> None:
        rules = rules_message(BinoklisRules(target=10_000))
        new = await self._create(*[Seat(bot=Bot(name="random"))] * 2, rules=rules)
        watcher, state = _bearing(new.spectator_token), new.state
        while state.version <= MAX_VERSIONS_BEHIND:
            await asyncio.sleep(0.1)
            state = (await self._matches.GetState(api.GetStateRequest(match_id=new.match_id), metadata=watcher)).state
        request = api.GetStateRequest(match_id=new.match_id, wait_for_turn=True)
        last = (await self._matches.GetState(request, metadata=watcher)).state.version
        request = api.GetStateRequest(match_id=new.match_id, after_version=last - MAX_VERSIONS_BEHIND + 1)
        await self._repeat(2, lambda _: self._matches.GetState(request, metadata=watcher))

    async def absent_people(self) -> None:
        seats = [Seat(), *[Seat(bot=Bot(name="expert"))] * 2]
        rules = rules_message(BinoklisRules(target=10_000))
        made = [await self._create(*seats, rules=rules, turn_timeout={"nanos": 10**8}, bot_delay={}) for _ in range(12)]
        try:
            await self._hold()
        finally:
            for new in made:
                await self._delete(new)

    async def long_hints_then_delete(self) -> None:
        async def once(_: int) -> None:
            new = await self._create(Seat(), Seat())
            request = SuggestMoveRequest(match_id=new.match_id, budget=Budget(time_ms=10_000))
            hints = [self._analysis.SuggestMove(request, metadata=_bearing(new.seat_tokens[0])) for _ in range(4)]
            await asyncio.sleep(2)
            await self._delete(new)
            await asyncio.gather(*hints)

        await self._repeat(1, once)

    async def short_lived_matches(self) -> None:
        await self._repeat(1, lambda _: self._create(Seat(), Seat(), ttl={"seconds": 1}))

    async def undoing(self) -> None:
        guest = await self._guest()
        match_id = await self._long_match(guest)

        async def once(_: int) -> None:
            nonlocal match_id
            turn = api.GetStateRequest(match_id=match_id, wait_for_turn=True)
            state = (await self._matches.GetState(turn, metadata=guest)).state
            move = api.MakeMoveRequest(match_id=match_id, expected_version=state.version, move=state.legal_moves[0])
            await self._matches.MakeMove(move, metadata=guest)
            match_id = (await self._matches.ForkMatch(api.ForkMatchRequest(match_id=match_id), metadata=guest)).match_id

        await self._repeat(1, once)

    async def long_forks_and_records(self) -> None:
        guest = await self._guest()
        match_id = await self._long_match(guest)
        fork = api.ForkMatchRequest(match_id=match_id, after_moves=LONG_MATCH - 100)
        calls = [(self._matches.ForkMatch, fork), (self._matches.GetRecord, api.GetRecordRequest(match_id=match_id))]
        await self._repeat(8, lambda n: calls[n % 2][0](calls[n % 2][1], metadata=guest))

    async def long_reviews(self) -> None:
        """Four in each of six matches. One that is refused is asked for again after the delay that it is told."""
        guest = await self._guest()
        matches = [await self._long_match(guest, versions=500) for _ in range(6)]

        async def review(number: int) -> None:
            request = ReviewMatchRequest(match_id=matches[number % 6], budget=Budget(time_ms=10_000))
            try:
                async for _ in self._analysis.ReviewMatch(request, metadata=guest):
                    self.outcomes["decisions"] += 1
            finally:
                await asyncio.sleep(0.2)

        await self._repeat(24, review)

    async def expert_hints(self) -> None:
        """They are the longest that share a lane with the usual ones."""
        new = await self._create(Seat(), Seat())
        request = SuggestMoveRequest(match_id=new.match_id, bot=Bot(name="expert"))
        await self._repeat(4, lambda _: self._analysis.SuggestMove(request, metadata=_bearing(new.seat_tokens[0])))

    async def _guest(self) -> list[tuple[str, str]]:
        """Gives the metadata of their calls."""
        players: Any = PlayerServiceStub(self._channel)
        return [*_bearing((await players.CreatePlayer(CreatePlayerRequest())).player_token), ("x-api-key", self._key)]

    async def _long_match(self, guest: list[tuple[str, str]], versions: int = LONG_MATCH) -> str:
        seats = [Seat(), *[Seat(bot=Bot(name="random"))] * 2]
        request = api.ForkMatchRequest(record=long_record(), after_moves=versions - 1, seats=seats)
        return str((await self._matches.ForkMatch(request, metadata=guest)).match_id)

    async def close(self) -> None:
        await self._channel.close()

    def _create(self, *seats: Seat, **fields: Any) -> Awaitable[api.CreateMatchResponse]:
        fields.setdefault("rules", rules_message("binoklis"))
        request = api.CreateMatchRequest(seats=seats, **fields)
        call: Awaitable[api.CreateMatchResponse] = self._matches.CreateMatch(
            request, metadata=[("x-api-key", self._key)]
        )
        return call

    async def _delete(self, new: api.CreateMatchResponse) -> None:
        await self._matches.DeleteMatch(
            api.DeleteMatchRequest(match_id=new.match_id), metadata=_bearing(new.owner_token)
        )

    async def _hold(self) -> None:
        self._began()
        await asyncio.Event().wait()

    async def _repeat(self, at_once: int, call: Callable[[int], Awaitable[object]]) -> None:
        async def caller(number: int) -> None:
            while True:
                try:
                    await call(number)
                    self.outcomes["OK"] += 1
                except grpc.aio.AioRpcError as error:
                    self.outcomes[error.code().name] += 1

        await asyncio.gather(self._hold(), *map(caller, range(at_once)))

    @asynccontextmanager
    async def _callers(self, count: int) -> AsyncIterator[Flood]:
        with contextlib.closing(Flood(self._url, self.outcomes)) as flood:
            await flood.connect(count)
            yield flood

    async def _flood(self, callers: int, request: Callable[[int], bytes]) -> None:
        async with self._callers(callers) as flood:
            self._began()
            await flood.keep_sending(request)


def _bearing(token: str) -> list[tuple[str, str]]:
    return [("authorization", f"Bearer {token}")]


class Abuse(NamedTuple):
    label: str
    commit: Callable[[Abuser], Awaitable[None]]
    flags: tuple[str, ...] = ()
    """The server's."""


ABUSES = (
    Abuse("28 callers send up to two million empty decks", Abuser.empty_decks),
    Abuse("8 send strings of up to 4 MB", Abuser.long_strings),
    Abuse("8 send gzip of up to 4 MB of JSON", Abuser.gzip_bombs),
    Abuse("8 send JSON of 10,000 empty decks", Abuser.dense_json),
    Abuse("250 uploads stall a byte short", Abuser.stalled_uploads),
    Abuse("100 uploads a second stall over gRPC", Abuser.stalled_grpc_uploads),
    Abuse("2,000 silent connections, and 2,000 HTTP watches", Abuser.silent_connections_and_watches),
    Abuse("2,000 callers flood GetState over HTTP", Abuser.http_flood),
    Abuse(
        "  rate-limited, with ports in x-forwarded-for",
        Abuser.http_flood_from_many_ports,
        ("--rate-limit", "500", "--trusted-proxies", "1"),
    ),
    Abuse("200 over gRPC and 1,000 over HTTP flood a chat", Abuser.chat_flood),
    Abuse("a spectator polls from 999 versions back", Abuser.polling_from_far_back),
    Abuse("12 absent people, each facing two experts", Abuser.absent_people),
    Abuse("four hints of 10 s, for matches then deleted", Abuser.long_hints_then_delete),
    Abuse("matches that expire in a second, without pause", Abuser.short_lived_matches),
)
LONG_WORK = (
    Abuse(f"a guest undoes in a match of {LONG_MATCH:,} versions", Abuser.undoing, ("--guests",)),
    Abuse("8 fork that match near its end, or get its record", Abuser.long_forks_and_records, ("--guests",)),
    Abuse("one guest asks for 24 reviews, at 10 s a decision", Abuser.long_reviews, ("--guests",)),
    Abuse("a seat asks expert for four hints at once, without pause", Abuser.expert_hints, ("--guests",)),
)
"""These could hold up a bystander's own long work, so that is timed too."""
