"""The matches that a run plays, one operation at a time."""

import asyncio
import contextlib
import random
import uuid
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import cache
from typing import Any

from google.protobuf.message import Message

from cardtable.engine import Match, Rules, parse_move
from cardtable.tools.load.connections import Connection, Failure
from cardtable.tools.load.meter import Meter
from cardtable.tools.load.plan import Plan
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.analysis_service_pb2 import SuggestMoveRequest
from cardtable.v1.match_pb2 import STATUS_FINISHED, State
from cardtable.v1.player_service_pb2 import CreatePlayerRequest, DeletePlayerRequest
from cardtable.v1.position_pb2 import Rules as RulesMessage
from cardtable.v1.seat_pb2 import Bot, Seat
from cardtable.wire.positions import encode_rules

SCRIPTS = 48
_KEPT_SECONDS = 1800  # beyond the run, in case it cannot delete them
_ASTRAY = ("STALE_VERSION", "ILLEGAL_MOVE", "NOT_YOUR_TURN", "MATCH_NOT_FOUND", "MATCH_OVER", "TOKEN_WRONG")
_MAY_HAVE_HAPPENED = ("DEADLINE_EXCEEDED", "TIMED_OUT", "STORE_UNAVAILABLE", "CANCELLED")
_TRIES = 6
_WITH_PLAYERS = ("players", "signed-in")
_SEATS_WATCH = ("attended", "signed-in")
LUCK = random.Random()
_SHARE_OF_BIDS = 0.2
_RASH = ("throw-in", "durch", "durch:open", "bettel")


def any_move(legal: Sequence[str], rng: random.Random) -> str:
    """It captures and melds when it can, and bids modestly and plays on, so that a match is of a usual length."""
    if bids := [move for move in legal if move.startswith("bid:")]:
        return bids[0] if rng.random() < _SHARE_OF_BIDS else "pass"
    legal = [move for move in legal if move not in _RASH] or legal
    return rng.choice([move for move in legal if len(move) > 2 and move not in ("refuse", "draw")] or legal)


@cache
def script(rules: Rules, seed: int) -> tuple[tuple[int, str], ...]:
    """The seats and moves of a whole match. Knowing them ahead leaves the generator nothing to work out."""
    match, rng, moves = Match(rules, seed=seed), random.Random(seed), []
    while (seat := match.to_move) is not None:
        moves.append((seat, any_move([str(move) for move in match.legal_moves()], rng)))
        match.play(moves[-1][1])
    return tuple(moves)


async def moves_kept(call: Callable[[str, Message], Awaitable[Any]], match_id: str) -> set[tuple[int, str]]:
    """By version. The record has the finished deals, and the events since have the rest."""
    record = (await call("GetRecord", api.GetRecordRequest(match_id=match_id))).record
    kept = {(move.version, move.notation) for move in record.moves}
    if not record.HasField("result"):
        request = api.GetStateRequest(match_id=match_id, after_version=max(kept, default=(1,))[0])
        kept |= {(event.version, event.moved.move.notation) for event in (await call("GetState", request)).events}
    return kept


def count_lost(acknowledged: Iterable[tuple[int, str]], kept: set[tuple[int, str]]) -> int:
    """In the deal in play, a card that was given or buried is not shown, so only the move itself can be checked."""
    missing = ((version, parse_move(move)) for version, move in acknowledged if (version, move) not in kept)
    return sum((version, str(move.seen_by(0, None))) not in kept for version, move in missing)


