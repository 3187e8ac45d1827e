"""A match's life cycle: each thing that can happen to it, and `advance`, which gives its next version.

docs/development.md has the diagram, and tests/service/test_lifecycle.py holds this module to it.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cardtable.engine import Match, Move
from cardtable.service.matches.clocks import give_time_back
from cardtable.service.matches.draft import Draft
from cardtable.service.matches.match import LiveMatch, Phase, Step
from cardtable.service.matches.seating import Role
from cardtable.service.matches.stored_pb2 import SeatRequest, Snapshot, StoredSeat
from cardtable.v1 import event_pb2 as events
from cardtable.v1.match_pb2 import ON_TIMEOUT_AUTOPILOT, ON_TIMEOUT_FORFEIT
from cardtable.v1.seat_pb2 import CONTROL_AUTOPILOT, CONTROL_HUMAN, CONTROL_OPEN, CONTROL_RESIGNED
from cardtable.wire.errors import ServiceError


class Trigger(ABC):
    """A thing that happens to a match."""

    def check(self, live: LiveMatch) -> None:  # noqa: B027 - some can happen in any phase
        """Raises ServiceError unless it can happen now."""

    @abstractmethod
    def apply(self, draft: Draft, live: LiveMatch) -> None: ...


class Transition(NamedTuple):
    """A match before and after a trigger, and what follows once that is committed. `after.due_in` is its timer."""

    before: LiveMatch
    after: LiveMatch

    @property
    def step(self) -> Step | None:
        """The log's new entry. With nothing to announce there is none, and the version stays."""
        return self.after.recent[-1] if self.after.version > self.before.version else None

    @property
    def finishes(self) -> bool:
        """Then its result has to be recorded."""
        return self.after.is_over and not self.before.is_over

    @property
    def changes_listing(self) -> bool:
        """Then its players' lists have to be brought up to date."""
        before, after = self
        is_same = before.status == after.status and before.seating.players == after.seating.players
        return before.phase is Phase.NEW or not is_same

    @property
    def newly_to_move(self) -> int | None:
        """The seat of a person whose turn begins, who may have to be told."""
        before, after = self
        is_same_turn = before.human_to_move and before.to_move == after.to_move
        return after.to_move if after.human_to_move and not is_same_turn else None


def advance(live: LiveMatch, trigger: Trigger, now: int) -> Transition:
    """Raises ServiceError, or the engine's error for a move that is not legal."""
    trigger.check(live)
    draft = Draft(live, now)
    trigger.apply(draft, live)
    return Transition(live, draft.finish())


def first_version(match_id: str, snapshot: Snapshot, match: Match) -> LiveMatch:
    """`snapshot` has its seats and settings."""
    return advance(LiveMatch(match_id, b"", snapshot, match), Created(), snapshot.created_at).after


class Created(Trigger):
    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.create()


@dataclass
class Joined(Trigger):
    """A person takes a seat that was open, or kept for them."""

    seat: StoredSeat
    request: SeatRequest | None = None
    skills: Mapping[int, tuple[float, float, int]] = field(default_factory=dict)
    """By seat: rating, deviation and opponents. In a pool's rematch, the last to sit leaves them as they then stand."""

    def check(self, live: LiveMatch) -> None:
        require_vacancy(live)

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.seat(self.seat, CONTROL_HUMAN, events.SEAT_CHANGE_JOINED, self.request)
        for seat, skill in self.skills.items():
            stored = draft.edit().seats[seat]
            stored.rating, stored.deviation, stored.opponents = skill


@dataclass
class SeatSet(Trigger):
    """The owner gives a seat to a person or a bot, or opens it."""

    seat: StoredSeat
    request: SeatRequest

    def check(self, live: LiveMatch) -> None:
        require_unfinished(live)
        if live.snapshot.settings.pool or live.snapshot.settings.HasField("board"):
            raise ServiceError("NOT_PERMITTED", "nobody can change the seats of a board, or of a rated or pool's match")
        if self.seat.state.control == CONTROL_OPEN and (live.is_dealt or not live.snapshot.has_invite):
            message = "a seat can be opened only while the invite is out: seat a human and pass on the token"
            raise ServiceError("MATCH_STARTED", message)

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.seat(self.seat, self.seat.state.control, events.SEAT_CHANGE_SET_BY_OWNER, self.request)


@dataclass
class CutMade(Trigger):
    seat: int
    cut: bytes

    def check(self, live: LiveMatch) -> None:
        if not live.snapshot.secret:
            raise ServiceError("BAD_REQUEST", "this match has no fair shuffle, so there is nothing to cut")
        if any(made.seat == self.seat and made.cut for made in live.snapshot.cuts):
            raise ServiceError("ALREADY_CUT", "this seat has made another cut, which cannot be changed")
        if live.is_dealt:
            raise ServiceError("MATCH_STARTED", "the match has started without this seat's cut")
        require_unfinished(live)

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.cut(self.seat, self.cut)


@dataclass
class MoveMade(Trigger):
    seat: int
    move: Move
    by: events.MovedBy.ValueType
    made_at: int = 0
    """A fork's first moves keep their times."""
    edition: str = ""
    """For a bot's move in a board."""

    def check(self, live: LiveMatch) -> None:
        require_turn(live, self.seat)
        _require_not_paused(live)

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.move(self.seat, self.move, self.by, self.made_at)
        if self.edition and self.edition not in live.snapshot.editions:
            draft.edit().editions.append(self.edition)


