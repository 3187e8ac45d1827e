"""The next version of a match, while a trigger is being applied to it."""

import secrets
from collections.abc import Iterable

from cardtable.engine import Match, Move
from cardtable.service.callers.tokens import digest
from cardtable.service.matches import shuffles
from cardtable.service.matches.clocks import run_clocks
from cardtable.service.matches.history import enact, extend_chain
from cardtable.service.matches.match import RECENT_STEPS, LiveMatch, Step, has_events_of_its_own, new_commit_id
from cardtable.service.matches.seating import Seating, show_player
from cardtable.service.matches.stored_pb2 import Change, SeatRequest, Snapshot, StoredSeat
from cardtable.v1.event_pb2 import MOVED_BY_HUMAN, MOVED_BY_TIMEOUT, SEAT_CHANGE_RESIGNED, MovedBy, SeatChange
from cardtable.v1.seat_pb2 import (
    CONTROL_AUTOPILOT,
    CONTROL_HUMAN,
    CONTROL_OPEN,
    CONTROL_RESERVED,
    CONTROL_RESIGNED,
    Control,
)

_LEAVERS_KEPT = 16
_REQUESTS_KEPT = 64
_POOLS_OFFER_MS = 60_000  # or one who had long gone could be made to lose on time


class Draft:
    """Its methods change the snapshot, and say so in the log's next entry. `finish` works out all that follows."""

    __slots__ = ("_before", "_change", "_edited", "_snapshot", "now")

    def __init__(self, before: LiveMatch, now: int) -> None:
        self._before, self.now = before, now
        self._snapshot = Snapshot()
        self._snapshot.CopyFrom(before.snapshot)
        self._edited = False
        self._change = Change()

    def edit(self) -> Snapshot:
        """The next snapshot, to be changed in place. Its seating is then worked out anew, which a move is spared."""
        self._edited = True
        return self._snapshot

    def create(self) -> None:
        snapshot, self._change.created = self.edit(), True
        if snapshot.settings.cut_timeout:
            snapshot.secret = secrets.token_bytes(shuffles.SECRET_BYTES)
        for stored in snapshot.seats:
            stored.bank = snapshot.settings.clock_initial

    def move(self, seat: int, move: Move, by: MovedBy.ValueType, made_at: int = 0) -> None:
        change = self._change
        change.move, change.seat, change.by, change.moved_at = str(move), seat, by, made_at or self.now
        self._snapshot.last_move_version = self._before.version + 1
        if by != MOVED_BY_HUMAN:
            self.edit().seats[seat].state.moves_by_bot += 1
        elif self._snapshot.undone:
            self._snapshot.undone = False
        if by == MOVED_BY_TIMEOUT or self._snapshot.absent_seats:
            self._note_absence(seat, by == MOVED_BY_TIMEOUT)

    def seat(
        self, stored: StoredSeat, control: Control.ValueType, cause: SeatChange.ValueType, request: SeatRequest | None
    ) -> None:
        snapshot = self.edit()
        snapshot.seats[stored.state.seat].CopyFrom(stored)
        if request:
            snapshot.seat_requests.append(request)
            del snapshot.seat_requests[:-_REQUESTS_KEPT]
        self.set_control(stored.state.seat, control, cause, stored.state.bot.name)

    def set_control(self, seat: int, control: Control.ValueType, cause: SeatChange.ValueType, bot: str = "") -> None:
        """Announces the seat as it then is."""
        stored = self.edit().seats[seat]
        stored.state.control = control
        stored.state.ClearField("bot")
        stored.state.ClearField("invited_player_id")
        if bot:
            stored.state.bot.name = bot
        self._note_absence(seat, False)
        self._snapshot.undone = False
        stored.changed_version = self._before.version + 1
        announced = self._change.seats.add(seat=stored.state, cause=cause).seat
        if announced.verified:
            show_player(announced, "", "")
        if not self._before.is_dealt:  # a cut is its occupant's alone
            self._snapshot.waits_until = 0
            for cut in [cut for cut in self._snapshot.cuts if cut.seat == seat]:
                self._snapshot.cuts.remove(cut)

    def cut(self, seat: int, cut: bytes) -> None:
        """An empty one was missed."""
        self.edit().cuts.append(self._change.cuts.add(seat=seat, cut=cut, missed=not cut))

    def skip_cuts(self) -> None:
        for seat in shuffles.yet_to_cut(self._snapshot):
            self.cut(seat, b"")

    def abort(self, at_fault: Iterable[int] = (), cause: SeatChange.ValueType = SEAT_CHANGE_RESIGNED) -> None:
        for seat in at_fault:
            self.set_control(seat, CONTROL_RESIGNED, cause)
        snapshot, self._change.aborted = self.edit(), True
        snapshot.aborted, snapshot.waits_until = True, 0
        for stored in snapshot.seats:
            stored.state.ClearField("invited_player_id")

    def anonymise(self, seat: int) -> None:
        """The seat is nobody's, and no token works for it."""
        stored = self.edit().seats[seat]
        stored.ClearField("credential")
        stored.ClearField("player")
        show_player(stored.state, "", "")
        stored.state.verified = False

    def vacate(self, seat: int, cause: SeatChange.ValueType) -> None:
        """Before the deal. A rematch has no invite, so there the seat is kept for its player or the owner to fill."""
        snapshot = self.edit()
        stored = snapshot.seats[seat]
        held = stored.credential.token, digest(stored.player.key) if stored.player.key else b""
        snapshot.leavers.extend(filter(None, held))
        del snapshot.leavers[:-_LEAVERS_KEPT]
        self.anonymise(seat)
        self.set_control(seat, CONTROL_OPEN if snapshot.has_invite else CONTROL_RESERVED, cause)

    def resign(self, seat: int, cause: SeatChange.ValueType) -> None:
        """A bot plays the seat out. With the last of its people, the side concedes."""
        self.set_control(seat, CONTROL_RESIGNED, cause, self._before.stand_in)
        states = [stored.state for stored in self._snapshot.seats]
        side = states[seat].side
        stays = any(state.side == side and state.control in (CONTROL_HUMAN, CONTROL_AUTOPILOT) for state in states)
        if not stays and side not in self._before.match.position(None).out:
            self.concede(side)

    def concede(self, side: int) -> None:
        """The engine ends the match if that leaves one side."""
        self._change.conceded = side

    def finish(self) -> LiveMatch:
        before, snapshot, moved = self._before, self._snapshot, bool(self._change.move)
        seating = Seating(before.id, snapshot) if self._edited else before.seating
        match, recent = before.match, before.recent
        if moved or self._change.ByteSize():
            was_waiting = not before.is_dealt and not snapshot.aborted
            match, step = self._play_and_log(starts=was_waiting and self._stops_waiting(seating))
            recent = (*recent[1 - RECENT_STEPS :], step)
        after = LiveMatch(before.id, new_commit_id(), snapshot, match, before.expires_at, recent, seating)
        if after.to_move != before.to_move:
            snapshot.turn_version = after.version
        if after.bot_to_move and (moved or not before.bot_to_move):
            snapshot.bot_turn_began = self.now
        if seating.turn_timeout or seating.clocked:
            run_clocks(before, after, self.now, moved=moved)
            after.read_clocks()
        return after

    def _play_and_log(self, *, starts: bool) -> tuple[Match, Step]:
        before, snapshot, change = self._before, self._snapshot, self._change
        match = before.match.copy()
        events = enact(change, match)
        snapshot.version = version = before.version + 1
        if starts:
            match = shuffles.first_deal(snapshot, match) if snapshot.secret else match
            events = match.opening_events()
        if starts or match.deal_number != before.match.deal_number:
            change.new_deal = match.save(later_deals=False)
            snapshot.deals.add(version=version, chain=snapshot.chain)
            match = shuffles.with_next_deck(snapshot, match) if snapshot.secret else match
        entry = change.SerializeToString()
        snapshot.chain, snapshot.game = extend_chain(snapshot.chain, [entry]), match.save()
        announces = self._edited and has_events_of_its_own(change)
        return match, Step(version, entry, events, change.by, announces)

    def _stops_waiting(self, seating: Seating) -> bool:
        """If it does not, this sets how long it may go on."""
        snapshot, settings = self._snapshot, self._snapshot.settings
        if seating.filled and not shuffles.yet_to_cut(snapshot):
            return True
        is_a_pools_offer = settings.pool and seating.has_humans
        if seating.invited:
            snapshot.waits_until = snapshot.created_at + settings.ttl // 2
        elif not snapshot.waits_until and (seating.filled or is_a_pools_offer):
            snapshot.waits_until = self.now + (settings.cut_timeout if seating.filled else _POOLS_OFFER_MS)
        return False

    def _note_absence(self, seat: int, absent: bool) -> None:
        self._snapshot.absent_seats = self._snapshot.absent_seats & ~(1 << seat) | absent << seat