class Table:
    """Plays one match after another. A move whose outcome is unknown is sent again as the next operation."""

    def __init__(self, kind: str, number: int, plan: Plan, connections: Sequence[Connection], meter: Meter) -> None:
        self._kind, self._plan, self._connections, self._meter = kind, plan, connections, meter
        self._seed = number % SCRIPTS
        self._request_id = str(uuid.uuid4())
        self._id = self._owner = self._spectator = ""
        self._tokens: tuple[str, ...] = ()
        self._acknowledged: list[tuple[int, str]] = []  # versions and moves
        self._state: State | None = None  # against a bot
        self._chosen = ""
        self._over = False
        self._in_doubt = False  # whether a CreateMatch with no answer made a match
        self._guests: list[str] = []  # their tokens
        self._first_version = 1
        self._watching: list[asyncio.Task[None]] = []

    async def prepare(self) -> None:
        """Make sure of a match that can be played on."""
        if self._over:
            await self._put_away()
        if not self._id:
            await self._create()
        while self._kind == "bots" and not self._over and not (self._state and self._state.legal_moves):
            request = api.GetStateRequest(match_id=self._id, wait_for_turn=True)
            self._note((await self._call("GetState", request, self._tokens[0])).state)
            if self._over:
                await self.prepare()

    async def operate(self, due: float | None) -> None:
        counts = self._meter.results.counts
        try:
            if self._kind == "suggestions":
                hint = SuggestMoveRequest(match_id=self._id, bot=Bot(name=self._plan.bot))
                await self._call("SuggestMove", hint, self._tokens[self._next_move()[0]], due)
                counts["suggestions"] += 1
                due = None
            await (self._move_against_bot(due) if self._kind == "bots" else self._move_by_script(due))
        except Failure as failure:
            self._over = failure.reason in _ASTRAY
            raise
        counts["moves"] += 1
        counts["matches"] += self._over

    async def watch(self, opened: asyncio.Event | None = None, token: str = "") -> None:
        connection, request = random.choice(self._connections), api.WatchMatchRequest(match_id=self._id)
        token = token or self._spectator
        try:
            async for _ in self._meter.stream(connection, "WatchMatch", request, token, is_retried=False):
                if opened and not opened.is_set():
                    self._meter.results.counts["watchers"] += 1
                    opened.set()
        except Failure:
            pass  # the meter has counted it
        finally:
            if opened:
                opened.set()

    async def close(self) -> None:
        for tries in range(_TRIES):
            with contextlib.suppress(Failure):
                if self._in_doubt:
                    await self._create()
                await self._put_away()
                while self._guests:
                    await self._call("DeletePlayer", DeletePlayerRequest(), self._guests.pop())
                return
            await asyncio.sleep(0.05 * 2**tries)

    @property
    def is_open(self) -> bool:
        return bool(self._id or self._guests) or self._in_doubt

    @property
    def unchecked(self) -> int:
        return len(self._acknowledged)

    def _call(self, rpc: str, request: Message, token: str, due: float | None = None) -> Any:
        return self._meter.call(random.choice(self._connections), rpc, request, token, due)

    async def _create(self) -> None:
        plan, scripted = self._plan, self._kind != "bots"
        while self._kind in _WITH_PLAYERS and len(self._guests) < plan.rules.usual_players:
            self._guests.append((await self._call("CreatePlayer", CreatePlayerRequest(), "")).player_token)
        host, *guests = self._guests or [""]
        other = (Seat(open=True) if guests else Seat()) if scripted else Seat(bot=Bot(name=plan.bot))
        request = api.CreateMatchRequest(
            rules=RulesMessage.FromString(encode_rules(plan.rules)),
            seats=[Seat(), *[other] * (plan.rules.usual_players - 1)],
            request_id=self._request_id,
            seed=self._seed if scripted else None,
            labels={"cardtable": "load"},
        )
        request.ttl.seconds = round(plan.seconds) + _KEPT_SECONDS
        doubted, self._in_doubt = self._in_doubt, True
        try:
            made = await self._call("CreateMatch", request, host)
            for guest in guests:
                joined = await self._call("JoinMatch", api.JoinMatchRequest(invite_code=made.invite_code), guest)
                self._first_version = joined.state.version
        except Failure as failure:
            self._in_doubt = doubted or failure.reason in _MAY_HAVE_HAPPENED
            raise
        self._in_doubt = False
        self._id, self._owner, self._spectator = made.match_id, made.owner_token, made.spectator_token
        self._tokens = tuple(self._guests or made.seat_tokens)
        watchers = self._tokens if self._kind in _SEATS_WATCH else [self._spectator] * (self._kind == "watched")
        self._watching = [asyncio.create_task(self.watch(token=token)) for token in watchers]

    def _next_move(self) -> tuple[int, str]:
        return script(self._plan.rules, self._seed)[len(self._acknowledged)]

    async def _move_by_script(self, due: float | None) -> None:
        moves, made = script(self._plan.rules, self._seed), len(self._acknowledged)
        seat, move = moves[made]
        version = self._first_version + made
        request = api.MakeMoveRequest(match_id=self._id, expected_version=version, notation=move)
        await self._call("MakeMove", request, self._tokens[seat], due)
        self._acknowledged.append((version + 1, move))
        self._over = made + 1 == len(moves)

    async def _move_against_bot(self, due: float | None) -> None:
        assert self._state
        version, legal = self._state.version, self._state.legal_moves
        self._chosen = move = self._chosen or any_move([each.notation for each in legal], LUCK)
        request = api.MakeMoveRequest(match_id=self._id, expected_version=version, notation=move, wait_for_turn=True)
        self._note((await self._call("MakeMove", request, self._tokens[0], due)).state)
        self._acknowledged.append((version + 1, move))

    def _note(self, state: State) -> None:
        self._state, self._chosen, self._over = state, "", state.status == STATUS_FINISHED

    async def _put_away(self) -> None:
        """Check that the server has every move that it acknowledged, and delete the match."""
        for watching in self._watching:
            watching.cancel()
        if self._acknowledged:
            kept, counts = await self._moves_kept(), self._meter.results.counts
            counts["checked"] += len(self._acknowledged)
            counts["lost"] += count_lost(self._acknowledged, kept)
            self._acknowledged = []
        if self._id:
            try:
                await self._call("DeleteMatch", api.DeleteMatchRequest(match_id=self._id), self._owner)
            except Failure as failure:
                if failure.reason != "MATCH_NOT_FOUND":
                    raise
        self._id, self._state, self._chosen, self._over = "", None, "", False
        self._request_id, self._seed = str(uuid.uuid4()), (self._seed + 1) % SCRIPTS

    async def _moves_kept(self) -> set[tuple[int, str]]:
        try:
            return await moves_kept(lambda rpc, request: self._call(rpc, request, self._owner), self._id)
        except Failure as failure:
            if failure.reason not in ("MATCH_NOT_FOUND", "MATCH_CORRUPT"):
                raise
            return set()
