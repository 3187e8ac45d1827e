"""One person of an evening, and the calls that their app makes."""

import asyncio
import contextlib
import random
import secrets
import time
import uuid
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from google.protobuf.message import Message

from cardtable.engine.games import preset_of
from cardtable.tools.load.connections import Connection, Failure
from cardtable.tools.load.meter import Meter
from cardtable.tools.load.plan import Plan
from cardtable.tools.load.tables import LUCK, SCRIPTS, any_move, count_lost, moves_kept, script
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1 import player_service_pb2 as players
from cardtable.v1.analysis_service_pb2 import SuggestMoveRequest
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_WAITING, State
from cardtable.v1.seat_pb2 import Bot, Seat
from cardtable.wire.positions import write_rules

LONGEST_THOUGHT = 1.8  # times the mean
_HINT_CHANCE = 0.1  # on a turn against a bot
_DROP_CHANCE = 0.02  # after a move
_AWAY_SECONDS = 1  # after a drop, or a call that failed
_BOT_AFTER_SECONDS = 3
_KEPT_SECONDS = 1800
_TRIES_TO_GO_HOME = 6


class Unseen(NamedTuple):
    sent_at: float
    watcher: "Person"


@dataclass(slots=True)
class Room:
    """What the people of one process share."""

    plan: Plan
    connections: Sequence[Connection]
    meter: Meter
    seated: dict[tuple[str, int], "Person"] = field(default_factory=dict)
    """By match and seat."""
    unseen: dict[tuple[str, int], Unseen] = field(default_factory=dict)
    """The timed moves that are on their way, by match and version."""


