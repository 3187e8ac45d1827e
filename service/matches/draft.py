"""The next version of a match, before it is committed."""

import random

from cardtable.engine import Move
from cardtable.service.matches import shuffles
from cardtable.service.matches.clocks import run_clocks
from cardtable.service.matches.history import enact, extend_chain
from cardtable.service.matches.live import RECENT_STEPS, LiveMatch, Step
from cardtable.service.matches.seating import Seating
from cardtable.service.matches.stored_pb2 import Change, Snapshot
from cardtable.service.matches.tokens import digest
from cardtable.v1.event_pb2 import MOVED_BY_HUMAN, MOVED_BY_TIMEOUT, MovedBy, SeatChange
from cardtable.v1.match_pb2 import STATUS_WAITING
from cardtable.v1.seat_pb2 import (
    CONTROL_AUTOPILOT,
    CONTROL_HUMAN,
    CONTROL_OPEN,
    CONTROL_RESERVED,
    CONTROL_RESIGNED,
    Control,
)

_LEAVERS_KEPT = 16
_RATED_OFFER_MS = 60_000  # or one who had long gone could be made to lose on time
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
        if by != MOVED_BY_HUMAN:
            self.edit().seats[seat].state.moves_by_bot += 1
        elif self._snapshot.undone:
            self._snapshot.undone = False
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
        self._snapshot.undone = False
        stored.changed_version = self._before.version + 1
        announced = self.change.seats.add(seat=stored.state, cause=cause).seat
        if announced.verified:
            announced.name = announced.player_id = ""
        if self._before.status == STATUS_WAITING:  # a cut is its occupant's alone
            self._snapshot.waits_until = 0
            for cut in [cut for cut in self._snapshot.cuts if cut.seat == seat]:
                self._snapshot.cuts.remove(cut)

    def cut(self, seat: int, cut: bytes) -> None:
        """An empty one was missed."""
        self.edit().cuts.append(self.change.cuts.add(seat=seat, cut=cut, missed=not cut))

    def start_without_cuts(self) -> None:
        for seat in shuffles.yet_to_cut(self._snapshot):
            self.cut(seat, b"")

    def anonymise(self, seat: int) -> None:
        """The seat is nobody's, and no token works for it."""
        stored = self.edit().seats[seat]
        stored.ClearField("party")
        stored.ClearField("player")
        stored.state.name = stored.state.player_id = ""
        stored.state.verified = False

    def leave(self, seat: int, cause: SeatChange.ValueType) -> None:
        """Before the start. A rematch has no invite, so there the seat is kept for its player or the owner to fill."""
        snapshot = self.edit()
        stored = snapshot.seats[seat]
        held = stored.party.token, digest(stored.player.key) if stored.player.key else b""
        snapshot.leavers.extend(filter(None, held))
        del snapshot.leavers[:-_LEAVERS_KEPT]
        self.anonymise(seat)
        self.set_control(seat, CONTROL_OPEN if snapshot.has_invite else CONTROL_RESERVED, cause)

    def resign(self, seat: int, cause: SeatChange.ValueType) -> None:
        self.set_control(seat, CONTROL_RESIGNED, cause, self._before.stand_in)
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
            starts = before.status == STATUS_WAITING and self._stops_waiting(seating, now)
            if starts:
                match = shuffles.first_deal(snapshot, match) if snapshot.secret else match
                events = match.opening_events()
            if starts or match.deal_number != before.match.deal_number:
                change.new_deal = match.save(later_deals=False)
                snapshot.deals.add(version=version, chain=snapshot.chain)
                match = shuffles.with_next_deck(snapshot, match) if snapshot.secret else match
            if change.move:
                snapshot.last_move_version = version
                change.moved_at = change.moved_at or now  # a fork's first moves keep their times
            entry = change.SerializeToString()
            snapshot.chain = extend_chain(snapshot.chain, [entry])
            snapshot.game = match.save()
            recent = (*recent[1 - RECENT_STEPS :], Step.of(version, entry, change, events))
        after = LiveMatch(before.id, _commit_ids.randbytes(12), snapshot, match, before.expires_at, recent, seating)
        if after.to_move != before.to_move:
            snapshot.turn_version = after.version
        if after.bot_to_move and (change.move or not before.bot_to_move):
            snapshot.bot_turn_began = now
        if seating.turn_timeout or seating.clocked:
            run_clocks(before, after, now, moved=bool(change.move))
            after.read_clocks()
        return after

    def _stops_waiting(self, seating: Seating, now: int) -> bool:
        """If it does not, this sets how long it may go on."""
        snapshot, settings = self._snapshot, self._snapshot.settings
        if seating.filled and not shuffles.yet_to_cut(snapshot):
            return True
        wait = settings.cut_timeout if seating.filled else _RATED_OFFER_MS * bool(settings.pool and seating.has_humans)
        if wait and not snapshot.waits_until:
            snapshot.waits_until = now + wait
        return False

    def _note_absence(self, seat: int, absent: bool) -> None:
        self._snapshot.absent_seats = self._snapshot.absent_seats & ~(1 << seat) | absent << seat
