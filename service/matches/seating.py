"""What a snapshot says that no move changes. It is worked out once, and handed from version to version."""

import hashlib
from operator import attrgetter
from typing import Any, NamedTuple

from cardtable.service.callers.identities import key_of, tag_of
from cardtable.service.matches.stored_pb2 import Settings, Snapshot
from cardtable.v1.match_pb2 import Board, State
from cardtable.v1.seat_pb2 import CONTROL_AUTOPILOT, CONTROL_HUMAN, CONTROL_OPEN, CONTROL_RESERVED, SeatState
from cardtable.wire.fields import seconds_and_nanos


class Role(NamedTuple):
    seat: int | None = None
    owner: bool = False


_SEATS, _SPECTATOR, _OWNER = [Role(seat) for seat in range(4)], Role(), Role(owner=True)
_SEATING_OF = attrgetter("seats", "settings", "spectator", "owner", "stacked", "secret", "cuts")
"""Every field of a snapshot that `Seating` reads."""


def commitment_to(secret: bytes) -> bytes:
    return secret and hashlib.sha256(secret).digest()


def is_rated(settings: Settings) -> bool:
    return bool(settings.pool) and not settings.unrated


def board_of(settings: Settings) -> Board | None:
    return settings.board if settings.HasField("board") else None


def show_player(seat: SeatState, player_id: str, name: str) -> None:
    """With no id, the seat shows nobody."""
    seat.player_id, seat.name, seat.tag = player_id, name, tag_of(player_id)


def terms_of(settings: Settings) -> dict[str, Any]:
    """The fields that say how far a result can be trusted, which a state and a summary both have."""
    return {
        "labels": settings.labels,
        "rated": is_rated(settings),
        "pool": settings.pool,
        "board": board_of(settings),
        "disable_hints": settings.disable_hints,
        "disable_autopilot": settings.disable_autopilot,
        "disable_rematch": settings.disable_rematch,
        "timeout_bot": {"name": settings.timeout_bot} if settings.timeout_bot else None,
    }


def has_same_seating(one: Snapshot, other: Snapshot) -> bool:
    return _SEATING_OF(one) == _SEATING_OF(other)


class Seating:
    def __init__(self, match_id: str, snapshot: Snapshot) -> None:
        settings, seats = snapshot.settings, [seat.state for seat in snapshot.seats]
        self.ttl, self.turn_timeout = settings.ttl, settings.turn_timeout
        self.clocked = bool(settings.clock_initial)
        self.bot_delay = settings.bot_delay if settings.HasField("bot_delay") else None
        self.controls = controls = tuple(seat.control for seat in seats)
        self.has_humans = CONTROL_HUMAN in controls
        self.all_away = CONTROL_AUTOPILOT in controls and not self.has_humans
        self.filled = CONTROL_OPEN not in controls and CONTROL_RESERVED not in controls
        self.roles = {snapshot.spectator.token: _SPECTATOR, snapshot.owner.token: _OWNER}
        """By a token's digest."""
        self.roles |= {stored.credential.token: role for stored, role in zip(snapshot.seats, _SEATS, strict=False)}
        self.players = {
            stored.player.key: (role, stored.player.since)
            for stored, role in zip(snapshot.seats, _SEATS, strict=False)
            if stored.HasField("player")
        }
        """By a player's key, with the time up to which their tokens are dead."""
        self.invited = {
            key_of(seat.invited_player_id): number for number, seat in enumerate(seats) if seat.invited_player_id
        }
        """The seats of those who have yet to answer a challenge, by their keys."""
        times: dict[str, Any] = {
            "ttl": seconds_and_nanos(self.ttl),
            "turn_timeout": seconds_and_nanos(self.turn_timeout) if self.turn_timeout else None,
            "bot_delay": None if self.bot_delay is None else seconds_and_nanos(self.bot_delay),
        }
        if self.clocked:
            initial, increment = map(seconds_and_nanos, (settings.clock_initial, settings.clock_increment))
            times["clock"] = {"initial": initial, "increment": increment}
        self.state = State(
            match_id=match_id,
            seats=seats,
            stacked=snapshot.stacked,
            on_timeout=settings.on_timeout,
            chat=settings.chat,
            shuffle_commitment=commitment_to(snapshot.secret),
            cuts=snapshot.cuts,
            **terms_of(settings),
            **times,
        ).SerializeToString()
        """These fields of a State, encoded. Everyone may see them."""
