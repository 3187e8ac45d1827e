"""What a snapshot says that no move changes. It is worked out once, and handed from version to version."""

from typing import Any, NamedTuple

from cardtable.service.matches.stored_pb2 import Snapshot
from cardtable.v1.match_pb2 import State
from cardtable.v1.seat_pb2 import CONTROL_AUTOPILOT, CONTROL_HUMAN, CONTROL_OPEN, CONTROL_RESERVED
from cardtable.wire.fields import seconds_and_nanos


class Role(NamedTuple):
    seat: int | None = None
    owner: bool = False


_SEATS, _SPECTATOR, _OWNER = [Role(seat) for seat in range(4)], Role(), Role(owner=True)


class Seating:
    __slots__ = ("all_away", "bot_delay", "controls", "filled", "has_humans", "roles", "state", "ttl", "turn_timeout")

    def __init__(self, match_id: str, snapshot: Snapshot) -> None:
        settings, seats = snapshot.settings, [seat.state for seat in snapshot.seats]
        self.ttl, self.turn_timeout = settings.ttl, settings.turn_timeout
        self.bot_delay = settings.bot_delay if settings.HasField("bot_delay") else None
        self.controls = controls = tuple(seat.control for seat in seats)
        self.has_humans = CONTROL_HUMAN in controls
        self.all_away = CONTROL_AUTOPILOT in controls and not self.has_humans
        self.filled = CONTROL_OPEN not in controls and CONTROL_RESERVED not in controls
        self.roles = {snapshot.spectator.token: _SPECTATOR, snapshot.owner.token: _OWNER}
        """By a token's digest."""
        self.roles |= {stored.party.token: role for stored, role in zip(snapshot.seats, _SEATS, strict=False)}
        times: dict[str, Any] = {
            "ttl": seconds_and_nanos(self.ttl),
            "turn_timeout": seconds_and_nanos(self.turn_timeout) if self.turn_timeout else None,
            "bot_delay": None if self.bot_delay is None else seconds_and_nanos(self.bot_delay),
        }
        self.state = State(
            match_id=match_id,
            seats=seats,
            stacked=snapshot.stacked,
            on_timeout=settings.on_timeout,
            disable_hints=settings.disable_hints,
            labels=settings.labels,
            **times,
        ).SerializeToString()
        """These fields of a State, encoded. Everyone may see them."""
