"""A match at one commit, and its stored form: a format byte, a CRC-32, and a Snapshot."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple, Self

from google.protobuf.message import DecodeError

from cardtable.ai.bots import DEFAULT_BOT, longest_think_ms
from cardtable.engine import Event, LoadError, Match
from cardtable.engine.errors import NewerFormatError
from cardtable.service.matches.seating import Seating
from cardtable.service.matches.stored_pb2 import Change, Snapshot
from cardtable.service.stores.base import LEASE_MS, Stored
from cardtable.v1.event_pb2 import MovedBy
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_PLAYING, STATUS_WAITING
from cardtable.v1.seat_pb2 import CONTROL_HUMAN, SeatState
from cardtable.wire.errors import ServiceError

FORMAT = 2
RECENT_STEPS = 8
LONGEST_HELD_WAIT_MS = 1000
_TAKEN_EARLY_MS = 500  # more than the time between sweeps
STATUS_NAMES = {STATUS_WAITING: "waiting", STATUS_PLAYING: "playing", STATUS_FINISHED: "finished"}


class Step(NamedTuple):
    """One version: its entry in the log, and what the engine made of it."""

    version: int
    entry: bytes
    events: Sequence[Event]
    by: MovedBy.ValueType
    """Who moved, or 0."""
    announces: bool
    """Whether the entry has news of its own: that the match was created, or that seats changed or cut."""

    @classmethod
    def of(cls, version: int, entry: bytes, change: Change, events: Sequence[Event]) -> Self:
        return cls(version, entry, events, change.by, change.created or bool(change.seats or change.cuts))


class LiveMatch:
    """Calls share these, so the snapshot and the match are never changed: a Draft makes the next."""

    __slots__ = (
        "bot_to_move",
        "commit_id",
        "deadline",
        "expires_at",
        "human_to_move",
        "id",
        "match",
        "recent",
        "seating",
        "snapshot",
        "status",
        "to_move",
        "turn_deadline",
        "version",
    )

    def __init__(
        self,
        match_id: str,
        commit_id: bytes,
        snapshot: Snapshot,
        match: Match,
        expires_at: int = 0,
        recent: tuple[Step, ...] = (),
        seating: Seating | None = None,
    ) -> None:
        self.id, self.commit_id, self.snapshot, self.match = match_id, commit_id, snapshot, match
        self.expires_at = expires_at
        self.recent = recent
        """The last few steps, if this instance has them."""
        self.seating = seating = seating or Seating(match_id, snapshot)
        self.version = snapshot.version
        seat, started = match.to_move, bool(snapshot.deals)
        self.status = STATUS_FINISHED if seat is None else STATUS_PLAYING if started else STATUS_WAITING
        self.to_move = seat = seat if started else None
        self.human_to_move = seat is not None and seating.controls[seat] == CONTROL_HUMAN
        self.bot_to_move = seat is not None and not self.human_to_move and not seating.all_away
        self.turn_deadline = 0
        """0 unless a person is moving against time."""
        self.deadline = snapshot.waits_until if self.status == STATUS_WAITING else 0
        """When the match stops waiting for people, or 0."""
        if seating.turn_timeout or seating.clocked:
            self.read_clocks()

    def read_clocks(self) -> None:
        """A Draft calls this again, once it has set the times in the snapshot."""
        if self.human_to_move:
            times = self.snapshot.turn_deadline, self.snapshot.bank_ends
            self.deadline = self.turn_deadline = min(filter(None, times), default=0)

    def steps_after(self, version: int) -> Sequence[Step] | None:
        """None unless they are all among the recent ones."""
        known = len(self.recent) - (self.version - version)
        return self.recent[known:] if version <= self.version and known >= 0 else None

    @property
    def mover(self) -> SeatState | None:
        """The seat to move, if the match is being played."""
        return None if self.to_move is None else self.snapshot.seats[self.to_move].state

    @property
    def has_humans(self) -> bool:
        """Whether a person is making a seat's moves."""
        return self.seating.has_humans

    @property
    def attended(self) -> bool:
        """Whether one of those people has not let their last turn run out."""
        absent = self.snapshot.absent_seats
        return any(each == CONTROL_HUMAN and not absent >> seat & 1 for seat, each in enumerate(self.seating.controls))

    @property
    def paused(self) -> bool:
        return self.seating.all_away and self.status == STATUS_PLAYING

    @property
    def bot_moves_at(self) -> int:
        """The earliest that the bot to move may be seen to. A quick answer would say that it had an easy choice."""
        delay, mover = self.seating.bot_delay, self.mover
        if delay is None:
            delay = longest_think_ms(mover.bot.name) if mover and self.has_humans else 0
        return self.snapshot.bot_turn_began + delay

    def due_in(self, now: int) -> int:
        """When any instance should take the match up. It must have a bot to move, or a deadline."""
        if self.bot_to_move:
            wait = max(self.bot_moves_at - now, 0)
            # The instance that commits a turn plays it, unless the wait is long. Then it is left like a timer.
            return wait + LEASE_MS if wait <= LONGEST_HELD_WAIT_MS else wait - LONGEST_HELD_WAIT_MS * 3 // 4
        # Likewise it sets an alarm for a timer that is near. A later one goes to any instance in time to set one.
        wait = max(self.deadline - now, 0)
        return wait if wait <= LONGEST_HELD_WAIT_MS else wait - _TAKEN_EARLY_MS

    @property
    def kept_for(self) -> int:
        """From a client's call. It must not expire under a clock that is still running."""
        if self.seating.clocked and self.status == STATUS_PLAYING:
            return self.seating.ttl + sum(stored.bank for stored in self.snapshot.seats)
        return self.seating.ttl

    @property
    def stand_in(self) -> str:
        """The bot that moves for a person who has run out of time or resigned."""
        return self.snapshot.settings.timeout_bot or DEFAULT_BOT


def corrupt(match_id: str) -> ServiceError:
    return ServiceError("MATCH_CORRUPT", f"the stored data of match {match_id} is damaged")


def encode(snapshot: Snapshot) -> bytes:
    body = snapshot.SerializeToString()
    return bytes([FORMAT]) + zlib.crc32(body).to_bytes(4) + body


def decode(match_id: str, stored: Stored) -> LiveMatch:
    snapshot = read_snapshot(match_id, stored.snapshot)
    try:
        match = Match.load(snapshot.game)
    except NewerFormatError:
        raise _too_new(match_id) from None
    except LoadError:
        raise corrupt(match_id) from None
    if [seat.state.seat for seat in snapshot.seats] != list(range(match.players)) or snapshot.version < 1:
        raise corrupt(match_id)
    return LiveMatch(match_id, stored.commit_id, snapshot, match, stored.expires_at)


def read_snapshot(match_id: str, data: bytes) -> Snapshot:
    if len(data) <= 5 or data[1:5] != zlib.crc32(data[5:]).to_bytes(4) or not data[0]:
        raise corrupt(match_id)
    if data[0] > FORMAT:
        raise _too_new(match_id)
    try:
        return Snapshot.FromString(data[5:])
    except DecodeError:
        raise corrupt(match_id) from None


def _too_new(match_id: str) -> ServiceError:
    message = f"match {match_id} was stored by a newer release of cardtable: upgrade this server"
    return ServiceError("NEWER_FORMAT", message)