@dataclass
class AutopilotSet(Trigger):
    seat: int
    bot: str
    """With none, the person takes the seat back."""

    def check(self, live: LiveMatch) -> None:
        if self.bot and live.snapshot.settings.disable_autopilot:
            raise ServiceError("AUTOPILOT_DISABLED", "this match was created with autopilot disabled")
        require_in_play(live)
        require_not_resigned(live, self.seat)

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        control = CONTROL_AUTOPILOT if self.bot else CONTROL_HUMAN
        draft.set_control(self.seat, control, events.SEAT_CHANGE_AUTOPILOT, self.bot)


@dataclass
class Left(Trigger):
    """A person leaves their seat before the deal, or resigns it after."""

    seat: int

    def check(self, live: LiveMatch) -> None:
        require_unfinished(live)
        require_not_resigned(live, self.seat)

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        if live.is_dealt:
            draft.resign(self.seat, events.SEAT_CHANGE_RESIGNED)
        elif live.seating.invited or (live.phase is Phase.CUTTING and live.snapshot.settings.pool):
            draft.abort([self.seat])
        else:
            draft.vacate(self.seat, events.SEAT_CHANGE_RESIGNED)


class Declined(Trigger):
    """A player turns a challenge down."""

    def check(self, live: LiveMatch) -> None:
        if not live.seating.invited:
            raise ServiceError("BAD_REQUEST", "no challenge waits for an answer")

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.abort()


@dataclass
class TimeRanOut(Trigger):
    """For a turn, for the cuts, or for the answer to a challenge or to the offer of a pool's rematch."""

    move: Move | None = None
    """The stand-in's, if `needs_a_move`."""

    @staticmethod
    def needs_a_move(live: LiveMatch) -> bool:
        return live.is_dealt and live.snapshot.settings.on_timeout != ON_TIMEOUT_FORFEIT

    def check(self, live: LiveMatch) -> None:
        if not live.deadline:
            raise ServiceError("BAD_REQUEST", "no timer is running")

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        no_shows = list(filter(live.has_yet_to_arrive, range(live.match.players)))
        if no_shows or live.seating.invited:
            draft.abort(no_shows, events.SEAT_CHANGE_TIMED_OUT)
        elif live.phase is Phase.CUTTING:
            draft.skip_cuts()
        elif live.to_move is None:
            for seat, control in enumerate(live.seating.controls):
                if control == CONTROL_HUMAN:
                    draft.vacate(seat, events.SEAT_CHANGE_TIMED_OUT)
        elif self.move is None:
            draft.resign(live.to_move, events.SEAT_CHANGE_TIMED_OUT)
        else:
            if live.snapshot.settings.on_timeout == ON_TIMEOUT_AUTOPILOT:
                draft.set_control(live.to_move, CONTROL_AUTOPILOT, events.SEAT_CHANGE_TIMED_OUT, live.stand_in)
            draft.move(live.to_move, self.move, events.MOVED_BY_TIMEOUT)


@dataclass
class Conceded(Trigger):
    """A side gives up, as it did in the record that a fork is built from."""

    side: int

    def check(self, live: LiveMatch) -> None:
        require_in_play(live)
        _require_not_paused(live)

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.concede(self.side)


# The rest can happen in any phase, and leave the phase and the version as they are.


@dataclass
class OutageEnded(Trigger):
    time_lost: int
    """The store's running total."""

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        give_time_back(live, draft.edit(), self.time_lost, draft.now)


@dataclass
class Arrived(Trigger):
    """A person has looked at a pool's match, so it will start even if they make no cut."""

    seat: int

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.edit().seats[self.seat].arrived = True


@dataclass
class PlayerLinked(Trigger):
    """A guest's seat passes to the player whom they have signed in as."""

    seat: StoredSeat

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.edit().seats[self.seat.state.seat].CopyFrom(self.seat)


@dataclass
class PlayerErased(Trigger):
    seat: int

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        draft.anonymise(self.seat)


@dataclass
class TokenIssued(Trigger):
    """A rematch's tokens are made only as they are asked for."""

    role: Role
    digest: bytes

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        snapshot = draft.edit()
        onlooker = snapshot.owner if self.role.owner else snapshot.spectator
        (onlooker if self.role.seat is None else snapshot.seats[self.role.seat].credential).token = self.digest


@dataclass
class Flagged(Trigger):
    """Another match has come of it."""

    flag: Literal["has_rematch", "stacked", "undone"]

    def apply(self, draft: Draft, live: LiveMatch) -> None:
        setattr(draft.edit(), self.flag, True)


def require_unfinished(live: LiveMatch) -> None:
    if live.is_over:
        raise ServiceError("MATCH_OVER", "the match is over" if live.is_dealt else "the match was called off")


def require_vacancy(live: LiveMatch) -> None:
    require_unfinished(live)
    if live.phase is Phase.ABANDONED:
        raise ServiceError("INVITE_NOT_FOUND", "this invite is closed: everyone has left the match")
    if live.phase is not Phase.SEATING:
        raise ServiceError("MATCH_FULL", "every seat in this match is taken")


def require_in_play(live: LiveMatch) -> None:
    require_unfinished(live)
    if not live.is_dealt:
        raise ServiceError("MATCH_NOT_STARTED", "the match has not started: it is waiting for its seats to be filled")


def require_turn(live: LiveMatch, seat: int) -> None:
    if live.to_move != seat:
        require_in_play(live)
        raise ServiceError("NOT_YOUR_TURN", f"seat {live.to_move} is to move, and you have seat {seat}")


def require_not_resigned(live: LiveMatch, seat: int) -> None:
    if live.seating.controls[seat] == CONTROL_RESIGNED:
        raise ServiceError("NOT_IN_CONTROL", "you have resigned, so a bot is playing this seat out")


def _require_not_paused(live: LiveMatch) -> None:
    if live.phase is Phase.PAUSED:
        raise ServiceError("NOT_IN_CONTROL", "nobody plays while every person is on autopilot")