class Person:
    """Each step is safe to take again, so after a failure they wait a moment and start from the top."""

    def __init__(self, room: Room, *, faces_a_bot: bool) -> None:
        self._room, self._plan, self._meter, self._faces_a_bot = room, room.plan, room.meter, faces_a_bot
        self._token = self._match_id = self._owner_token = ""
        self._request_id = str(uuid.uuid4())
        self._cut = secrets.token_bytes(16)
        self._state, self._changed = State(), asyncio.Event()
        self._acknowledged: list[tuple[int, str]] = []  # versions and moves
        self._bot_asked_at: float | None = None
        self._is_away = False
        self.has_sat_down = False
        # Everyone arrives at once, so first matches are given up early, and end as evenly as later ones will.
        whole_match = len(script(self._plan.rules, random.randrange(SCRIPTS)))
        self._moves_until_leaving: int | None = random.randrange(whole_match // 2 if faces_a_bot else whole_match)

    @property
    def is_at_a_table(self) -> bool:
        return bool(self._match_id)

    @property
    def unchecked(self) -> int:
        return len(self._acknowledged)

    async def sign_in(self) -> None:
        request = players.CreatePlayerRequest(name="Load test", request_id=self._request_id, synthetic=True)
        self._token = (await self._call("CreatePlayer", request)).player_token
        self._request_id = str(uuid.uuid4())

    async def live(self) -> None:
        while True:
            try:
                if not self._match_id:
                    await (self._sit_with_a_bot() if self._faces_a_bot else self._queue())
                await self._play()
                await self._get_up()
                await self._call("ListPlayerMatches", players.ListPlayerMatchesRequest())
            except Failure as failure:
                if failure.reason == "MATCH_NOT_FOUND":
                    self._note_check(kept=set())
                await asyncio.sleep(_AWAY_SECONDS)

    async def go_home(self) -> None:
        for tries in range(_TRIES_TO_GO_HOME if self._token else 0):
            with contextlib.suppress(Failure):
                if self._match_id:
                    await self._resign()
                    await self._get_up()
                await self._call("DeletePlayer", players.DeletePlayerRequest())
                return
            await asyncio.sleep(0.05 * 2**tries)

    def _call(self, rpc: str, request: Message, token: str = "") -> Any:
        """It goes to any instance, as it would through a load balancer."""
        return self._meter.call(random.choice(self._room.connections), rpc, request, token or self._token)

    def _stream(self, rpc: str, request: Message) -> contextlib.aclosing[AsyncGenerator[Any, None]]:
        connection = random.choice(self._room.connections)
        return contextlib.aclosing(self._meter.stream(connection, rpc, request, self._token, is_retried=True))

    async def _sit_with_a_bot(self) -> None:
        seats = [Seat(), *[Seat(bot=Bot(name=self._plan.bot))] * (self._plan.rules.usual_players - 1)]
        request = api.CreateMatchRequest(rules=write_rules(self._plan.rules), seats=seats, request_id=self._request_id)
        request.ttl.seconds, request.labels["cardtable"] = _KEPT_SECONDS, "load"
        made = await self._call("CreateMatch", request)
        self._match_id, self._owner_token = made.match_id, made.owner_token

    async def _queue(self) -> None:
        preset = preset_of(self._plan.rules)
        request, began = players.FindMatchRequest(preset=preset, request_id=self._request_id), time.monotonic()
        request.bot_after.seconds = _BOT_AFTER_SECONDS
        async with self._stream("FindMatch", request) as replies:
            async for reply in replies:
                self._match_id = reply.match_id
        self._meter.note_wait("a match is found", began)

    async def _play(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                watching = group.create_task(self._watch())
                while self._state.status != STATUS_FINISHED:
                    await self._changed.wait()
                    self._changed.clear()
                    moved = await self._act(self._state)
                    if moved and random.random() < _DROP_CHANCE:
                        watching.cancel()
                        self._go_away()
                        watching = group.create_task(self._watch(after=_AWAY_SECONDS))
                watching.cancel()
        except* Failure as failures:
            self._go_away()
            raise failures.exceptions[0] from None

    async def _watch(self, after: float = 0) -> None:
        await asyncio.sleep(after)
        request = api.WatchMatchRequest(
            match_id=self._match_id, after_version=self._state.version or None, with_effects=True, with_signals=True
        )
        async with self._stream("WatchMatch", request) as replies:
            async for reply in replies:
                if reply.HasField("state"):
                    self._see(reply.state)

    def _see(self, state: State) -> None:
        room, meter, now_here = self._room, self._meter, (self._match_id, state.position.seat)
        for version in range(self._state.version + 1, state.version + 1):
            if (move := room.unseen.get((self._match_id, version))) and move.watcher is self:
                del room.unseen[self._match_id, version]
                meter.note_operation(move.sent_at, succeeded=True)
        room.seated[now_here], self._state, self._is_away, self.has_sat_down = self, state, False, True
        self._note_any_answer()
        self._changed.set()

    def _note_any_answer(self) -> None:
        if self._bot_asked_at and self._state.legal_moves and self._state.version > self._acknowledged[-1][0]:
            self._meter.note_wait("a bot answers", self._bot_asked_at)
            self._bot_asked_at = None

    def _go_away(self) -> None:
        """What they miss while their own connection is down is not the server's to answer for."""
        self._is_away, self._bot_asked_at = True, None
        for version in (self._state.version + 1, self._state.version + 2):
            if (move := self._room.unseen.get((self._match_id, version))) and move.watcher is self:
                del self._room.unseen[self._match_id, version]

    async def _act(self, state: State) -> bool:
        """Returns whether they moved."""
        if state.status == STATUS_WAITING and all(cut.seat != state.position.seat for cut in state.cuts):
            await self._call_unless_late("Cut", api.CutRequest(match_id=self._match_id, cut=self._cut))
        is_answered = self._acknowledged and self._acknowledged[-1][0] > state.version
        if not state.legal_moves or is_answered:
            return False
        await self._think()
        if self._state.status == STATUS_FINISHED:
            return False
        if self._moves_until_leaving == len(self._acknowledged):
            await self._resign()
            return False
        if self._faces_a_bot and random.random() < _HINT_CHANCE:
            await self._call("SuggestMove", SuggestMoveRequest(match_id=self._match_id))
            self._meter.results.counts["suggestions"] += self._meter.running
        await self._move(state)
        return True

    async def _think(self) -> None:
        due = time.monotonic() + (seconds := self._plan.think * random.uniform(2 - LONGEST_THOUGHT, LONGEST_THOUGHT))
        await asyncio.sleep(seconds)
        if self._meter.running:
            self._meter.results.lateness.record(time.monotonic() - due)

    async def _move(self, state: State) -> None:
        """It is timed until the next seat sees it. If they are not in this process, the mover's own watch stands in."""
        room, key, sent_at = self._room, (self._match_id, state.version + 1), time.monotonic()
        move = any_move([each.notation for each in state.legal_moves], LUCK)
        watcher = room.seated.get((self._match_id, (state.position.seat + 1) % len(state.seats)), self)
        is_timed = self._meter.running and sent_at < self._meter.end
        if is_timed and not watcher._is_away:
            room.unseen[key] = Unseen(sent_at, watcher)
        request = api.MakeMoveRequest(match_id=self._match_id, expected_version=state.version, notation=move)
        try:
            after = (await self._call("MakeMove", request)).state
        except Failure:
            if room.unseen.pop(key, None):
                self._meter.note_operation(sent_at, succeeded=False)
            raise
        self._acknowledged.append((state.version + 1, move))
        self._meter.results.counts["moves"] += is_timed
        if after.position.HasField("to_move") and after.seats[after.position.to_move].HasField("bot"):
            self._bot_asked_at = sent_at
            self._note_any_answer()  # the watch may have brought it before this reply

    async def _resign(self) -> None:
        await self._call_unless_late("Resign", api.ResignRequest(match_id=self._match_id))

    async def _call_unless_late(self, rpc: str, request: Message) -> None:
        try:
            await self._call(rpc, request)
        except Failure as failure:
            if failure.reason not in ("ALREADY_CUT", "MATCH_STARTED", "MATCH_OVER"):
                raise

    async def _get_up(self) -> None:
        kept = await moves_kept(self._call, self._match_id)
        match_id, owner_token = self._match_id, self._owner_token
        is_first_person = all(seat.HasField("bot") for seat in self._state.seats[: self._state.position.seat])
        self._meter.results.counts["matches"] += self._meter.running and is_first_person
        self._note_check(kept)
        if owner_token:
            await self._call("DeleteMatch", api.DeleteMatchRequest(match_id=match_id), owner_token)

    def _note_check(self, kept: set[tuple[int, str]]) -> None:
        """It ends their part in the match."""
        counts = self._meter.results.counts
        counts["checked"] += len(self._acknowledged)
        counts["lost"] += count_lost(self._acknowledged, kept)
        self._room.seated.pop((self._match_id, self._state.position.seat), None)
        self._match_id, self._owner_token, self._request_id = "", "", str(uuid.uuid4())
        self._state, self._acknowledged, self._moves_until_leaving, self._bot_asked_at = State(), [], None, None
