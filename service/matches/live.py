"""A match at one commit, and its stored form: a format byte, a CRC-32, and a Snapshot."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from google.protobuf.message import DecodeError

from cardtable.engine import Event, LoadError, Match
from cardtable.engine.errors import NewerFormatError
from cardtable.service.errors import ServiceError
from cardtable.service.matches.stored_pb2 import Change, Snapshot
from cardtable.service.stores.base import Stored
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_PLAYING, STATUS_WAITING, Status
from cardtable.v1.seat_pb2 import CONTROL_AUTOPILOT, CONTROL_HUMAN, SeatState

FORMAT = 1
SHELF_OF = {STATUS_WAITING: "waiting", STATUS_PLAYING: "playing", STATUS_FINISHED: "finished"}


class Step(NamedTuple):
    """One version: its entry in the log, and what the engine made of it."""

    version: int
    entry: bytes
    change: Change
    events: Sequence[Event]


@dataclass(slots=True)
class LiveMatch:
    """Calls share these, so the snapshot and the match are never changed: a Draft makes the next."""

    id: str
    commit_id: bytes
    snapshot: Snapshot
    match: Match
    expires_at: int = 0
    recent: tuple[Step, ...] = ()
    """The last few steps, if this instance has them."""

    @property
    def version(self) -> int:
        return self.snapshot.version

    @property
    def status(self) -> Status.ValueType:
        if self.match.to_move is None:
            return STATUS_FINISHED
        return STATUS_PLAYING if self.snapshot.deals else STATUS_WAITING

    @property
    def mover(self) -> SeatState | None:
        """The seat to move, if the match is being played."""
        seat = self.match.to_move
        return self.snapshot.seats[seat].state if seat is not None and self.snapshot.deals else None

    @property
    def has_humans(self) -> bool:
        """Whether a person is making a seat's moves."""
        return any(seat.state.control == CONTROL_HUMAN for seat in self.snapshot.seats)

    @property
    def paused(self) -> bool:
        controls = [seat.state.control for seat in self.snapshot.seats]
        return CONTROL_AUTOPILOT in controls and CONTROL_HUMAN not in controls and self.status == STATUS_PLAYING

    @property
    def bot_to_move(self) -> bool:
        mover = self.mover
        return mover is not None and mover.control != CONTROL_HUMAN and not self.paused

    @property
    def turn_deadline(self) -> int:
        """0 unless a person is moving against the clock."""
        deadline = self.snapshot.turn_deadline
        return deadline if deadline and (mover := self.mover) and mover.control == CONTROL_HUMAN else 0


def corrupt(match_id: str) -> ServiceError:
    return ServiceError("MATCH_CORRUPT", f"the stored data of match {match_id} is damaged")


def encode(snapshot: Snapshot) -> bytes:
    body = snapshot.SerializeToString()
    return bytes([FORMAT]) + zlib.crc32(body).to_bytes(4) + body


def decode(match_id: str, stored: Stored) -> LiveMatch:
    data = stored.snapshot
    if len(data) <= 5 or data[1:5] != zlib.crc32(data[5:]).to_bytes(4) or not data[0]:
        raise corrupt(match_id)
    try:
        if data[0] > FORMAT:
            raise NewerFormatError
        snapshot = Snapshot.FromString(data[5:])
        match = Match.load(snapshot.game)
    except NewerFormatError:
        message = f"match {match_id} was stored by a newer release of cardtable: upgrade this server"
        raise ServiceError("NEWER_FORMAT", message) from None
    except (DecodeError, LoadError):
        raise corrupt(match_id) from None
    if [seat.state.seat for seat in snapshot.seats] != list(range(match.players)) or snapshot.version < 1:
        raise corrupt(match_id)
    return LiveMatch(match_id, stored.commit_id, snapshot, match, stored.expires_at)
