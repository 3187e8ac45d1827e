"""A match at one commit, and the phase that it is in."""

import random
from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple, Self

from cardtable.ai.bots import DEFAULT_BOT, longest_think_ms
from cardtable.engine import Event, Match
from cardtable.service.matches.seating import Seating
from cardtable.service.matches.stored_pb2 import Change, Snapshot
from cardtable.service.stores.base import LEASE_MS
from cardtable.v1.event_pb2 import MovedBy, Result
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_PLAYING, STATUS_WAITING
from cardtable.v1.seat_pb2 import CONTROL_HUMAN, SeatState
from cardtable.wire.events import ABORTED, write_result

RECENT_STEPS = 8
LONGEST_HELD_WAIT_MS = 1000
_TAKEN_EARLY_MS = 500  # more than the time between sweeps
STATUS_NAMES = {STATUS_WAITING: "waiting", STATUS_PLAYING: "playing", STATUS_FINISHED: "finished"}
_commit_ids = random.Random()  # they must be unique, but need not be secret


class Phase(StrEnum):
    NEW = auto()
    """It has no version yet."""
    SEATING = auto()
    """A seat is open, or kept for someone."""
    ABANDONED = auto()
    """Everyone has left before the deal, so its invite is closed."""
    CUTTING = auto()
    """Its seats are filled, and its fair shuffle waits for a cut."""
    PLAYING = auto()
    PAUSED = auto()
    """Every person is on autopilot, so nobody moves."""
    FINISHED = auto()
    ABORTED = auto()
    """A pairing or a challenge was called off before the deal."""


_STATUS_OF = {
    **dict.fromkeys((Phase.NEW, Phase.SEATING, Phase.ABANDONED, Phase.CUTTING), STATUS_WAITING),
    **dict.fromkeys((Phase.PLAYING, Phase.PAUSED), STATUS_PLAYING),
    **dict.fromkeys((Phase.FINISHED, Phase.ABORTED), STATUS_FINISHED),
}


def _phase_of(snapshot: Snapshot, seating: Seating, is_dealt: bool, is_over: bool) -> Phase:
    """It is not stored, so it cannot disagree with what is."""
    if snapshot.aborted:
        return Phase.ABORTED
    if is_over:
        return Phase.FINISHED
    if is_dealt:
        return Phase.PAUSED if seating.all_away else Phase.PLAYING
    if not snapshot.version:
        return Phase.NEW
    if seating.filled:
        return Phase.CUTTING
    return Phase.ABANDONED if snapshot.hosted and not (seating.has_humans or seating.invited) else Phase.SEATING


def new_commit_id() -> bytes:
    return _commit_ids.randbytes(12)


class Step(NamedTuple):
    """One version: its entry in the log, and what the engine made of it."""

    version: int
    entry: bytes
    events: Sequence[Event]
    by: MovedBy.ValueType
    """Who moved, or 0."""
    announces: bool
    """Whether the service has events of its own in it, beside the engine's."""

    @classmethod
    def of(cls, version: int, entry: bytes, change: Change, events: Sequence[Event]) -> Self:
        return cls(version, entry, events, change.by, has_events_of_its_own(change))


def has_events_of_its_own(change: Change) -> bool:
    return change.created or change.aborted or bool(change.seats or change.cuts)


class LiveMatch:
    """Calls share these, so the snapshot and the match are never changed: `lifecycle.advance` makes the next."""

    __slots__ = (
        "bot_to_move",
        "commit_id",
        "deadline",
        "expires_at",
        "human_to_move",
        "id",
        "is_dealt",
        "match",
        "phase",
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
        seat, self.is_dealt = match.to_move, bool(snapshot.deals)
        self.phase = _phase_of(snapshot, seating, self.is_dealt, seat is None)
        self.status = _STATUS_OF[self.phase]
        """The phase as the contract has it."""
        self.to_move = seat = seat if self.is_dealt else None
        self.human_to_move = seat is not None and seating.controls[seat] == CONTROL_HUMAN
        self.bot_to_move = seat is not None and not self.human_to_move and not seating.all_away
        self.turn_deadline = 0
        """0 unless a person is moving against time."""
        self.deadline = 0 if self.is_dealt else snapshot.waits_until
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
    def is_over(self) -> bool:
        return self.status == STATUS_FINISHED

    @property
    def result(self) -> Result | None:
        """As the contract has it."""
        return ABORTED if self.phase is Phase.ABORTED else write_result(self.match.result)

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
    def bot_moves_at(self) -> int:
        """The earliest that the bot to move may be seen to. A quick answer would say that it had an easy choice."""
        delay, mover = self.seating.bot_delay, self.mover
        if delay is None:
            delay = longest_think_ms(mover.bot.name) if mover and self.has_humans else 0
        return self.snapshot.bot_turn_began + delay

    @property
    def has_timer(self) -> bool:
        return self.bot_to_move or bool(self.deadline)

    def due_in(self, now: int) -> int:
        """When any instance should take the match up. It must have a timer."""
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

    @property
    def seats(self) -> list[SeatState]:
        return [stored.state for stored in self.snapshot.seats]

    def seat_of(self, player_key: str) -> int | None:
        return self.seating.players[player_key][0].seat if player_key in self.seating.players else None

    def has_yet_to_arrive(self, seat: int) -> bool:
        """Whether a pool's match waits for a first sign of that seat's person."""
        snapshot = self.snapshot
        if self.phase is not Phase.CUTTING or not snapshot.settings.pool:
            return False
        has_come = snapshot.seats[seat].arrived or any(cut.seat == seat for cut in snapshot.cuts)
        return self.seating.controls[seat] == CONTROL_HUMAN and not has_come

    def is_turn_of(self, seat: int | None) -> bool:
        """Whether that seat's person is to move."""
        return self.human_to_move and self.to_move == seat
