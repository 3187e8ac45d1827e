"""Turn timers, and the banks of a clock. A bank runs only while its person is to move."""

from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.matches.stored_pb2 import Snapshot
from cardtable.wire.limits import MAX_TTL_MS


def run_clocks(before: LiveMatch, after: LiveMatch, now: int, *, moved: bool) -> None:
    """Bring the times in the snapshot of `after` up to date."""
    snapshot, settings = after.snapshot, after.snapshot.settings
    starts = after.is_dealt and not before.is_dealt
    if timeout := after.seating.turn_timeout:
        # A turn that ran out while the match was paused begins again when it resumes.
        lapsed = snapshot.turn_deadline <= now and before.phase is Phase.PAUSED and not after.seating.all_away
        if starts or moved or lapsed:
            snapshot.turn_deadline = now + timeout
    is_same_turn = not moved and before.human_to_move and after.human_to_move and before.to_move == after.to_move
    if not after.seating.clocked or is_same_turn:  # it may be in an outage, whose time has yet to be given back
        return
    if before.human_to_move and before.to_move is not None:
        left = _bank_left(snapshot, before.to_move, now) + settings.clock_increment * moved
        snapshot.seats[before.to_move].bank = min(left, MAX_TTL_MS)
    if after.human_to_move and after.to_move is not None:
        snapshot.bank_ends = now + snapshot.seats[after.to_move].bank


def give_time_back(live: LiveMatch, snapshot: Snapshot, lost: int, now: int) -> None:
    """`lost` is the store's running total. Nobody gets more than they had when the outage began."""

    def put_back(deadline: int, most: int) -> int:
        return max(deadline, min(deadline + lost - snapshot.time_lost, now + most))

    if live.seating.turn_timeout:
        snapshot.turn_deadline = put_back(snapshot.turn_deadline, live.seating.turn_timeout)
    if live.seating.clocked and live.to_move is not None:
        snapshot.bank_ends = put_back(snapshot.bank_ends, snapshot.seats[live.to_move].bank)
    snapshot.time_lost = lost


def time_left(live: LiveMatch, now: int) -> list[int]:
    """By seat."""
    banks = [stored.bank for stored in live.snapshot.seats]
    if live.human_to_move and live.to_move is not None:
        banks[live.to_move] = _bank_left(live.snapshot, live.to_move, now)
    return banks


def _bank_left(snapshot: Snapshot, seat: int, now: int) -> int:
    """For the seat to move. It gains nothing if the store's clock is set back."""
    return min(max(snapshot.bank_ends - now, 0), snapshot.seats[seat].bank)
