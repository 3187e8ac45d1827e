"""A match as one token sees it, for asyncio. blocking.py gives the same methods without `await`."""

import secrets
import uuid
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import grpc

from cardtable import engine
from cardtable.client import requests
from cardtable.client.requests import AnyMove, AnySeat
from cardtable.client.streams import read_replay, read_review
from cardtable.client.transport import SEARCH_SECONDS, CallError, Resends, Token, Transport, text_of
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.analysis_service_pb2 import ReviewMatchRequest, ReviewMatchResponse, SuggestMoveResponse
from cardtable.v1.effect_pb2 import Effect
from cardtable.v1.event_pb2 import ENDING_ABORTED, Event
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_WAITING, Record, State
from cardtable.v1.seat_pb2 import CONTROL_HUMAN, Bot
from cardtable.v1.signal_pb2 import Emote, Signal
from cardtable.wire.positions import read_position

_WAIT_SECONDS = 5
_CUT_BYTES = 16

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


@dataclass(frozen=True, slots=True)
class Update:
    """A state, and the events that led to it. With `resync` they could not be given: redraw from the state."""

    state: State
    events: Sequence[Event] = ()
    resync: bool = False
    signals: Sequence[Signal] = ()
    """Only from a watch that asked for them."""


class AsyncMatchHandle:
    """A match as one token sees it. Get one from a client. `match_id` and `token` are enough to open it again."""

    def __init__(self, transport: Transport, match_id: str, token: Token) -> None:
        self._transport = transport
        self._state: State | None = None
        self._own_cut: tuple[bytes, bytes] | None = None
        self.match_id = match_id
        self._token = token

    @property
    def token(self) -> str:
        return text_of(self._token)

    @token.setter
    def token(self, token: str) -> None:
        self._token = token

    def __repr__(self) -> str:
        return f"<handle on match {self.match_id}>"

    async def state(self) -> State:
        """The last state that this handle received. It asks the server only if there has been none."""
        return self._state or (await self.refresh()).state

    async def position(self) -> engine.Position:
        """The position in `state`, as the engine's, which is what `cardtable.ai` takes."""
        return read_position((await self.state()).position)

    async def refresh(self) -> Update:
        """The state now, with the events since the last one received, or since the start if there was none."""
        return await self._get_state(wait=False)

    async def wait_for_turn(self) -> Update:
        """As `refresh`, once it is this seat's turn or the match is over, however long that takes.

        If a fair shuffle is waiting for this seat, it cuts.
        """
        events: list[Event] = []
        resync = False
        while True:
            update = await self._get_state(wait=self._state is not None and self._state.position.HasField("seat"))
            if not update.state.position.HasField("seat"):
                raise CallError(grpc.StatusCode.PERMISSION_DENIED, "NOT_PERMITTED", "only a seat has turns: use watch")
            await self._cut_if_awaited(update.state)
            resync |= update.resync
            events = [] if resync else [*events, *update.events]
            if update.state.status == STATUS_FINISHED or _is_turn(update.state):
                return Update(update.state, events, resync)

    async def turns(self) -> AsyncGenerator[State, None]:
        """The state each time that it is this seat's turn, until the match is over."""
        while (state := (await self.wait_for_turn()).state).status != STATUS_FINISHED:
            yield state

    async def play(self, move: AnyMove, *, chosen_from: State | None = None) -> Update:
        """Make a move chosen from a state, by default the last one received, which a `watch` also moves on.

        If another move has been made since that state, the reason is STALE_VERSION.
        """
        version = (chosen_from or await self.state()).version
        return self._note(await self._make_move(move, version, with_effects=self._transport.with_effects))

    async def effect_of(self, move: AnyMove) -> Effect:
        """What any legal move would do in the last state received, listed or not. It does not make the move."""
        return (await self._make_move(move, (await self.state()).version, validate_only=True)).effect

    async def watch(
        self, after_version: int | None = None, *, with_signals: bool = False
    ) -> AsyncGenerator[Update, None]:
        """The state now and after each change, until the match is over. A broken stream is resumed with no gap.

        `with_signals` adds who is connected, what they say and who offers a rematch, and goes on a while longer.
        """
        resends, last = Resends(self._transport), None
        while True:
            request = api.WatchMatchRequest(
                match_id=self.match_id,
                after_version=after_version,
                with_signals=with_signals,
                with_effects=self._transport.with_effects,
            )
            stream = self._transport.start("WatchMatch", request, self._token, None)
            try:
                while (reply := await self._transport.read(stream)) is not None:
                    resends = Resends(self._transport)
                    if last and reply.signals:
                        yield Update(last, signals=reply.signals)
                    if not reply.HasField("state"):
                        continue
                    if last and not reply.resync and not _follows(last, reply):
                        reply = api.WatchMatchResponse(state=reply.state, resync=True)
                    if last is None or reply.resync or reply.events:
                        yield self._note(reply)
                        last, after_version = reply.state, reply.state.version
                return
            except grpc.RpcError as error:
                await resends.after(error)
            finally:
                stream.cancel()

    async def suggest(
        self, bot: str | Bot = "", *, iterations: int | None = None, time_ms: int | None = None, seed: int | None = None
    ) -> SuggestMoveResponse:
        request = requests.suggestion_request(bot, iterations, time_ms, seed, match_id=self.match_id)
        reply: SuggestMoveResponse = await self._call("SuggestMove", request, SEARCH_SECONDS)
        return reply

    def review(
        self,
        *,
        seat: int | None = None,
        iterations: int | None = None,
        time_ms: int | None = None,
        seed: int = 0,
        with_summary: bool = False,
    ) -> AsyncGenerator[ReviewMatchResponse, None]:
        """Each decision of the finished deals in turn, of one seat or of all. `with_summary` adds skill and luck."""
        budget = requests.budget_message(iterations, time_ms)
        request = ReviewMatchRequest(
            match_id=self.match_id, seat=seat, budget=budget, seed=seed, with_summary=with_summary
        )
        return read_review(self._transport, request, self._token)

    async def record(self) -> Record:
        reply: api.GetRecordResponse = await self._call("GetRecord", api.GetRecordRequest(match_id=self.match_id))
        return reply.record

    def replay(self, seat: int | None = None) -> AsyncGenerator[api.ReplayMatchResponse, None]:
        """The position and events after every move of the finished deals, as `seat` saw them, or a spectator."""
        return read_replay(self._transport, api.ReplayMatchRequest(match_id=self.match_id, seat=seat), self._token)

    async def fork(
        self, after_moves: int | None = None, seats: Iterable[AnySeat] = (), *, within_deal: bool = False
    ) -> "NewMatch[AsyncMatchHandle]":
        """A new match with the first moves of this one. By default it undoes this seat's last choice, against bots."""
        request = api.ForkMatchRequest(
            match_id=self.match_id,
            after_moves=after_moves,
            seats=map(requests.seat_message, seats),
            request_id=str(uuid.uuid4()),
            within_deal=within_deal,
        )
        return new_match(self._transport, await self._call("ForkMatch", request))

    async def cut(self, cut: bytes | None = None) -> Update:
        """Add these bytes, or random ones, to a fair shuffle. It first gets the commitment."""
        await self._cut(await self.state(), cut)
        return await self.refresh()

    async def own_cut(self) -> tuple[bytes, bytes] | None:
        """The commitment that this handle saw and the cut that it then sent, to hold the record to."""
        return self._own_cut

    async def send(self, remark: Emote.ValueType | str) -> None:
        """An emote, or a line of chat."""
        content: dict[str, Any] = {"text" if isinstance(remark, str) else "emote": remark}
        await self._call(
            "SendSignal", api.SendSignalRequest(match_id=self.match_id, request_id=str(uuid.uuid4()), **content)
        )

    async def resign(self) -> Update:
        reply = await self._call("Resign", api.ResignRequest(match_id=self.match_id))
        if reply.state.status == STATUS_WAITING:  # the seat is open again, and the token is dead
            return self._note(reply)
        return await self.refresh()

    async def set_autopilot(self, bot: str | Bot | None) -> Update:
        """Let a bot play this seat, or with None take the seat back."""
        request = api.SetAutopilotRequest(
            match_id=self.match_id, bot=None if bot is None else requests.bot_message(bot)
        )
        now = await self._call("GetState", api.GetStateRequest(match_id=self.match_id))
        request.expected_version = now.state.version
        await self._call("SetAutopilot", request)
        return await self.refresh()

    async def set_seat(self, seat: int, occupant: AnySeat) -> "AsyncMatchHandle | None":
        """For the owner. If the occupant is a human, returns their handle."""
        request = api.SetSeatRequest(
            match_id=self.match_id, seat=seat, occupant=requests.seat_message(occupant), request_id=str(uuid.uuid4())
        )
        token = (await self._call("SetSeat", request)).seat_token
        return AsyncMatchHandle(self._transport, self.match_id, token) if token else None

    async def rematch(self) -> "AsyncMatchHandle":
        """A seat also cuts, if the rematch has a fair shuffle."""
        reply = await self._call("Rematch", api.RematchRequest(match_id=self.match_id))
        token = reply.token if isinstance(self._token, str) else self._token
        successor = AsyncMatchHandle(self._transport, reply.match_id, token)
        if reply.state.position.HasField("seat"):
            await successor._cut_if_awaited(reply.state)
        return successor

    async def withdraw_rematch(self) -> None:
        await self._call("Rematch", api.RematchRequest(match_id=self.match_id, withdraw=True))

    async def delete(self) -> None:
        """For the owner."""
        await self._call("DeleteMatch", api.DeleteMatchRequest(match_id=self.match_id))

    async def _cut(self, state: State, cut: bytes | None = None) -> None:
        cut = secrets.token_bytes(_CUT_BYTES) if cut is None else cut
        await self._call("Cut", api.CutRequest(match_id=self.match_id, cut=cut))
        self._own_cut = state.shuffle_commitment, cut

    async def _cut_if_awaited(self, state: State) -> None:
        has_cut = any(each.seat == state.position.seat for each in state.cuts)
        if state.status == STATUS_WAITING and state.shuffle_commitment and not has_cut:
            try:
                await self._cut(state)
            except CallError as error:
                if error.reason not in ("ALREADY_CUT", "MATCH_STARTED", "MATCH_OVER"):  # by another device, or too late
                    raise

    async def _wait_for_the_deal(self) -> bool:
        """False if the match is called off. The handle keeps no state, so its first update has every event."""
        request = api.GetStateRequest(match_id=self.match_id)
        await self._cut_if_awaited(state := (await self._call("GetState", request)).state)
        while state.status == STATUS_WAITING:
            request.after_version, request.wait_for_change = state.version, True
            state = (await self._call("GetState", request, _WAIT_SECONDS)).state
        return bool(state.result.reason != ENDING_ABORTED)

    async def _call(self, rpc: str, request: Any, extra_seconds: float = 0) -> Any:
        return await self._transport.call(rpc, request, self._token, extra_seconds=extra_seconds)

    async def _make_move(self, move: AnyMove, version: int, **options: Any) -> api.MakeMoveResponse:
        fields = requests.move_fields(move) | options
        request = api.MakeMoveRequest(match_id=self.match_id, expected_version=version, **fields)
        reply: api.MakeMoveResponse = await self._call("MakeMove", request)
        return reply

    async def _get_state(self, wait: bool) -> Update:
        after = self._state.version if self._state else 0
        request = api.GetStateRequest(
            match_id=self.match_id, after_version=after, wait_for_turn=wait, with_effects=self._transport.with_effects
        )
        return self._note(await self._call("GetState", request, _WAIT_SECONDS * wait))

    def _note(self, reply: Any) -> Update:
        update = Update(reply.state, getattr(reply, "events", ()), getattr(reply, "resync", False))
        if self._state is None or update.resync or update.state.version >= self._state.version:
            self._state = update.state
        return update


def new_match(
    transport: Transport, reply: api.CreateMatchResponse | api.ForkMatchResponse
) -> NewMatch[AsyncMatchHandle]:
    def handle(token: str) -> AsyncMatchHandle:
        return AsyncMatchHandle(transport, reply.match_id, token)

    seats = {seat: handle(token) for seat, token in enumerate(reply.seat_tokens) if token}
    onlookers = handle(reply.spectator_token), handle(reply.owner_token)
    return NewMatch(reply.match_id, seats, *onlookers, getattr(reply, "invite_code", ""))


def _is_turn(state: State) -> bool:
    return bool(state.legal_moves) and state.seats[state.position.seat].control == CONTROL_HUMAN


def _follows(last: State, reply: api.WatchMatchResponse) -> bool:
    """After a failover that lost a write, a resumed stream may have other moves at the versions already seen."""
    if reply.state.position.deal_number != last.position.deal_number:
        return reply.state.position.deal_number > last.position.deal_number
    moves = [event.moved.move.notation for event in reply.events if event.HasField("moved")]
    return [*last.position.history, *moves] == list(reply.state.position.history)
