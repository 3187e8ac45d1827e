"""The next version of a match, before it is committed."""

import random

from cardtable.ai.bots import DEFAULT_BOT
from cardtable.engine import Move
from cardtable.service.matches.history import enact, extend_chain
from cardtable.service.matches.live import LiveMatch, Step
from cardtable.service.matches.seating import Seating
from cardtable.service.matches.stored_pb2 import Change, Snapshot
from cardtable.v1.event_pb2 import MOVED_BY_TIMEOUT, MovedBy, SeatChange
from cardtable.v1.match_pb2 import STATUS_WAITING
from cardtable.v1.seat_pb2 import (
    CONTROL_AUTOPILOT,
    CONTROL_HUMAN,
    CONTROL_RESIGNED,
    Control,
)

RECENT_STEPS = 8
_commit_ids = random.Random()  # they must be unique, but need not be secret


class Draft:
    """`edit` the snapshot, say what happened with the methods, and then `finish`."""

    __slots__ = ("_before", "_edited", "_snapshot", "change")

    def __init__(self, before: LiveMatch) -> None:
        self._before = before
        self._snapshot = Snapshot()
        self._snapshot.CopyFrom(before.snapshot)
        self._edited = False
        self.change = Change()

    def edit(self) -> Snapshot:
        """The next snapshot, to be changed in place. Its seating is then worked out anew, which a move is spared."""
        self._edited = True
        return self._snapshot

    def move(self, seat: int, move: Move, by: MovedBy.ValueType) -> None:
        self.change.move, self.change.seat, self.change.by = str(move), seat, by
        if by == MOVED_BY_TIMEOUT or self._snapshot.absent_seats:
            self._note_absence(seat, by == MOVED_BY_TIMEOUT)

    def set_control(self, seat: int, control: Control.ValueType, cause: SeatChange.ValueType, bot: str = "") -> None:
        """Announces the seat as it then is, so set its name first."""
        stored = self.edit().seats[seat]
        stored.state.control = control
        stored.state.ClearField("bot")
        if bot:
            stored.state.bot.name = bot
        self._note_absence(seat, False)
        stored.changed_version = self._before.version + 1
        self.change.seats.add(seat=stored.state, cause=cause)

    def resign(self, seat: int, cause: SeatChange.ValueType) -> None:
        self.set_control(seat, CONTROL_RESIGNED, cause, DEFAULT_BOT)
        states = [stored.state for stored in self._snapshot.seats]
        side = states[seat].side
        stays = any(state.side == side and state.control in (CONTROL_HUMAN, CONTROL_AUTOPILOT) for state in states)
        if not stays and side not in self._before.match.position(None).out:
            self.change.conceded = side

    def finish(self, now: int) -> LiveMatch:
        """Raises the engine's error if the move is not legal. With nothing to announce, the version stays."""
        before, snapshot, change = self._before, self._snapshot, self.change
        seating = Seating(before.id, snapshot) if self._edited else before.seating
        match, recent = before.match, before.recent
        if change.ByteSize():
            match = match.copy()
            events = enact(change, match)
            snapshot.version = version = before.version + 1
            starts = before.status == STATUS_WAITING and seating.filled
            if starts:
                events = match.opening_events()
            if starts or match.deal_number != before.match.deal_number:
                change.new_deal = match.save(later_deals=False)
                snapshot.deals.add(version=version, chain=snapshot.chain)
            if moved := bool(change.move):
                snapshot.last_move_version = version
            if timeout := seating.turn_timeout:
                # A turn that ran out while the match was paused begins again when it resumes.
                lapsed = snapshot.turn_deadline <= now and before.paused and not seating.all_away
                if starts or moved or lapsed:
                    snapshot.turn_deadline = now + timeout
            entry = change.SerializeToString()
            snapshot.chain = extend_chain(snapshot.chain, [entry])
            snapshot.game = match.save()
            recent = (*recent[1 - RECENT_STEPS :], Step.of(version, entry, change, events))
        after = LiveMatch(before.id, _commit_ids.randbytes(12), snapshot, match, before.expires_at, recent, seating)
        if after.bot_to_move and (change.move or not before.bot_to_move):
            snapshot.bot_turn_began = now
        return after

    def _note_absence(self, seat: int, absent: bool) -> None:
        self._snapshot.absent_seats = self._snapshot.absent_seats & ~(1 << seat) | absent << seat
